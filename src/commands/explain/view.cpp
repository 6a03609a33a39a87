#include "commands/explain/views.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

#include "base/text.hpp"
#include "commands/common/phrases.hpp"
#include "commands/common/sections.hpp"
#include "commands/explain/tiles.hpp"
#include "commands/report/views.hpp"

namespace regpress {
namespace {

using Kind = Column::Kind;

std::string gap_text(const Row& row, const AllocationGap& gap) {
  std::vector<std::string> parts;
  if (gap.reserved > 0) parts.push_back(fmt::format("{} reserved", gap.reserved));
  if (gap.layout > 0) parts.push_back(fmt::format("{} lost to alignment and layout", gap.layout));
  if (gap.unused > 0) parts.push_back(fmt::format("{} that the code never names", gap.unused));
  if (gap.reallocated > 0) parts.push_back(fmt::format("less {} taken from other warps", gap.reallocated));
  return parts.empty() ? ""
                       : fmt::format("{} declared: also {}", row.kernel.registers.value_or(0), fmt::join(parts, ", "));
}

void add_occupancy(std::vector<Fact>& facts, const Row& row, const Occupancy& occupancy) {
  const std::string value =
      fmt::format("{} with {}s of {}", percent_text(occupancy), terms_for(row).block, occupancy.block);
  facts.push_back(row.fails() ? Fact{"Launch", {"fails: " + failure_text(row), Tone::bad}}
                              : Fact{"Occupancy",
                                     {value},
                                     occupancy.block_origin == BlockOrigin::assumed ? "assumed; --block sets it" : ""});
  if (const auto& step = occupancy.next_step)
    facts.push_back({"Next step", {fmt::format("{} at {}", percent_text(step->percent), budgets_text(row))}});
}

std::string floor_text(const RegisterFloor& floor) {
  constexpr std::size_t most = 3;
  std::vector<std::string> names;
  for (const auto& [name, registers] : std::span(floor.variables).first(std::min(most, floor.variables.size())))
    names.push_back(fmt::format("{} in {}*", registers, name));
  return fmt::format("the loop at {} carries {}{} from one iteration to the next", location_text(floor.loop),
                     counted(floor.registers, "register"),
                     names.empty() ? "" : fmt::format(" ({})", fmt::join(names, ", ")));
}

void add_tile_facts(std::vector<Fact>& facts, const TilePeak& peak) {
  constexpr std::size_t most = 4;
  for (std::size_t at = 0; at < std::min(most, peak.tiles.size()); ++at) {
    const Tile& tile = peak.tiles[at];
    facts.push_back({at == 0 ? "Tiles" : "",
                     {tile_text(tile, peak.warps)},
                     location_text(tile.defined) + (tile.is_carried ? ", carried by a loop" : "")});
  }
  if (peak.tiles.size() > 1)
    facts.push_back({"",
                     {fmt::format("{} in {}, together at {}", counted(peak.registers(), "register"),
                                  counted(std::ssize(peak.tiles), "tile"), location_text(peak.location)),
                      Tone::faint}});
}

void add_partition_facts(std::vector<Fact>& facts, const Explanation& explanation) {
  const std::set<int> counts(explanation.reallocations.begin(), explanation.reallocations.end());
  if (!counts.empty() &&
      std::ranges::none_of(explanation.partitions, [](const Partition& it) { return it.use.has_value(); }))
    facts.push_back({"setmaxnreg", {fmt::format("warps change to {} registers", fmt::join(counts, " or "))}});
  for (const Partition& it : explanation.partitions) {
    Fact fact{it.worker ? "" : "Partitions", {fmt::format("{}, {}", partition_name(it), counted(it.warps, "warp"))}};
    if (const auto& use = it.use) {
      fact.value.text += fmt::format(": {} of its {} live at {}", use->peak_live, counted(use->registers, "register"),
                                     location_text(use->peak));
      if (it.is_starved()) fact.value = {fact.value.text + ", and it spills", Tone::bad};
    }
    facts.push_back(std::move(fact));
  }
}

std::vector<Fact> overview(const Row& row, const Explanation& explanation, bool with_occupancy) {
  const std::string peak = fmt::format("{} live at {}", counted(explanation.peak_live, terms_for(row).vector_register),
                                       location_text(explanation.peak));
  std::vector<Fact> facts = {{"Peak", {peak, Tone::strong}, explanation.gap ? gap_text(row, *explanation.gap) : ""}};
  if (explanation.tiles) add_tile_facts(facts, *explanation.tiles);
  if (with_occupancy && row.occupancy) add_occupancy(facts, row, *row.occupancy);
  if (const auto& floor = explanation.out_of_reach)
    facts.push_back(
        {"Out of reach", {floor_text(*floor), Tone::caution}, "no cap reaches the next step without spills"});
  std::string others = counted(explanation.peak_scalar, row.target().terms().scalar_register);
  if (row.target().traits.has_predicate_registers) others += ", " + counted(explanation.peak_predicate, "predicate");
  if (explanation.peak_accumulator > 0) others += ", " + counted(explanation.peak_accumulator, "AGPR");
  facts.push_back({"Other peaks", {others}});
  add_partition_facts(facts, explanation);
  for (const auto& [opcode, count] : explanation.unknown_opcodes)
    facts.push_back({"Unknown", {fmt::format("{} × {}", count, opcode), Tone::caution}});
  return facts;
}

void write_holders(Page& page, const Row& row, const Explanation& explanation) {
  constexpr std::size_t most = 10;
  Table table{.columns = {{"Regs"},
                          {"Holder", Kind::kernel_name},
                          {"Kind", Kind::words},
                          {"Defined", Kind::words},
                          {"Last used", Kind::words, 1},
                          {"In", Kind::words, 2}}};
  const auto location = [](const std::optional<SourceLocation>& it) { return Cell{it ? location_text(*it) : ""}; };
  int rest = explanation.peak_live;
  for (const Holder& holder : explanation.holders) {
    if (table.rows.size() == most && explanation.holders.size() > most + 1) break;
    rest -= holder.count;
    const std::string kind(holder_kind_text(holder.kind));
    constexpr std::size_t widest = 24;
    const std::string registers = registers_text(holder.registers, row.target());
    table.rows.push_back(
        {{std::to_string(holder.count)},
         holder.name.empty() ? Cell{holder.kind == HolderKind::call ? holder.function + "()" : "-", Tone::faint}
                             : Cell{holder.name + (holder.name_is_inferred ? "*" : ""), Tone::strong},
         {holder.idle == holder.count ? kind + ", idle" : kind},
         location(holder.defined),
         location(holder.last_used),
         {registers.size() > widest ? registers.substr(0, registers.rfind(' ', widest)) + " …" : registers,
          Tone::faint}});
  }
  if (rest > 0)
    table.rows.push_back({{std::to_string(rest)},
                          {counted(std::ssize(explanation.holders) - std::ssize(table.rows), "other"), Tone::faint}});
  page.table(std::move(table));
  if (std::ranges::any_of(explanation.holders,
                          [](const Holder& it) { return !it.name.empty() && it.name_is_inferred; })) {
    page.notes({{"* is inferred from the source; the lines are the compiler's.", Tone::faint}});
  }
}

std::vector<Fact> share_facts(const Explanation& explanation) {
  constexpr std::size_t most = 3;
  std::vector<Fact> facts;
  for (std::size_t at = 0; at < std::min(most, explanation.inlined.size()); ++at) {
    const RegisterShare& share = explanation.inlined[at];
    facts.push_back({at == 0 ? "Inlined" : "",
                     {fmt::format("{} from {}", counted(share.registers, "register"), share.function)},
                     share.copies > 1 ? counted(share.copies, "call") : "called at " + location_text(share.location)});
  }
  for (std::size_t at = 0; at < std::min(most, explanation.unrolled.size()); ++at) {
    const RegisterShare& share = explanation.unrolled[at];
    facts.push_back({at == 0 ? "Unrolled" : "",
                     {fmt::format("{} from {} copies of {}", counted(share.registers, "register"), share.copies,
                                  location_text(share.location))}});
  }
  return facts;
}

void write_spills(Page& page, const std::vector<SpillSite>& sites) {
  constexpr std::size_t most = 10;
  constexpr std::array storages = {"", "memory", "shared memory", "AGPRs", "VGPR lanes"};
  constexpr std::array verdicts = {"cheap: runs once", "some cost: runs in an outer loop",
                                   "costly: runs in an inner loop"};
  if (sites.empty()) return;
  Table table{.columns = {{"Spills at", Kind::words},
                          {"To", Kind::words},
                          {"Stores"},
                          {"Loads"},
                          {sites.front().runs ? "Counted runs" : "Loop depth", Kind::figure, 1},
                          {"Verdict", Kind::words}}};
  for (const SpillSite& site : std::span(sites).first(std::min(most, sites.size()))) {
    const bool is_memory = site.storage == SpillStorage::memory;
    const bool is_hot = site.frequency == SpillFrequency::inner_loop;
    table.rows.push_back(
        {{location_text(site.location)},
         {storages.at(static_cast<std::size_t>(site.storage))},
         {std::to_string(site.stores)},
         {std::to_string(site.loads)},
         {site.runs ? with_separators(std::llround(*site.runs)) : std::to_string(site.loop_depth)},
         {is_memory || site.frequency == SpillFrequency::once ? verdicts.at(static_cast<std::size_t>(site.frequency))
                                                              : "some cost: in a loop, but on chip",
          is_memory && is_hot ? Tone::bad : Tone::plain}});
  }
  if (sites.size() > most) table.rows.push_back({{fmt::format("{} more", sites.size() - most), Tone::faint}});
  page.table(std::move(table));
}

void write_explanation(Page& page, const Row& row, const Explanation& explanation) {
  write_title(page, row);
  page.facts(overview(row, explanation, true));
  write_findings(page, row, explanation);
  write_pressure(page, row, explanation);
  write_holders(page, row, explanation);
  page.facts(share_facts(explanation));
  if (explanation.local_memory) page.facts(frame_facts(row, explanation));
  write_spills(page, explanation.spills);
}

}  // namespace

void write_explanations(Page& page, const ExplainReport& report) {
  expect_titles(page, report.rows, &ExplainedRow::row);
  for (const auto& [row, explanation, findings] : report.rows) {
    explanation ? write_explanation(page, row, *explanation) : write_card(page, row);
    write_findings(page, findings);
  }
  write_shown_count(page, report.rows.size(), report.kernels);
  const bool has_cards = std::ranges::any_of(report.rows, [](const ExplainedRow& it) { return !it.explanation; });
  if (!has_cards) write_builds(page, report.builds);
  write_patched_files(page, report);
}

std::vector<Fact> pressure_facts(const Row& row, const Explanation& explanation) {
  std::vector<Fact> facts = overview(row, explanation, false);
  std::ranges::move(share_facts(explanation), std::back_inserter(facts));
  return facts;
}

std::vector<Fact> frame_facts(const Row& row, const Explanation& explanation) {
  const std::int64_t total = row.kernel.stack_bytes.value_or(0);
  const bool is_unbounded = row.kernel.stack_is_bounded == false;
  if (!explanation.local_memory || (total == 0 && !is_unbounded)) return {};
  const LocalMemory& memory = *explanation.local_memory;
  std::vector<Fact> facts = {
      {capitalised(terms_for(row).stack),
       {bytes_text(total) + (is_unbounded ? " or more" : "") + " per " + std::string(terms_for(row).thread),
        Tone::strong}}};
  const auto add = [&](std::int64_t bytes, const std::string& cause, std::string remark = {}) {
    if (bytes > 0) facts.push_back({"", {fmt::format("{} {}", bytes_text(bytes), cause)}, std::move(remark)});
  };
  add(memory.spill_bytes, "spills", memory.spills_are_inferred ? "inferred: the binary does not mark them" : "");
  for (const PrivateArray& array : memory.arrays) {
    add(array.bytes, array.name.empty() ? "arrays" : "array " + array.name + "*",
        array.subscript ? "run-time subscript at " + location_text(*array.subscript) : "");
  }
  add(memory.printf_bytes, "printf's arguments");
  add(memory.trigonometry_bytes, "the slow path of sin, cos or tan");
  add(memory.call_bytes - memory.printf_bytes - memory.trigonometry_bytes, "call frames");
  add(memory.other_bytes,
      row.kernel.spills.to_memory ? "padding, or not known" : "spills or padding: this compiler does not mark spills");
  return facts;
}

}  // namespace regpress
