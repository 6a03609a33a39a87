// coarsen@XxY=N and merge@XxY=N: one block does the work of N, in turn or side by side. split@XxY=N does the reverse.
#include "commands/tune/edit/attribute_edit.hpp"
#include "commands/tune/knobs/all.hpp"
#include "target/cuda.hpp"

namespace regpress::knobs {
namespace {

constexpr int most_merged = 64;  // the limit of blockDim.z

bool parse(const KnobTerm& term, Change& change) {
  const std::string_view knob = before(term.name(), "@");
  if (!is_among(knob, "coarsen merge split") || knob == term.name()) return false;
  Coarsening it = change.coarsening.value_or(Coarsening{});
  it.block = term.block(after(term.name(), "@").value_or(""), 1024);
  (knob == "merge" ? it.merged : knob == "split" ? it.parts : it.rounds) = term.number(term.value(), 2, most_merged);
  if (it.block[2] > 1) throw Error("'{}' takes blocks of one or two axes", term.text);
  if (it.parts > 1 && (it.block.at(it.split_axis()) % it.parts != 0 || it.rounds * it.merged > 1))
    throw Error("'{}': split must divide the block's last axis, and goes with neither merge nor coarsen", term.text);
  if (volume(it.new_block()) > 1024) throw Error("'{}': the new block would have over 1024 threads", term.text);
  change.coarsening = it;
  return true;
}

void print(const Change& change, Words& terms) {
  const Coarsening it = change.coarsening.value_or(Coarsening{});
  if (it.merged > 1) terms.push_back(fmt::format("merge@{}={}", axes_text(it.block), it.merged));
  if (it.parts > 1) terms.push_back(fmt::format("split@{}={}", axes_text(it.block), it.parts));
  if (it.rounds > 1) terms.push_back(fmt::format("coarsen@{}={}", axes_text(it.block), it.rounds));
}

// Only timing can show its effect. A large grid gets fewer blocks, and one that leaves SMs idle gets more.
std::set<Coarsening> choices_for(const Extent& block, const Extent& grid) {
  constexpr std::int64_t few_blocks = 256;
  const auto threads = static_cast<int>(volume(block));
  const auto merged_to = [&](int wanted) { return std::clamp(wanted / threads, 1, most_merged); };
  std::set<Coarsening> choices = {{block, 1, merged_to(32)}};
  if (volume(grid) > few_blocks) {
    choices.insert({{block, 1, merged_to(128)},
                    {block, 1, merged_to(256)},
                    {block, 2, merged_to(128)},
                    {block, 4, merged_to(128)}});
  } else {
    for (const int parts : {2, 4, 8, 16, 32}) {
      const Coarsening it{.block = block, .parts = parts};
      if (block.at(it.split_axis()) % parts == 0 && volume(grid) * parts <= 2 * few_blocks) choices.insert(it);
    }
  }
  std::erase_if(choices, [&](const Coarsening& it) {
    return it == Coarsening{block} || std::int64_t{it.rounds} * it.merged > grid[0];
  });
  return choices;
}

void propose(const TunableKernel& tunable, Changes& changes) {
  const KnownLaunches& launches = tunable.launches;
  if (!tunable.source || !tunable.ptx || !launches.only_block || (*launches.only_block)[2] > 1) return;
  for (const Coarsening& it : choices_for(*launches.only_block, launches.main_grid)) {
    if (failure_of([&] { require_independent_blocks(*tunable.ptx, tunable.row.kernel.name->symbol, it); }).empty())
      changes.push_back({.coarsening = it});
  }
}

// The new kernel has its own bounds and a constant block, and the body becomes a function.
bool allows(const TunableKernel& /*tunable*/, const Change& change) {
  if (!change.coarsening) return true;
  const int threads = static_cast<int>(volume(change.coarsening->new_block()));
  return !change.reshape && !change.exact_block && !change.register_cap && !change.shared_spills &&
         change.rewrites.empty() && change.grid_constants.empty() && bound_of(change).value_or(threads) == threads;
}

}  // namespace

const Knob coarsen = {.kind = KnobKind::source,
                      .print_rank = 73,
                      .search_rank = 96,
                      .parse = parse,
                      .print = print,
                      .propose = propose,
                      .allows = allows};

}  // namespace regpress::knobs
