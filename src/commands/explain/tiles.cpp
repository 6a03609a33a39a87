#include "commands/explain/tiles.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analysis/partitions.hpp"
#include "base/text.hpp"
#include "base/vectors.hpp"
#include "target/occupancy.hpp"

namespace regpress {

void add_tiles(Explanation& explanation, const TritonIr& ir, const KernelAnalysis& analysis) {
  explanation.tiles = ir.peak;
  explanation.partitions = with_register_use(ir.partitions, analysis);
  explanation.is_gluon = ir.is_gluon;
  std::vector<Holder>& holders = explanation.holders;
  for (Holder& holder : std::exchange(holders, {})) {
    const SourceLocation defined = holder.defined.value_or(SourceLocation{});
    const auto variable = ir.variable_of_line.find({defined.file, defined.line});
    // The line of a reload from the stack says nothing of what it loads.
    const bool may_be_reload = holder.kind == HolderKind::load && !explanation.spills.empty();
    holder.name = variable == ir.variable_of_line.end() || may_be_reload ? "" : variable->second;
    holder.name_is_inferred = true;
    if (!holder.name.empty() && holder.kind == HolderKind::address) holder.name = "address for " + holder.name;
    const auto same = holder.name.empty() ? holders.end() : std::ranges::find(holders, holder.name, &Holder::name);
    if (same == holders.end()) {
      holders.push_back(std::move(holder));
      continue;
    }
    same->count += holder.count;
    same->idle += holder.idle;
    append(same->registers, holder.registers);
    std::ranges::sort(same->registers);
  }
  std::ranges::stable_sort(holders, std::greater(), &Holder::count);
}

std::string partition_name(const Partition& partition, bool starts_sentence) {
  if (partition.worker) return fmt::format("{} {}", starts_sentence ? "Worker" : "worker", *partition.worker);
  return starts_sentence ? "The default partition" : "the default partition";
}

bool is_capped_below_its_block(const Row& row) {
  const std::optional<int> cap = row.kernel.register_cap;
  if (!cap || !row.occupancy || *cap >= row.occupancy->register_ceiling) return false;
  Kernel looser = row.kernel;
  looser.registers = std::min(round_up(*cap + 1, register_step), row.occupancy->register_ceiling);
  return occupancy_of(looser, *row.gpu, {.block = row.occupancy->block}).value_or(Occupancy{}).launches();
}

std::string tile_text(const Tile& tile, int warps) {
  return fmt::format("{}, {} {} over {}: {} a thread",
                     tile.name.empty() ? fmt::format("a value on line {}", tile.defined.line) : "`" + tile.name + "`",
                     fmt::join(tile.shape, "×"), tile.type, counted(warps, "warp"),
                     counted(tile.registers, "register"));
}

}  // namespace regpress
