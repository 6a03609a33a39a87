#include "commands/explain/views.hpp"

#include <ranges>

#include "commands/common/phrases.hpp"
#include "commands/explain/tried_edit.hpp"
#include "commands/report/views.hpp"

namespace regpress {
namespace {

constexpr std::array<std::string_view, 2> name_origin_ids = {"inferred", "debug_information"};
constexpr std::array<std::string_view, 5> spill_storage_ids = {"", "memory", "shared_memory", "accumulator_registers",
                                                               "vector_lanes"};
constexpr std::array<std::string_view, 3> spill_frequency_ids = {"once", "outer_loop", "inner_loop"};

const Fields<AllocationGap> gap_fields = {
    Definition{"gap", "registers is peak_live plus the first three, less the last"},
    {"reserved", &AllocationGap::reserved},
    {"layout", &AllocationGap::layout},
    {"unused", &AllocationGap::unused},
    {"reallocated", &AllocationGap::reallocated},
};

const Fields<RegisterFloor> floor_fields = {
    Definition{"register_floor", "What a loop carries between iterations, which a cap can only spill"},
    {"registers", &RegisterFloor::registers},
    {"loop", &RegisterFloor::loop, &location_fields},
    {"variables", &RegisterFloor::variables,
     Definition{"variable_registers", "The registers of each variable that could be named"}},
};

const Fields<Tile> tile_fields = {
    Definition{"tile", "A tensor of a Triton kernel. The place is that of its definition"},
    {"name", &Tile::name, or_null},
    {"shape", &Tile::shape},
    {"type", &Tile::type},
    {"registers", &Tile::registers, "In each thread"},
    {"loop_carried", &Tile::is_carried},
    {&Tile::defined, &location_part},
};

const Fields<TilePeak> tile_peak_fields = {
    Definition{"tile_peak", "The place in Triton's IR where its tiles take the most registers"},
    {&TilePeak::location, &location_part},
    {"warps", &TilePeak::warps},
    {"tiles", &TilePeak::tiles, &tile_fields, "Largest first"},
};

const Fields<RegisterUse> register_use_fields = {
    Definition{"register_use", "What a partition's machine code gets and uses. The place is that of its peak"},
    {"registers", &RegisterUse::registers, "In each thread"},
    {"peak_live", &RegisterUse::peak_live},
    {&RegisterUse::peak, &location_part},
    {"spill_instructions", &RegisterUse::spills},
    {"is_starved", &RegisterUse::is_starved, "It spills for want of registers of its own"},
};

const Fields<Partition> partition_fields = {
    Definition{"partition", "The warps that run one branch of Triton's warp_specialize"},
    {"worker", &Partition::worker, "Its position among the workers; null for the default partition"},
    {"warps", &Partition::warps},
    {"requested_registers", &Partition::requested_registers},
    {"use", &Partition::use, &register_use_fields, "Null if its machine code was not found"},
    {"tiles", &Partition::tiles, &tile_fields, "At its own peak, largest first"},
};

const Fields<Explanation> peak_fields = {
    {"peak_live", &Explanation::peak_live, always_present, "The most vector registers in use during one instruction"},
    {"peak", &Explanation::peak, &location_fields},
    {"peak_live_accumulator", &Explanation::peak_accumulator, "That file's own peak"},
    {"peak_live_scalar", &Explanation::peak_scalar, "That file's own peak"},
    {"peak_live_predicate", &Explanation::peak_predicate, "That file's own peak"},
    {"next_step_live", &Explanation::next_step_live, "The most that may be live for the next step"},
    {"out_of_reach", &Explanation::out_of_reach, &floor_fields, "What rules the next step out, if that can be shown"},
    {"tile_peak", &Explanation::tiles, &tile_peak_fields, "Null but for a Triton kernel with its IR"},
    {"partitions", &Explanation::partitions, &partition_fields,
     "Of a Triton kernel that specialises its warps in one place"},
    {"gap", &Explanation::gap, &gap_fields},
    {"register_reallocations", &Explanation::reallocations, "The counts that setmaxnreg asks for"},
    {"instructions", &Explanation::instructions},
    {"unknown_opcodes", &Explanation::unknown_opcodes, Definition{"opcode_counts", "How often each opcode occurs"}},
};

// Only the target can spell a holder's registers.
struct SpelledHolder : Holder {
  std::string register_names;
};

std::string_view name_origin_of(const Holder& holder) {
  return holder.name.empty() ? "" : name_origin_ids.at(holder.name_is_inferred ? 0 : 1);
}

const Fields<SpelledHolder> holder_fields = {
    Definition{"holder",
               "Registers that hold one variable, or values of one kind. The place is that of the definition"},
    {"name", &Holder::name, or_null},
    {"name_origin", name_origin_of, &name_origin_ids, or_null},
    {"kind", &Holder::kind, &holder_kind_ids, holder_kind_definition},
    {"registers", &Holder::count},
    {"register_names", &SpelledHolder::register_names, or_null},
    {&Holder::defined, &location_part},
    {"last_use", &Holder::last_used, &location_fields},
    {"function", &Holder::function, or_null, "The one that was inlined or is called"},
    {"idle_registers", &Holder::idle, "Those that the loop around the peak never touches"},
};

std::vector<SpelledHolder> holders_of(const ExplainedRow& it) {
  std::vector<SpelledHolder> holders;
  if (!it.explanation) return holders;
  for (const Holder& holder : it.explanation->holders)
    holders.push_back({holder, registers_text(holder.registers, it.row.target())});
  return holders;
}

const Fields<RegisterShare> share_fields = {
    Definition{"peak_share", "Registers at the peak from one inlined function or one unrolled line"},
    {"function", &RegisterShare::function, or_null},
    {&RegisterShare::location, &location_part},
    {"registers", &RegisterShare::registers},
    {"copies", &RegisterShare::copies},
};

const Fields<PrivateArray> array_fields = {
    Definition{"private_array", "An array in local memory"},
    {"name", &PrivateArray::name, or_null},
    {"bytes", &PrivateArray::bytes},
    {"subscript", &PrivateArray::subscript, &location_fields, "The first that is known only at run time"},
};

const Fields<LocalMemory> local_memory_fields = {
    Definition{"local_memory", "The parts of the frame, not traffic"},
    {"spill_bytes", &LocalMemory::spill_bytes},
    {"array_bytes", &LocalMemory::array_bytes},
    {"call_bytes", &LocalMemory::call_bytes},
    {"other_bytes", &LocalMemory::other_bytes, "Padding, and what is not known"},
    {"printf_bytes", &LocalMemory::printf_bytes, "Of call_bytes"},
    {"trigonometry_bytes", &LocalMemory::trigonometry_bytes, "Of call_bytes"},
    {"spills_are_inferred", &LocalMemory::spills_are_inferred},
    {"arrays", &LocalMemory::arrays, &array_fields},
};

const Fields<SpillSite> spill_site_fields = {
    Definition{"spill_site", "The spills of one line"},
    {&SpillSite::location, &location_part},
    {"to", &SpillSite::storage, &spill_storage_ids},
    {"stores", &SpillSite::stores},
    {"loads", &SpillSite::loads},
    {"loop_depth", &SpillSite::loop_depth},
    {"counted_runs", &SpillSite::runs, "In one wave, from a counted capture"},
    {"runs", &SpillSite::frequency, &spill_frequency_ids},
};

const Fields<PressureLine> pressure_line_fields = {
    Definition{"pressure_line", "The most that is live at a place"},
    {&PressureLine::location, &location_part},
    {"live", &PressureLine::live},
    {"spills", &PressureLine::spills},
    {"text", &PressureLine::text, or_null},
};

auto lines_with_code(const Explanation& explanation) {
  return explanation.source | std::views::filter([](const PressureLine& line) { return line.live != 0; });
}

const Fields<ConflictChange> conflict_change_fields = {
    Definition{"conflict_change", "Bank conflicts, predicted from the machine code and not measured"},
    {"ways_before", &ConflictChange::ways_before, "Of the worst access; 1 is no conflict"},
    {"ways_after", &ConflictChange::ways_after},
    {"passes_before", &ConflictChange::passes_before, "Through the banks, by one wave in the whole kernel"},
    {"passes_after", &ConflictChange::passes_after, "For the same number of bytes"},
};

const Fields<EditTiming> edit_timing_fields = {
    Definition{"edit_timing", "Measured by replaying the recorded launches with an edit"},
    {"speedup", &EditTiming::speedup, "Null if the edit could not be timed"},
    {"speedup_low", &EditTiming::low, "The 95% confidence interval"},
    {"speedup_high", &EditTiming::high},
    {"time_us", &EditTiming::time_us, "With the edit, for the shape with the most time"},
    {"verification", &EditTiming::verification, "As for a variant of tune"},
    {"remark", &EditTiming::remark, or_null},
};

const Fields<TriedEdit> tried_edit_fields = {
    Definition{"tried_edit", "An edit that --edits made and compiled"},
    {"patch", &TriedEdit::patch, "A unified diff; empty if only compiler flags change"},
    {"edits", &TriedEdit::edits, "In words"},
    {"change", &TriedEdit::change, or_null, "As tune's --try takes it"},
    {"after", &TriedEdit::after, &row_fields},
    {"predicted_bank_conflicts", &TriedEdit::conflicts, &conflict_change_fields, "Null unless it pads or swizzles"},
    {"measured", &TriedEdit::timing, &edit_timing_fields, "Null without a capture and a GPU"},
    {"class", &TriedEdit::edit_class, "safe, loud or silent"},
    {"promises", &TriedEdit::promises},
    {"objection", &TriedEdit::objection, or_null, "Why --apply leaves it out"},
    {"applied", &TriedEdit::is_applied},
};

const Fields<Finding> finding_with_edit_fields = {
    Definition{"finding_with_edit", "docs/findings.md lists them"},
    {whole, &finding_part},
    {"tried", [](const Finding& it) { return it.tried.get(); }, &tried_edit_fields, "Null without --edits"},
    {"not_tried", &Finding::obstacle, or_null, "Why --edits has no edit for it"},
};

// Null if there was neither code nor a log to look at, and the figures alone show nothing.
const std::vector<Finding>* findings_of(const ExplainedRow& it) {
  if (it.explanation) return &it.explanation->findings;
  return it.row.kernel.remarks || !it.findings_without_code.empty() ? &it.findings_without_code : nullptr;
}

const Fields<ExplainedRow> explained_row_fields = {
    Definition{"explain_row", "Where the code cannot be decoded, the required fields are null and the others absent"},
    {&ExplainedRow::row, &row_part},
    {[](const ExplainedRow& it) { return it.explanation ? &it : nullptr; }, &explanation_fields, or_absent},
    {whole, &findings_fields},
};

}  // namespace

const Fields<ExplainedRow> explanation_fields = {
    {&ExplainedRow::explanation, &peak_fields},
    {"holders", holders_of, &holder_fields, always_present, "At the peak, largest first"},
    {&ExplainedRow::explanation,
     {{"inlined", &Explanation::inlined, &share_fields},
      {"unrolled", &Explanation::unrolled, &share_fields},
      {"local_memory", &Explanation::local_memory, &local_memory_fields, always_present},
      {"spills", &Explanation::spills, &spill_site_fields},
      {"lines", lines_with_code, &pressure_line_fields, "Source lines"},
      {"listing", &Explanation::listing, &pressure_line_fields, "Instructions"}}},
};

const Fields<ExplainedRow> findings_fields = {
    {"findings", findings_of, &finding_with_edit_fields, "The main cause first"},
    {"dismissed_findings",
     [](const ExplainedRow& it) { return it.explanation ? it.explanation->dismissed : std::vector<Finding>(); },
     &finding_with_edit_fields, "Those whose edit was tried and did not help"},
};

const Fields<ExplainReport> explain_document = {
    Definition{"explain", "regpress explain"},
    {"kernels", &ExplainReport::rows, &explained_row_fields},
    {"builds", &ExplainReport::builds, &build_fields},
    {"patched_files", &ExplainReport::patched_files, "Null without --apply"},
};

}  // namespace regpress
