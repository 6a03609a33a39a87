#include "commands/tune/views.hpp"

#include <ranges>

#include "commands/capture/views.hpp"
#include "commands/report/views.hpp"

namespace regpress {
namespace {

const Fields<Variant> variant_part = {
    Definition{"variant_fields", "One build of a kernel"},
    {"change", &Variant::change, "As --try takes it; none for the kernel as it is"},
    {"from_source", &Variant::is_from_source},
    {"code_bytes", [](const Variant& it) { return it.code_bytes > 0 ? &it.code_bytes : nullptr; }},
    {"spill_traffic_bytes", &Variant::spill_traffic},
    estimate_fields("time_us", &Variant::time_us, "Measured"),
    estimate_fields("speedup", &Variant::speedup, "Measured"),
    {"predicted_time_us", &Variant::predicted_us},
    {"predicted_speedup", &Variant::predicted_speedup},
    {"verification", &Variant::verification, &verification_ids},
    {"remark", &Variant::remark, or_null},
};

const Fields<Variant> variant_and_row = {{&Variant::row, &row_part}, {whole, &variant_part}};
const Fields<Variant> variant_fields = {Definition{"variant", "A changed kernel"}, {whole, &variant_and_row}};

const Fields<HandOver> hand_over_fields = {
    Definition{"hand_over", "What to do to get the best variant"},
    {whole, &edit_fields},
    {"in_patch", &HandOver::is_in_patch},
    {"remark", &HandOver::remark, or_null},
};

const Fields<Alternative> alternative_fields = {
    Definition{"alternative", "A variant other than the best, with the way to it"},
    {&Alternative::variant, &variant_and_row},
    {"hand_over", &Alternative::hand_over, &hand_over_fields},
};

const Fields<OccupancyPoint> sweep_point_fields = {
    Definition{"sweep_point", "The unchanged code, timed at a lower occupancy"},
    {"percent", &OccupancyPoint::percent, percentage},
    estimate_fields("time_us", &OccupancyPoint::time_us),
};

const Fields<ProgramCheck> program_check_fields = {
    Definition{"program_check", "The program, built and run in a copy of its tree without the patch and with it"},
    {"passes", &ProgramCheck::passes},
    {"gpu_time_before_us", &ProgramCheck::before_us},
    {"gpu_time_after_us", &ProgramCheck::after_us},
    {"status_before", &ProgramCheck::status_before},
    {"status_after", &ProgramCheck::status_after},
    {[](const ProgramCheck& it) { return it.status_after ? &it : nullptr; },
     {{"same_output", &ProgramCheck::has_same_output}}},
    {"varying_lines", &ProgramCheck::varying_lines, "Those that do not count"},
    {"removed_lines", &ProgramCheck::removed_lines, "The first few"},
    {"added_lines", &ProgramCheck::added_lines},
    {"failure", &ProgramCheck::failure, or_null, "Why the patched program did not run"},
};

}  // namespace

const Fields<HandOver> edit_fields = {
    {"edits", [](const HandOver& it) { return it.edits | std::views::transform(&ClassifiedEdit::text); }},
    {"edit_classes", [](const HandOver& it) { return it.edits | std::views::transform(&ClassifiedEdit::edit_class); },
     &edit_class_ids, "One for each edit"},
    {"class", &HandOver::edit_class, &edit_class_ids, "The worst, of the flags too"},
    {"flags", &HandOver::flags},
    {"promises", &HandOver::promises},
    {"recompiled", &HandOver::is_recompiled, "It was built from exactly these edits"},
};

const Fields<TunedKernel> tuned_kernel_fields = {
    Definition{"tune_row", "The row itself is the unchanged kernel"},
    {&TunedKernel::original, &variant_and_row},
    {"goal", &TunedKernel::goal, &goal_names},
    {"goal_reached", &TunedKernel::is_reached},
    {"obstacle", &TunedKernel::obstacle, or_null, "Why it could not be tuned"},
    {"has_source", &TunedKernel::has_source},
    {"untried_sizes", &TunedKernel::untried_sizes, "The block sizes of a Triton kernel that --assume sizes would try"},
    {"share", &TunedKernel::share, "Of the GPU time, 0 to 1"},
    {"untried_variants", &TunedKernel::untried, "For lack of time"},
    {"duplicate_variants", &TunedKernel::duplicates, "Those that gave the code of another"},
    {"failed_variants", &TunedKernel::failures, "Those that did not compile"},
    {"best", &TunedKernel::best, &variant_fields, "Where the goal is missed, the nearest"},
    {"hand_over", &TunedKernel::hand_over, &hand_over_fields},
    {"patched", &TunedKernel::patched, &alternative_fields, "What the patch makes of it"},
    {"withheld", &TunedKernel::withheld, &alternative_fields,
     "Better than the best, but not offered; its hand-over's remark says why"},
    {"variants", &TunedKernel::variants, &variant_fields},
    {"launches", &TunedKernel::shapes, &shape_fields},
    {"occupancy_sweep", &TunedKernel::occupancy_sweep, &sweep_point_fields},
};

const Fields<TuneReport> tune_document = {
    Definition{"tune", "regpress tune"},
    {"kernels", &TuneReport::kernels, &tuned_kernel_fields},
    {"measured", &TuneReport::is_measured, "Whether the variants were timed on a GPU"},
    {"program_speedup", &TuneReport::program_speedup, "Of all GPU time, measured"},
    {"interrupted", &TuneReport::was_interrupted, "Ctrl-C has cut the search short"},
    {"patch_speedup", &TuneReport::patch_speedup, "Of all GPU time, with only what the patch holds"},
    {"program_check", &TuneReport::program_check, &program_check_fields, "With --build"},
    {"patch", &TuneReport::patch, or_null, "A unified diff"},
    {"patched_files", &TuneReport::patched_files, "With --apply"},
};

}  // namespace regpress
