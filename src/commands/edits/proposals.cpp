#include "commands/edits/proposals.hpp"

#include <algorithm>

#include "commands/tune/bank_layouts.hpp"
#include "commands/tune/goals.hpp"
#include "commands/tune/rewrite_plans.hpp"
#include "commands/tune/triton/gluon.hpp"
#include "commands/tune/triton/source.hpp"
#include "model/kernel_name.hpp"

namespace regpress {
namespace {

struct Case {
  const Finding* finding = nullptr;
  const Explanation* explanation = nullptr;
  const TunableKernel* tunable = nullptr;

  [[nodiscard]] const Kernel& kernel() const { return tunable->row.kernel; }
  [[nodiscard]] std::vector<SourceLoop> loops() const {
    return tunable->source ? tunable->source->loops : std::vector<SourceLoop>();
  }
};

// One change for each loop, since the copies that hold the registers may come from any loop around the peak.
Proposal unroll_less(const Case& it) {
  constexpr std::size_t most_loops = 6;
  Proposal proposal{.obstacle = "none of your loops is unrolled, apart from those that subscript private arrays"};
  for (const SourceLoop& loop : it.loops()) {
    if (loop.may_be_unrolled && loop.indexed_arrays.empty() && proposal.changes.size() < most_loops)
      proposal.changes.push_back({.unroll = {{{loop.path, loop.location.line}, 1}}});
  }
  return proposal;
}

Proposal unroll_subscripts(const Case& it) {
  Change all;
  for (const SourceLoop& loop : it.loops()) {
    if (loop.is_rolled && loop.indexed_arrays.contains(it.finding->subject))
      all.unroll[{loop.path, loop.location.line}] = unroll_fully;
  }
  Changes changes = all.unroll.empty() ? Changes{} : Changes{all};
  for (const Change& selects : select_changes(*it.tunable, it.finding->subject)) {
    changes.push_back(selects);
    if (!all.unroll.empty()) changes.push_back(combined(all, selects));
  }
  return {.aim = Aim::less_scratch,
          .changes = changes,
          .obstacle = "no loop's counter is the subscript, so unrolling cannot make it a constant",
          .is_whole_fix = false};
}

Proposal stop_inlining(const Case& it) {
  const auto& source = it.tunable->source;
  const std::string name = without_scopes(it.finding->subject);
  if (!source || !source->inlined_functions.contains(name))
    return {.obstacle = "the function is not in a file of yours"};
  return {.changes = {{.inlining = {{source->inlined_functions.at(name), false}}}}};
}

Proposal declare_grid_constant(const Case& it) {
  if (it.finding->subject.empty()) return {.obstacle = "the parameter was not found in the source"};
  Proposal proposal{.aim = Aim::less_scratch, .changes = {{.grid_constants = {it.finding->subject}}}};
  if (const auto& source = it.tunable->source; source && source->copied_parameters.size() > 1)
    proposal.changes.push_back(
        {.grid_constants = {source->copied_parameters.begin(), source->copied_parameters.end()}});
  return proposal;
}

Proposal bound_the_block(const Case& it) {
  constexpr int usual_block = 256;
  const int block = it.tunable->block();
  return {.aim = Aim::less_scratch,
          .changes = {{.max_threads = block < it.kernel().declared.max_threads ? block : usual_block}}};
}

// Asks for each step that `is_wanted`, in the way in which the kernel asks for its own.
Changes steps_where(const Case& it, const std::function<bool(const BudgetStep&)>& is_wanted) {
  const DeclaredLaunch& declared = it.kernel().declared;
  const auto threads = declared.max_threads ? declared.max_threads : declared.required_threads;
  Changes changes;
  for (const BudgetStep& step : budget_steps(*it.tunable, threads.value_or(it.tunable->block()))) {
    if (!is_wanted(step)) continue;
    changes.push_back(step.waves_per_simd ? Change{.waves_per_eu = step.waves_per_simd}
                      : threads           ? Change{.max_threads = threads, .min_blocks = step.min_blocks}
                                          : Change{.register_cap = step.register_cap});
  }
  return changes;
}

Proposal loosen_budget(const Case& it) {
  Proposal proposal{
      .aim = Aim::less_scratch,
      .changes = steps_where(it, [&](const BudgetStep& step) { return step.registers > it.kernel().registers; }),
      .obstacle = "its largest block allows no more registers; --block names a smaller one"};
  if (const auto block = it.tunable->launches.largest_block; block && block < it.kernel().declared.max_threads)
    proposal.changes.push_back(
        {.max_threads = block,
         .min_blocks = it.tunable->tuning().step_for(it.tunable->compute_unit(), 1, 1).min_blocks});
  return proposal;
}

Proposal relieve_loop(const Case& it) {
  Proposal proposal = loosen_budget(it);
  std::ranges::move(unroll_less(it).changes, std::back_inserter(proposal.changes));
  proposal.obstacle = "it can have no more registers, and no loop of yours can be unrolled less";
  proposal.is_whole_fix = false;
  return proposal;
}

Proposal meet_flag(const Case& it) {
  Changes changes =
      steps_where(it, [&](const BudgetStep& step) { return step.registers <= it.explanation->register_flag; });
  // The loosest budget comes last.
  if (!changes.empty()) changes = {changes.back()};
  return {.changes = changes, .obstacle = "no number of blocks gives so few registers"};
}

Proposal ask_for_possible_step(const Case& it) {
  return {.changes = steps_where(it, [&](const BudgetStep& step) { return step.registers < it.kernel().registers; }),
          .obstacle = "no step that it could ask for would take fewer registers",
          .is_whole_fix = false};
}

Proposal fix_count_at_entry(const Case& it) {
  const auto block = it.tunable->launches.largest_block;
  if (!block) return {.obstacle = "the bounds need its block size; --block gives it"};
  return {.aim = Aim::reallocation, .changes = {{.max_threads = block, .min_blocks = 1}}, .is_whole_fix = false};
}

Proposal move_shared_elements(const Case& it) {
  return {.aim = Aim::fewer_conflicts,
          .changes = layout_changes(*it.tunable),
          .obstacle = why_no_layout(*it.tunable),
          .is_whole_fix = false};
}

Changes halved_sizes(const TritonSource& source) {
  Changes changes;
  if (source.resizing.knows_grid()) return changes;
  for (const auto& [sizes, ir] : source.resizing.other_irs) changes.push_back({.keywords = sizes});
  return changes;
}

constexpr std::string_view no_triton = "Triton could not compile it again";

// A Gluon kernel's IR is made for its own warps and stages.
Changes more_warps_or_fewer_stages(const Row& row, const TritonSource& source) {
  Changes changes;
  if (source.ir.is_gluon) return changes;
  for (const int factor : {2, 4, 8}) {
    const int warps = factor * source.ir.warps;
    if (warps * source.ir.lanes <= row.gpu->limits.max_block_threads && (row.spills() || factor == 2))
      changes.push_back({.keywords = {{"num_warps", warps}}});
  }
  if (source.ir.has_loop && source.stages > 1) changes.push_back({.keywords = {{"num_stages", source.stages - 1}}});
  return changes;
}

Proposal spread_tiles(const Case& it) {
  if (!it.tunable->triton) return {.obstacle = std::string(no_triton)};
  const Row& row = it.tunable->row;
  const TritonSource& source = *it.tunable->triton;
  Proposal proposal{.aim = row.spills() ? Aim::less_scratch : Aim::fewer_registers,
                    .changes = more_warps_or_fewer_stages(row, source),
                    .obstacle = fmt::format(
                        "{}, and no block size is known to be free",
                        source.ir.is_gluon ? "no registers are left to give it" : "it has the most warps already"),
                    .is_whole_fix = false};
  const int registers = it.kernel().registers.value_or(0);
  const std::vector<BudgetStep> steps = budget_steps(*it.tunable, it.tunable->block());
  // The loosest budget ends spills that the user's own has caused.
  const auto loosest = std::ranges::max_element(steps, {}, &BudgetStep::registers);
  Changes budgets = row.spills() ? Changes{} : next_step_budgets(*it.tunable);
  if (row.spills() && loosest != steps.end() && loosest->registers > registers)
    budgets = {loosest->waves_per_simd ? Change{.waves_per_eu = loosest->waves_per_simd}
                                       : Change{.register_cap = loosest->register_cap}};
  proposal.changes = concatenated(concatenated(budgets, proposal.changes), halved_sizes(source));
  return proposal;
}

Proposal split_registers(const Case& it) {
  Proposal proposal = spread_tiles(it);
  if (it.tunable->triton) proposal.changes = concatenated(better_splits(*it.tunable), proposal.changes);
  return proposal;
}

Proposal shorten_pipeline(const Case& it) {
  if (!it.tunable->triton) return {.obstacle = std::string(no_triton)};
  Proposal proposal{.aim = Aim::launch,
                    .obstacle = "it can have no fewer stages, and no block size is known to be free",
                    .is_whole_fix = false};
  constexpr int most_tried = 5;
  const int fewer = it.tunable->triton->ir.is_gluon ? 0 : it.tunable->triton->stages - 1;
  for (int stages = std::min(fewer, most_tried); stages >= 1; --stages)
    proposal.changes.push_back({.keywords = {{"num_stages", stages}}});
  append(proposal.changes, halved_sizes(*it.tunable->triton));
  return proposal;
}

// The changes come from the search for rewrites, which compiles as it goes.
Proposal await_rewrites(const Case& /*it*/) { return {.is_whole_fix = false}; }

const std::map<std::string_view, Proposal (*)(const Case&)> proposers = {
    {"unrolling", unroll_less},
    {"batched-loads", unroll_less},
    {"idle-value", await_rewrites},
    {"early-addresses", await_rewrites},
    {"inlining", stop_inlining},
    {"runtime-subscript", unroll_subscripts},
    {"parameter-copy", declare_grid_constant},
    {"default-group-size", bound_the_block},
    {"bounds-force-spills", loosen_budget},
    {"spills-in-loop", relieve_loop},
    {"bounds-override-flag", meet_flag},
    {"launch-bounds-ignored", ask_for_possible_step},
    {"large-tiles", spread_tiles},
    {"register-split", split_registers},
    {"deep-pipeline", shorten_pipeline},
    {"bank-conflict", move_shared_elements},
    {"setmaxnreg-ignored", fix_count_at_entry},
};

double occupancy_percent(const Row& row) { return row.occupancy ? row.occupancy->percent : 0; }

}  // namespace

bool has_edits(std::string_view finding_id) { return proposers.contains(finding_id); }

std::string_view why_no_edits(std::string_view finding_id) {
  return is_among(finding_id, "wide-division double-in-float-code slow-trigonometry")
             ? "its fix can change the results, so it is yours to make"
             : "regpress has no edit for this kind of finding";
}

Proposal proposal_for(const Finding& finding, const Explanation& explanation, const TunableKernel& tunable) {
  return proposers.at(finding.id)({&finding, &explanation, &tunable});
}

bool pays(Aim aim, const Row& before, const Row& after) {
  if (after.fails() || aim == Aim::launch) return !after.fails();
  if (aim == Aim::reallocation)
    return after.target().reallocates_registers(image_bytes(after.kernel), after.kernel.name->symbol);
  if (scratch_of(after) > scratch_of(before) || (after.spills() && !before.spills())) return false;
  if (aim == Aim::less_scratch) return scratch_of(after) < scratch_of(before);
  return occupancy_percent(after) > occupancy_percent(before) ||
         (occupancy_percent(after) == occupancy_percent(before) && scratch_of(after) < scratch_of(before));
}

bool pays(Aim aim, const TunableKernel& tunable, const Candidate& candidate) {
  const Row& after = candidate.variant.row;
  if (aim != Aim::fewer_conflicts) return pays(aim, tunable.row, after);
  return helps(aim, tunable, candidate) && occupancy_percent(after) >= occupancy_percent(tunable.row);
}

bool helps(Aim aim, const TunableKernel& tunable, const Candidate& candidate) {
  const Row& before = tunable.row;
  const Row& after = candidate.variant.row;
  if (aim == Aim::fewer_conflicts)
    return tunable.bank_conflicts && candidate.bank_conflicts && scratch_of(after) <= scratch_of(before) &&
           candidate.bank_conflicts->is_clearly_below(*tunable.bank_conflicts);
  constexpr double clearly_fewer = 0.9;
  const bool is_no_worse = !after.fails() && scratch_of(after) <= scratch_of(before) &&
                           occupancy_percent(after) >= occupancy_percent(before);
  return pays(aim, before, after) || (aim == Aim::fewer_registers && is_no_worse && after.kernel.registers &&
                                      *after.kernel.registers <= clearly_fewer * before.kernel.registers.value_or(0));
}

}  // namespace regpress
