#include "commands/prune/prune.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "commands/occupancy/occupancy.hpp"
#include "source/triton_ir.hpp"

namespace regpress {
namespace {

// "cuda:90" is sm_90, and "hip:gfx942" is gfx942.
std::string architecture_in(std::string_view target) {
  const std::string_view name = after(target, ":").value_or(target);
  return (parse_integer(name) ? "sm_" : "") + std::string(name);
}

Configuration configuration_of(const std::string& file, const std::optional<std::string>& gpu) {
  const TritonIr ir = read_triton_ir(decode_text(Buffer::open(file)->bytes()));
  const auto occupancy_with = [&](int registers, std::int64_t shared_bytes) {
    const OccupancyOptions options{.gpu = gpu.value_or(architecture_in(ir.target)),
                                   .registers = registers,
                                   .launch = {.block = ir.warps * ir.lanes, .dynamic_shared_bytes = shared_bytes}};
    return occupancy(options).occupancy.value_or(Occupancy{});
  };
  Configuration it{.file = file,
                   .warps = ir.warps,
                   .carried_registers = ir.carried_registers,
                   .least_shared_bytes = ir.least_shared_bytes};
  const Occupancy bare = occupancy_with(1, 0);
  if (!bare.launches()) {
    it.reason = PruneReason::threads;
    return it;
  }
  int limit = bare.register_ceiling;
  while (limit > 1 && !occupancy_with(limit, 0).launches()) --limit;
  it.register_limit = limit;
  if (!occupancy_with(1, ir.least_shared_bytes).launches()) {
    it.reason = PruneReason::shared_memory;
  } else if (ir.carried_registers >= limit && !ir.has_specialised_warps) {
    // Specialised warps trade registers, so no one limit holds for them.
    it.reason = PruneReason::spills;
  }
  return it;
}

}  // namespace

PruneReport prune(const std::vector<std::string>& files, const std::optional<std::string>& gpu, bool is_strict) {
  if (files.empty()) throw Error("name the .ttgir file of each configuration");
  PruneReport report;
  std::vector<Configuration>& all = report.configurations;
  for (const std::string& file : files)
    report.diagnostics.attempt(file, [&] { all.push_back(configuration_of(file, gpu)); });
  // If every configuration spills, one of them still wins.
  if (!is_strict && std::ranges::count(all, PruneReason::none, &Configuration::reason) == 0) {
    for (Configuration& it : all) it.reason = it.reason == PruneReason::spills ? PruneReason::none : it.reason;
  }
  return report;
}

}  // namespace regpress
