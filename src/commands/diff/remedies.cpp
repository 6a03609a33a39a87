// Asks the tuner for the budget that takes a kernel back to where it was.
#include <algorithm>
#include <limits>

#include "commands/diff/details.hpp"
#include "commands/diff/policy_checker.hpp"
#include "commands/tune/repair.hpp"
#include "commands/tune/trade.hpp"

namespace regpress {
namespace {

// The policy's register limit, or else the old occupancy, or else the next step.
std::optional<OccupancyAim> aim_of(const ComparedKernel& kernel, const Occupancy& now) {
  const auto cap = std::ranges::find(kernel.differences, DifferenceKind::max_registers, &Difference::kind);
  if (cap != kernel.differences.end()) return OccupancyAim{0, static_cast<int>(cap->budget)};
  const Row* const before = kernel.status == Status::regressed ? kernel.before : nullptr;
  if (before != nullptr && before->occupancy && before->occupancy->launches()) {
    const Occupancy& was = *before->occupancy;
    return OccupancyAim{divide_up(was.blocks * was.block, now.block),
                        before->kernel.registers.value_or(0) + was.free_registers.value_or(0)};
  }
  if (!now.next_step || kernel.after->spills()) return std::nullopt;
  return OccupancyAim{now.next_step->blocks, now.next_step->registers};
}

// A failure outweighs all lesser ones together, so trading it for them counts as progress.
std::int64_t cost_of_failures(const Row* before, const Row& after, const Policy& policy) {
  std::int64_t cost = 0;
  for (const Difference& it : PolicyChecker(policy).check(before, after)) {
    if (it.severity == Severity::failure)
      cost += std::int64_t{1} << (difference_kind_ids.size() - gravity_rank(it.kind));
  }
  return cost;
}

// A fix must not be a regression itself, as one is that buys occupancy with spills. Only a budget of the user's can be
// worth that, and even then no fix undoes a trade that ended spills.
bool is_step_back(const ComparedKernel& kernel, const Row& fixed, bool has_passed) {
  if (!trade_between(*kernel.after, fixed).is_regression()) return false;
  return !has_passed || (kernel.before != nullptr && kernel.before->spills());
}

}  // namespace

void add_remedies(const std::vector<ComparedKernel*>& kernels, const DiffOptions& options) {
  std::vector<RepairRequest> requests;
  for (ComparedKernel* const kernel : kernels) {
    if (!fails_by_registers(*kernel) || !kernel->after->occupancy) continue;
    const auto cost = [kernel, &options](const Row& row) {
      const std::int64_t failures = cost_of_failures(kernel->before, row, options.policy);
      return is_step_back(*kernel, row, failures == 0) ? std::numeric_limits<std::int64_t>::max() : failures;
    };
    const auto location = kernel->cause ? kernel->cause->location : std::nullopt;
    requests.push_back(
        {.row = kernel->after,
         .aim = aim_of(*kernel, *kernel->after->occupancy),
         .source = location ? std::optional(location->file) : std::nullopt,
         .has_spilled = kernel->before != nullptr && kernel->before->spills(),
         .cost = cost,
         .on_found =
             [kernel, cost](HandOver edits, const std::optional<Row>& row) {
               kernel->remedy = std::make_shared<const Remedy>(Remedy{std::move(edits), row, row && cost(*row) == 0});
             },
         .on_refused = [kernel](const Row& row) { kernel->refused_fix = std::make_shared<const Row>(row); }});
  }
  find_repairs(requests, {options.query, options.source_roots, options.tries_fixes, options.old_compiler.has_value(),
                          options.query.progress});
}

}  // namespace regpress
