#include "analysis/partitions.hpp"
#include "base/text.hpp"
#include "commands/explain/findings/all.hpp"
#include "commands/explain/tiles.hpp"

namespace regpress::findings {
namespace {

// In the whole partition, beyond what it may well need.
int spare_registers(const Partition& it) {
  constexpr int margin = 2 * register_step;
  if (!it.use || it.is_starved()) return 0;
  return it.warps * (it.use->registers - std::max(it.use->peak_live + margin, fewest_group_registers));
}

std::string fix_for(const Partition& starved, bool has_spare, bool is_dropped, const Symptoms& symptoms) {
  if (!symptoms.explanation.is_gluon)
    return "Triton sets the workers' registers itself. Halve the block sizes, or drop warp_specialize.";
  if (is_dropped)
    return "Triton drops a split that leaves the default partition under 24 registers. Lower worker_num_regs, or "
           "raise maxnreg.";
  if (!has_spare)
    return fmt::format("It can have no more of the others' registers. {}Halve the block sizes, or double {}.",
                       is_capped_below_its_block(symptoms.row) ? "Raise maxnreg, which sets their pool. " : "",
                       starved.worker ? "its entry in worker_num_warps" : "num_warps");
  return starved.worker ? "Raise its entry in worker_num_regs. The default partition gets what the workers leave, so "
                          "lower the entries of any workers that have registers to spare."
                        : "Lower the entries in worker_num_regs of the workers that have registers to spare. The "
                          "default partition gets what they leave.";
}

std::optional<Finding> detect(const Symptoms& symptoms) {
  const Explanation& explanation = symptoms.explanation;
  const std::vector<Partition>& all = explanation.partitions;
  const auto starved = std::ranges::max_element(all, {}, own_spills);
  // Where Triton chose the split, the default partition has the keywords of any other kernel.
  if (starved == all.end() || !starved->is_starved() || (!explanation.is_gluon && !starved->worker))
    return std::nullopt;
  const RegisterUse use = starved->use.value_or(RegisterUse{});
  const bool is_dropped = use.registers < starved->requested_registers;
  const std::string request =
      is_dropped ? fmt::format(" of the {} that it asks for", starved->requested_registers.value_or(0)) : " a thread";
  std::string evidence = fmt::format("{} has {}{}, and spills.", partition_name(*starved, true),
                                     counted(use.registers, "register"), request);
  const Tile* const tile = starved->tiles.empty() ? nullptr : &starved->tiles.front();
  if (tile != nullptr) evidence += fmt::format(" Its largest tile is {}.", tile_text(*tile, starved->warps));
  const Partition& richest = *std::ranges::max_element(all, {}, spare_registers);
  const bool has_spare = spare_registers(richest) > 0 && use.registers < most_group_registers;
  if (const auto& other = richest.use; other && has_spare)
    evidence +=
        fmt::format(" {} uses {} of its {}.", partition_name(richest, true), other->peak_live, other->registers);
  return Finding{.title = "A partition of specialised warps has too few registers",
                 .evidence = evidence,
                 .fix = fix_for(*starved, has_spare, is_dropped, symptoms),
                 .location = tile != nullptr ? tile->defined : use.peak,
                 .subject = tile != nullptr ? tile->name : "",
                 .priority = 2 * main_cause};
}

}  // namespace

const FindingRule register_split = {.id = "register-split",
                                    .detect = detect,
                                    .payoff = Payoff::without_spills,
                                    .explains = "large-tiles wgmma-serialised",
                                    .is_for_triton = true};

}  // namespace regpress::findings
