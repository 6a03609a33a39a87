#include "commands/tune/triton/gluon.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/partitions.hpp"
#include "commands/tune/triton/source.hpp"

namespace regpress {
namespace {

std::string key_of(const Partition& worker) { return worker_registers_key(worker.worker.value_or(0)); }

std::vector<int> entries_with(std::span<const Partition> partitions, const std::map<std::string, int>& keywords) {
  std::vector<int> entries;
  for (const Partition& it : partitions) {
    if (it.requested_registers)
      entries.push_back(keywords.contains(key_of(it)) ? keywords.at(key_of(it)) : *it.requested_registers);
  }
  return entries;
}

// Replaces the text from `start` up to the next `end`. False if there is no such place.
bool replace_after(std::string& text, std::string_view start, std::string_view end, const std::string& value) {
  const std::size_t at = text.find(start);
  if (at == std::string::npos) return false;
  text.replace(at + start.size(), text.find(end, at + start.size()) - at - start.size(), value);
  return true;
}

// How much the donors give up, and how much of that the starved partitions take.
struct Bargain {
  bool lowers_workers = true;
  int margin = 0;  // above a donor's live registers. ptxas can often do with fewer than it used when it had them
  double taken = 1;
};

int spills_of(const PartitionGroup& group) {
  int spills = 0;
  for (const Partition* const it : group.members) spills += own_spills(*it);
  return spills;
}

int registers_kept(const PartitionGroup& group, bool is_donor, const Bargain& bargain, int fewest) {
  RegisterUse most;
  for (const Partition* const it : group.members) {
    const RegisterUse use = it->use.value_or(RegisterUse{});
    most = {.registers = std::max(most.registers, use.registers), .peak_live = std::max(most.peak_live, use.peak_live)};
  }
  // Where Triton has dropped the split, a worker may have more than it asks for.
  if (group.requested_registers > 0) most.registers = std::min(most.registers, group.requested_registers);
  if (!is_donor || (group.requested_registers > 0 && !bargain.lowers_workers)) return most.registers;
  return std::min(most.registers, std::max(fewest, round_up(most.peak_live + bargain.margin, register_step)));
}

// `average` is the kernel's own count, which each warp puts into the pool.
Change split_for(const TritonSource& source, const Bargain& bargain, int average) {
  // NVIDIA's driver needs that many in a warp that calls its assert or printf.
  const int fewest = source.ir.calls_driver ? 32 : fewest_group_registers;
  const std::vector<PartitionGroup> groups = groups_of(source.ir.partitions);
  // A hard bargain also takes from a partition that spills far less than another.
  const int tolerated_spills = bargain.margin < 0 ? spills_of(std::ranges::max(groups, {}, spills_of)) / 4 : 0;
  const auto is_donor = [&](const PartitionGroup& it) { return spills_of(it) <= tolerated_spills; };
  int spare = 0;
  int starved_warps = 0;
  for (const PartitionGroup& it : groups) {
    spare += it.warps * (average - registers_kept(it, is_donor(it), bargain, fewest));
    starved_warps += is_donor(it) ? 0 : it.warps;
  }
  const int gain = round_down_to_step(static_cast<int>(spare * bargain.taken) / std::max(1, starved_warps));
  Change change;
  if (gain <= 0 || starved_warps == 0) return change;
  for (const PartitionGroup& group : groups) {
    const int kept = registers_kept(group, is_donor(group), bargain, fewest);
    const int count = is_donor(group) ? kept : std::min(most_group_registers, kept + gain);
    for (const Partition* const it : group.members) {
      if (it->worker && (it->requested_registers > count || (it->is_starved() && it->requested_registers != count)))
        change.keywords[key_of(*it)] = count;
    }
  }
  return change;
}

}  // namespace

std::map<std::string, int> requested_split(std::span<const Partition> partitions) {
  std::map<std::string, int> split;
  for (const Partition& it : partitions) {
    if (it.requested_registers) split[key_of(it)] = *it.requested_registers;
  }
  return split;
}

std::string split_text(std::span<const Partition> partitions, const std::map<std::string, int>& keywords) {
  const std::vector<int> entries = entries_with(partitions, keywords);
  return entries == entries_with(partitions, {}) ? "" : fmt::format("worker_num_regs=[{}]", fmt::join(entries, ", "));
}

std::string with_register_settings(std::string ir, std::span<const Partition> partitions,
                                   const std::map<std::string, int>& keywords) {
  const std::map<std::string, int> own = requested_split(partitions);
  for (const auto& [name, value] : keywords) {
    if (name.starts_with(worker_registers_prefix) && !own.contains(name))
      throw Error("the kernel needs one call of warp_specialize, with a worker {}", after(name, "@").value_or(""));
  }
  if (!own.empty())
    replace_after(ir, "requestedRegisters = array<i32: ", ">",
                  fmt::to_string(fmt::join(entries_with(partitions, keywords), ", ")));
  const auto cap = keywords.find("maxnreg");
  if (cap != keywords.end() && !replace_after(ir, "ttg.maxnreg = ", " ", std::to_string(cap->second)))
    replace_after(ir, "\nmodule attributes {", "", fmt::format("ttg.maxnreg = {} : i32, ", cap->second));
  return ir;
}

Changes better_splits(const TunableKernel& tunable) {
  constexpr std::array<Bargain, 8> bargains = {{{.lowers_workers = false, .margin = 16, .taken = 0.25},
                                                {.lowers_workers = false, .margin = 16, .taken = 0.5},
                                                {.lowers_workers = false, .margin = 16},
                                                {.margin = 24},
                                                {.margin = 16},
                                                {.margin = 2},
                                                {.margin = -16},
                                                {.margin = -48}}};
  const TritonSource& source = *tunable.triton;
  if (!source.ir.is_gluon || std::ranges::none_of(source.ir.partitions, &Partition::is_starved) ||
      !std::ranges::all_of(source.ir.partitions, [](const Partition& it) { return it.use.has_value(); }))
    return {};
  const int own = round_up(tunable.row.kernel.registers.value_or(0), register_step);
  Changes changes;
  const auto add = [&](const Change& change) {
    if (change != Change{} && std::ranges::count(changes, change) == 0) changes.push_back(change);
  };
  for (const Bargain& bargain : bargains) add(split_for(source, bargain, own));
  // A larger pool costs occupancy, so it comes last.
  for (const BudgetStep& step : budget_steps(tunable, tunable.block())) {
    const int cap = round_down_to_step(step.registers);
    if (cap > own) add(combined(split_for(source, {.margin = 16}, cap), {.register_cap = cap}));
  }
  return changes;
}

}  // namespace regpress
