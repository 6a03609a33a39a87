#include "commands/tune/views.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "commands/common/phrases.hpp"
#include "commands/common/sections.hpp"
#include "commands/report/views.hpp"
#include "commands/tune/trade.hpp"
#include "model/kernel_name.hpp"

namespace regpress {
namespace {

using Kind = Column::Kind;

std::string verification_text(const Variant& variant) {
  return variant.verification == Verification::identical    ? "the same output, bit for bit"
         : variant.verification == Verification::unverified ? "UNVERIFIED: " + variant.remark
                                                            : variant.remark;
}

bool is_rejected(const Variant& variant) {
  return variant.verification == Verification::wrong || variant.verification == Verification::failed;
}

// The variants of whose speed the run has learnt nothing. One that cannot launch is known to be no gain.
std::int64_t unjudged_variants(const TunedKernel& kernel) {
  return std::ranges::count_if(kernel.variants, [&](const Variant& it) {
    return !it.row.fails() && (kernel.original.time_us ? !it.speedup : !it.predicted_speedup);
  });
}

Fact no_measured_gain_fact(const TunedKernel& kernel) {
  const std::int64_t all = std::ssize(kernel.variants);
  const std::int64_t timed =
      std::ranges::count_if(kernel.variants, [](const Variant& it) { return it.speedup.has_value(); });
  if (unjudged_variants(kernel) == 0)
    return {
        "Result", {"no gain", Tone::strong}, fmt::format("none of {} is surely 1% faster", counted(all, "variant"))};
  const std::string why = fmt::format("{} of {} failed to run or gave other output",
                                      std::ranges::count_if(kernel.variants, is_rejected), counted(all, "variant"));
  if (timed == 0) return {"Result", {"no variant could be timed", Tone::caution}, why};
  return {
      "Result", {fmt::format("only {} of {} timed, with no gain", timed, counted(all, "variant")), Tone::caution}, why};
}

Fact no_predicted_gain_fact(const TunedKernel& kernel) {
  const std::string variants = counted(std::ssize(kernel.variants), "variant");
  const std::string advice = "`regpress tune --run PROGRAM` measures them";
  const std::int64_t unjudged = unjudged_variants(kernel);
  if (unjudged == 0)
    return {"Result", {"no gain predicted", Tone::strong}, fmt::format("from {}; {}", variants, advice)};
  const auto predicted =
      std::ranges::count_if(kernel.variants, [](const Variant& it) { return it.predicted_speedup.has_value(); });
  return {
      "Result",
      {predicted == 0 ? "no variant could be predicted"
                      : fmt::format("{} of {} could not be predicted, and the rest show no gain", unjudged, variants),
       Tone::caution},
      "their loops could not be matched with the original's; `--trips N` may mend that, and " + advice};
}

Fact missed_goal_fact(const TunedKernel& kernel, Goal goal) {
  const std::string_view name = goal_names.at(static_cast<std::size_t>(goal));
  if (kernel.withheld)
    return {"Goal", {fmt::format("{}: nothing that can be handed over gets there", name), Tone::bad}};
  if (std::ranges::any_of(kernel.variants, is_rejected))
    return {"Goal",
            {fmt::format("{}: the variants that get there failed to run or gave other output", name), Tone::bad}};
  const std::size_t count = kernel.variants.size();
  return {"Goal",
          {fmt::format("{}: {} gets there{}", name,
                       count > 1 ? fmt::format("none of the {} variants", count) : "no variant",
                       goal == Goal::next_step ? " without more scratch memory" : ""),
           Tone::bad},
          kernel.keeps_register_pool ? "it uses setmaxnreg, whose warps may wait for ever under another register count"
          : kernel.has_source ? ""
                              : "without the source only PTX was edited; the compiler's front end may yet fit it"};
}

// Only the goal of speed can choose a variant that `check` counts as a regression.
std::optional<Fact> trade_fact(const Row& original, const Row& best) {
  const Trade trade = trade_between(original, best);
  if (!trade.is_regression()) return std::nullopt;
  const std::string loss = trade.loses_occupancy()          ? "occupancy"
                           : std::is_gt(trade.spill_growth) ? "spills"
                                                            : std::string(terms_for(best).stack);
  return Fact{"Trade",
              {fmt::format("it is worse in {}, which `diff` and `check` count as a regression", loss), Tone::caution},
              "they do not see speed; write the baseline again, or add an exception"};
}

std::string result_text(const Variant& variant) {
  return state_text(variant.row) + (variant.time_us ? ", " + time_text(variant.time_us->value) : "");
}

std::vector<Fact> verdict_of(const TunedKernel& kernel) {
  if (!kernel.obstacle.empty()) return {{"Not tuned", {kernel.obstacle, Tone::caution}}};
  const Variant& original = kernel.original;
  std::vector<Fact> facts = {
      {"Now", {result_text(original)}, kernel.share ? percent_text(100 * *kernel.share) + " of the GPU time" : ""}};
  if (!kernel.goal || !kernel.best) {
    facts.push_back({"Goal",
                     {"none: it launches, does not spill, and registers do not limit it"},
                     "--goal fastest predicts the fastest variant"});
    return facts;
  }
  const Variant& best = *kernel.best;
  const std::string_view goal = goal_names.at(static_cast<std::size_t>(*kernel.goal));
  if (kernel.is_reached == false) {
    facts.push_back(missed_goal_fact(kernel, *kernel.goal));
  } else if (kernel.is_reached == true) {
    facts.push_back({"Goal", {fmt::format("{}: {}", goal, kernel.hand_over ? "reached" : "met as it is"), Tone::good}});
  } else if (!kernel.hand_over) {
    facts.push_back(no_gain_fact(kernel));
    if (kernel.bound && original.time_us)
      facts.push_back({"Bound",
                       {fmt::format("{} at its peak rate would take {:.0f}% of this time",
                                    bottleneck_ids.at(static_cast<std::size_t>(kernel.bound->kind)),
                                    100 * kernel.bound->microseconds / original.time_us->value)},
                       "predicted"});
  }
  if (kernel.is_reached == false && best.change != original.change)
    facts.push_back({"Nearest", {result_text(best)}, best.change});
  if (!kernel.hand_over) return facts;
  facts.push_back(
      {"Best", {result_text(best), Tone::strong}, best.time_us ? "" : "not timed: it may or may not be faster"});
  if (!best.speedup && best.predicted_speedup) {
    facts.push_back({"Predicted",
                     {speedup_text(*best.predicted_speedup)},
                     "not measured; `regpress tune --run PROGRAM` does that"});
    if (const std::int64_t unjudged = unjudged_variants(kernel); unjudged > 0) {
      facts.push_back({"",
                       {fmt::format("{} of {} could not be predicted, and may be faster", unjudged,
                                    counted(std::ssize(kernel.variants), "variant")),
                        Tone::caution}});
    }
  }
  if (const auto& gain = best.speedup) {
    facts.push_back({"Speed-up",
                     {speedup_text(gain->value), gain->value > 1 ? Tone::good : Tone::bad},
                     fmt::format("{}; {}", interval_text(*gain), verification_text(best))});
  }
  if (const auto trade = trade_fact(original.row, best.row)) facts.push_back(*trade);
  return facts;
}

Fact alternative_fact(std::string label, const Variant& variant, std::string remark) {
  const std::string gain = variant.speedup             ? speedup_text(variant.speedup->value) + ": "
                           : variant.predicted_speedup ? speedup_text(*variant.predicted_speedup) + " predicted: "
                                                       : "";
  return {std::move(label), {gain + result_text(variant), Tone::strong}, std::move(remark)};
}

// One group each for the best variant, the one in the patch if that is another, and a better one that is withheld.
std::vector<std::vector<Fact>> hand_over_facts(const TunedKernel& kernel) {
  std::vector<std::vector<Fact>> groups;
  if (const auto& hand_over = kernel.hand_over) {
    groups.push_back(edit_facts(*hand_over, "Write", Tone::good));
    groups.back().push_back(
        {"Checked",
         {hand_over->is_recompiled ? "these figures are from compiling exactly this"
                                   : "only as an edit of the PTX, since no CUDA source of it was named"},
         hand_over->remark});
  }
  if (const auto& patched = kernel.patched; patched && kernel.hand_over && !kernel.hand_over->is_in_patch) {
    groups.push_back(edit_facts(patched->hand_over, "", Tone::good));
    groups.back().insert(groups.back().begin(),
                         alternative_fact("In the patch", patched->variant, verification_text(patched->variant)));
  }
  if (const auto& withheld = kernel.withheld) {
    groups.push_back(edit_facts(withheld->hand_over, "With", Tone::plain));
    groups.back().insert(groups.back().begin(), alternative_fact("Not offered", withheld->variant, ""));
    groups.back().push_back({"Because", {withheld->hand_over.remark, Tone::caution}});
  }
  return groups;
}

std::vector<Cell> variant_cells(const Variant& variant, bool is_best, bool is_measured, bool is_predicted) {
  const Row& row = variant.row;
  const Tone tone = is_best ? Tone::strong : Tone::plain;
  const auto figure = [&](const auto& value) {
    return Cell{value ? with_separators(static_cast<std::int64_t>(*value)) : "?", tone};
  };
  std::vector<Cell> cells = {
      {(is_best ? "▶ " : "  ") + variant.change, tone},
      figure(row.kernel.registers),
      row.fails() ? Cell{"fails", Tone::bad} : Cell{percent_text(row.occupancy.value_or(Occupancy{}).percent), tone},
      figure(row.kernel.stack_bytes),
      figure(variant.spill_traffic),
      figure(std::optional(variant.code_bytes))};
  if (is_predicted) cells.push_back({variant.predicted_speedup ? speedup_text(*variant.predicted_speedup) : "?", tone});
  if (!is_measured) return cells;
  cells.push_back({variant.time_us ? time_text(variant.time_us->value) : "", tone});
  cells.push_back(
      is_rejected(variant)
          ? Cell{std::string(verification_ids.at(static_cast<std::size_t>(variant.verification))), Tone::bad}
          : Cell{variant.speedup ? speedup_text(variant.speedup->value) : "", tone});
  return cells;
}

void write_variants(Page& page, const TunedKernel& kernel, bool is_measured) {
  const bool is_predicted = !is_measured && kernel.original.predicted_us;
  const std::size_t most = is_measured || is_predicted ? 8 : 30;
  if (kernel.variants.empty()) return;
  Table table{.columns = {{"  Change", Kind::kernel_name},
                          {"Regs"},
                          {"Occupancy"},
                          {capitalised(terms_for(kernel.original.row).stack), Kind::figure, 1},
                          {"Spill traffic", Kind::figure, 2},
                          {"Code", Kind::figure, 3}}};
  if (is_measured) table.columns.insert(table.columns.end(), {{"Time"}, {"Speed-up"}});
  if (is_predicted) table.columns.push_back({"Predicted"});
  table.rows.push_back(variant_cells(kernel.original, false, is_measured, is_predicted));
  std::map<std::string_view, int> rejected;
  for (const Variant& variant : kernel.variants) {
    const bool is_best =
        kernel.best && kernel.best->change == variant.change && kernel.best->is_from_source == variant.is_from_source;
    if (is_best || table.rows.size() <= most)
      table.rows.push_back(variant_cells(variant, is_best, is_measured, is_predicted));
    if (variant.verification == Verification::wrong) ++rejected["gave other output"];
    if (variant.verification == Verification::failed) ++rejected["failed to run"];
  }
  std::vector<std::string> parts = {counted(std::ssize(kernel.variants), "distinct variant")};
  for (const auto& [fate, count] : rejected) parts.push_back(fmt::format("{} of them {}", count, fate));
  if (kernel.duplicates > 0) parts.push_back(fmt::format("{} more gave the same code as another", kernel.duplicates));
  if (kernel.failures > 0) parts.push_back(fmt::format("{} did not compile", kernel.failures));
  page.table(std::move(table));
  page.notes({{fmt::format("{}. Sizes are in bytes; spill traffic counts a loop 8 times.", fmt::join(parts, "; ")),
               Tone::faint}});
}

std::vector<Fact> measurements(const TunedKernel& kernel) {
  std::vector<Fact> facts;
  for (const OccupancyPoint& point : kernel.occupancy_sweep) {
    const double slowest =
        std::ranges::max(kernel.occupancy_sweep, {}, [](const auto& it) { return it.time_us.value; }).time_us.value;
    facts.push_back({facts.empty() ? "By occupancy" : "",
                     {fmt::format("{} {} at {}", bar(point.time_us.value / slowest, 20), time_text(point.time_us.value),
                                  percent_text(point.percent))},
                     facts.empty() ? "the unchanged code, with shared memory padded" : ""});
  }
  if (facts.size() < 2) facts.clear();
  const auto unrecorded = std::ranges::count(kernel.shapes, false, &LaunchShape::is_recorded);
  for (const LaunchShape& shape : kernel.shapes) {
    if (kernel.shapes.size() > 1 && shape.speedup)
      facts.push_back({"Launch", {fmt::format("{} with {}", speedup_text(shape.speedup->value), shape_text(shape))}});
  }
  if (unrecorded > 0 && kernel.hand_over)
    facts.push_back(
        {"Launch", {fmt::format("{} legal, but not timed", counted(unrecorded, "more shape")), Tone::caution}});
  if (!kernel.untried_sizes.empty()) {
    facts.push_back({"Not tried",
                     {fmt::format("other values of {}", fmt::join(kernel.untried_sizes, ", "))},
                     "--assume sizes tries them, if the kernel is right with any"});
  }
  return facts;
}

Table gains_of(const TuneReport& report) {
  Table table{.columns = {{"Kernel", Kind::kernel_name}, {"GPU time"}, {"Speed-up"}, {"Change", Kind::words, 1}}};
  for (const TunedKernel& kernel : report.kernels) {
    const Variant best = kernel.hand_over ? kernel.best.value_or(Variant{}) : Variant{};
    table.rows.push_back(
        {{std::string(without_signature(kernel.original.row.kernel.name->shown()))},
         {share_text(kernel.share)},
         best.speedup ? Cell{speedup_text(best.speedup->value), Tone::good}
                      : Cell{kernel.obstacle.empty() ? no_gain_fact(kernel).value.text : "not tuned", Tone::faint},
         {best.change}});
  }
  return table;
}

void write_program_gain(Page& page, const TuneReport& report) {
  if (!report.program_speedup) return;
  const Range<double>& range = report.program_speedup_range;
  std::vector<Cell> notes = {
      {range.min == 1 && range.max == 1
           ? "No change was found that makes the program's GPU time shorter."
           : fmt::format("With every change, the program's GPU time would be {} as fast ({:.2f} to {:.2f}, by replay).",
                         speedup_text(*report.program_speedup), range.min, range.max),
       Tone::strong}};
  if (report.patch_speedup && !report.patch.empty() && report.patch_speedup != report.program_speedup)
    notes.push_back(
        {fmt::format("With the patch alone, it would be {} as fast.", speedup_text(*report.patch_speedup))});
  page.notes(notes);
}

void write_summary(Page& page, const TuneReport& report) {
  if (report.is_measured && report.kernels.size() > 1) page.table(gains_of(report));
  std::vector<Cell> notes;
  for (const std::string& file : report.patched_files)
    notes.push_back({"Patched " + short_path(file) + ".", Tone::good});
  const std::string_view shown = report.patched_files.empty() ? report.patch : std::string_view();
  write_patch(page, shown);
  if (!shown.empty()) notes.push_back({"--patch FILE saves this patch, and --apply applies it.", Tone::faint});
  page.notes(notes);
  if (!report.program_check) return;
  page.heading("The patched program", "built and run in a copy of the tree");
  page.facts(program_check_facts(*report.program_check));
}

}  // namespace

Fact no_gain_fact(const TunedKernel& kernel) {
  if (kernel.withheld) return {"Result", {"no gain that can be handed over", Tone::strong}};
  if (kernel.untried > 0) return {"Result", {"no gain so far", Tone::caution}, "the search was cut short"};
  if (kernel.variants.empty()) {
    return {"Result",
            {"no variant to compare", Tone::caution},
            fmt::format("{} gave the same code, and {} did not compile", counted(kernel.duplicates, "change"),
                        kernel.failures)};
  }
  if (kernel.original.time_us) return no_measured_gain_fact(kernel);
  if (kernel.original.predicted_us) return no_predicted_gain_fact(kernel);
  if (kernel.original.row.fails())
    return {"Result", {"it cannot launch, so nothing is predicted", Tone::caution}, "--goal launch looks for a fix"};
  return {"Result", {"its code cannot be decoded, so nothing is predicted", Tone::caution}};
}

void write_tuning(Page& page, const TuneReport& report) {
  expect_titles(page, report.kernels, [](const TunedKernel& it) -> const Row& { return it.original.row; });
  write_program_gain(page, report);
  for (const TunedKernel& kernel : report.kernels) {
    write_title(page, kernel.original.row);
    page.facts(verdict_of(kernel));
    for (const std::vector<Fact>& facts : hand_over_facts(kernel)) page.facts(facts);
    if (kernel.obstacle.empty()) write_variants(page, kernel, report.is_measured);
    page.facts(measurements(kernel));
  }
  write_summary(page, report);
}

std::vector<Fact> tuning_facts(const TunedKernel& kernel) {
  std::vector<Fact> facts = verdict_of(kernel);
  for (std::vector<Fact>& group : hand_over_facts(kernel)) std::ranges::move(group, std::back_inserter(facts));
  return facts;
}

}  // namespace regpress
