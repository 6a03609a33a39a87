#include "base/text.hpp"
#include "commands/explain/findings/all.hpp"
#include "commands/explain/tiles.hpp"
#include "target/target.hpp"

namespace regpress::findings {
namespace {

std::string evidence_for(const Symptoms& symptoms) {
  const Row& row = symptoms.row;
  const std::optional<TilePeak>& peak = symptoms.explanation.tiles;
  const std::string outcome = fmt::format("The kernel has {}{}.", counted(row.kernel.registers.value_or(0), "register"),
                                          row.spills() ? ", and spills" : ", which limit its occupancy");
  if (!peak || peak->tiles.empty()) return outcome + " Its tiles are not known without its .ttgir file.";
  const std::string all = peak->tiles.size() == 1
                              ? ""
                              : fmt::format(" All {} that are live on line {} take {}.", peak->tiles.size(),
                                            peak->location.line, peak->registers());
  return fmt::format("The largest tile is {}.{} {}", tile_text(peak->tiles.front(), peak->warps), all, outcome);
}

std::optional<Finding> detect(const Symptoms& symptoms) {
  const Row& row = symptoms.row;
  if (!symptoms.is_triton || !row.occupancy || !registers_are_costly(row)) return std::nullopt;
  const std::optional<TilePeak>& peak = symptoms.explanation.tiles;
  const bool has_tiles = peak && !peak->tiles.empty();
  if (!row.spills() && (!has_tiles || 3 * peak->registers() < symptoms.explanation.peak_live)) return std::nullopt;
  // num_warps counts only the warps of the default partition.
  const std::vector<Partition>& partitions = symptoms.explanation.partitions;
  const bool has_more_warps = (partitions.empty() || partitions.front().is_starved()) && row.gpu != nullptr &&
                              2 * row.occupancy->block <= row.gpu->limits.max_block_threads;
  const bool is_capped = row.spills() && is_capped_below_its_block(row);
  return Finding{
      .title = row.spills() ? "The tiles do not fit in the registers" : "The tiles' registers limit the occupancy",
      .evidence = evidence_for(symptoms),
      .fix = fmt::format(
          "{}{} the block sizes, where the grid and the loops follow from them.",
          is_capped ? "Raise maxnreg, or drop it. " : "",
          has_more_warps ? "Double num_warps, which halves each thread's share of a tile, or halve" : "Halve"),
      .location = has_tiles ? peak->tiles.front().defined : symptoms.explanation.peak,
      .subject = has_tiles ? peak->tiles.front().name : "",
      .priority = row.spills() ? 2 * main_cause : 2};
}

}  // namespace

const FindingRule large_tiles = {.id = "large-tiles",
                                 .detect = detect,
                                 .payoff = Payoff::fewer_registers,
                                 .explains_here = "wgmma-serialised",
                                 .is_for_triton = true};

}  // namespace regpress::findings
