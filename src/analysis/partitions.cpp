#include "analysis/partitions.hpp"

#include <algorithm>
#include <ranges>

#include "base/bytes.hpp"

namespace regpress {
namespace {

// The code between one setmaxnreg and the next.
struct Stretch {
  RegisterUse use;
  std::map<SourceLocation, int> live_by_line;
  bool is_taken = false;
};

void add_instruction(Stretch& stretch, const KernelAnalysis& analysis, Index at) {
  const Instruction& instruction = analysis.instructions()[at];
  const SourceLocation location = analysis.source_location(instruction);
  const int live = analysis.pressure.kernel().live[at];
  int& on_line = stretch.live_by_line[{location.file, location.line}];
  on_line = std::max(on_line, live);
  stretch.use.peak_live = std::max(stretch.use.peak_live, live);
  if (instruction.spill == SpillStorage::memory) ++stretch.use.spills;
}

Stretch stretch_after(const KernelAnalysis& analysis, Index start, int registers) {
  const FlowGraph& graph = analysis.graph();
  const auto reallocates = [&](Index at) {
    return analysis.code.register_reallocations.contains(analysis.instructions()[at].address);
  };
  Stretch stretch{.use = {.registers = registers}};
  std::vector<bool> is_seen(graph.blocks().size());
  for (std::vector<std::pair<Index, Index>> open = {{graph.block_at(start), start + 1}}; !open.empty();) {
    auto [block, at] = open.back();
    open.pop_back();
    for (; at < graph.blocks()[block].end && !reallocates(at); ++at) add_instruction(stretch, analysis, at);
    if (at < graph.blocks()[block].end) continue;
    for (const Index next : graph.blocks()[block].successors) {
      if (!is_seen[next]) open.emplace_back(next, graph.blocks()[next].first);
      is_seen[next] = true;
    }
  }
  return stretch;
}

std::vector<Stretch> stretches_of(const KernelAnalysis& analysis) {
  const auto& counts = analysis.code.register_reallocations;
  std::vector<Stretch> stretches;
  for (Index at = 0; at < analysis.instructions().size(); ++at) {
    if (const auto count = counts.find(analysis.instructions()[at].address); count != counts.end())
      stretches.push_back(stretch_after(analysis, at, count->second));
  }
  return stretches;
}

// A value that ptxas spills for one partition's sake is spilled in the others too, however many registers they have.
bool is_starved(const Partition& partition, const RegisterUse& use, int expected) {
  constexpr int incidental_spills = 8;
  const bool shares_stretch = partition.worker && use.registers != expected;
  if (shares_stretch && partition.requested_registers <= use.registers) return false;
  return use.spills > incidental_spills || (use.spills > 0 && use.peak_live + register_step > use.registers);
}

// Several partitions may run one function, so the lines alone do not tell them apart. Where Triton has dropped the
// split, no stretch has the expected count, and all workers share one.
std::optional<RegisterUse> take_stretch(std::vector<Stretch>& stretches, const Partition& partition, int expected) {
  const auto fit = [&](const Stretch& it) {
    const auto lines =
        std::ranges::count_if(partition.lines, [&](const auto& line) { return it.live_by_line.contains(line); });
    const bool has_count = it.use.registers == expected;
    return std::tuple(lines > 0 && (partition.worker || !it.is_taken), has_count, has_count && !it.is_taken, lines);
  };
  const auto best = std::ranges::max_element(stretches, {}, fit);
  if (best == stretches.end() || !std::get<0>(fit(*best))) return std::nullopt;
  best->is_taken = true;
  RegisterUse use = best->use;
  use.is_starved = is_starved(partition, use, expected);
  // The partition's own lines leave out those of Triton's library.
  use.peak = std::ranges::max(partition.lines, {}, [&](const auto& line) {
    return best->live_by_line.contains(line) ? best->live_by_line.at(line) : -1;
  });
  return use;
}

}  // namespace

std::vector<PartitionGroup> groups_of(std::span<const Partition> partitions) {
  std::vector<const Partition*> sorted;
  for (const Partition& it : partitions) sorted.push_back(&it);
  std::ranges::stable_sort(sorted, {},
                           [](const Partition* it) { return std::pair(it->worker.has_value(), -it->warps); });
  std::vector<PartitionGroup> groups;
  for (const Partition* const it : sorted) {
    if (groups.size() < 2 || groups.back().warps >= group_warps) groups.emplace_back();
    PartitionGroup& group = groups.back();
    group.members.push_back(it);
    group.warps += it->warps;
    group.requested_registers =
        std::max(group.requested_registers, round_up(it->requested_registers.value_or(0), register_step));
  }
  for (PartitionGroup& it : groups) it.warps = round_up(it.warps, group_warps);
  return groups;
}

std::vector<Partition> with_register_use(std::vector<Partition> partitions, const KernelAnalysis& analysis) {
  if (partitions.empty()) return partitions;
  std::vector<Stretch> stretches = stretches_of(analysis);
  const std::vector<PartitionGroup> groups = groups_of(partitions);
  const int average = round_up(analysis.row.kernel.registers.value_or(0), register_step);
  int left = 0;
  // The default partition comes last, and gets what the workers leave of the pool.
  for (const PartitionGroup& group : groups | std::views::reverse) {
    left += group.warps * (average - group.requested_registers);
    const int expected = &group == &groups.front()
                             ? std::min(most_group_registers, round_down_to_step(left / group.warps))
                             : group.requested_registers;
    for (const Partition* const it : group.members)
      partitions[it - partitions.data()].use = take_stretch(stretches, *it, expected);
  }
  return partitions;
}

}  // namespace regpress
