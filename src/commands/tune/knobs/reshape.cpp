// reshape@XxYxZ=XxYxZ: launches the same threads in blocks of another shape.
#include "commands/tune/knobs/all.hpp"

namespace regpress::knobs {
namespace {

// Any kernel has the registers for this many threads on any GPU, so the new block cannot fail to launch.
constexpr int largest_block = 256;

bool parse(const KnobTerm& term, Change& change) {
  if (!term.name().starts_with("reshape@")) return false;
  change.reshape = {term.block(after(term.name(), "@").value_or(""), 1024), term.block(term.value(), largest_block)};
  if (change.reshape->to[2] > 64) throw Error("'{}': a block is at most 64 threads deep", term.text);
  return true;
}

void print(const Change& change, Words& terms) {
  if (change.reshape)
    terms.push_back(fmt::format("reshape@{}={}", axes_text(change.reshape->from), axes_text(change.reshape->to)));
}

// The block with this width that has the most threads up to the limit, and is nearest to a square across y and z.
std::optional<Extent> fullest_block(const Extent& from, const Extent& grid, std::int64_t width, std::int64_t limit) {
  constexpr std::int64_t deepest = 64;
  std::optional<Extent> best;
  const auto rank = [](const Extent& it) { return std::tuple(volume(it), -std::abs(it[1] - it[2]), it[1]); };
  for (std::int64_t height = 1; width * height <= limit && (height == 1 || from[1] > 1); height *= 2) {
    for (std::int64_t depth = 1; width * height * depth <= limit && depth <= (from[2] > 1 ? deepest : 1); depth *= 2) {
      const Extent to = {width, height, depth};
      if (Reshape{from, to}.grid_for(grid) && (!best || rank(to) > rank(*best))) best = to;
    }
  }
  return best;
}

// Only timing can show its effect. Wider rows coalesce more accesses, and small blocks spread a small grid over the
// SMs.
void propose(const TunableKernel& tunable, Changes& changes) {
  constexpr std::int64_t few_threads = 32 << 10;
  const KnownLaunches& launches = tunable.launches;
  if (!tunable.source || !launches.only_block) return;
  const Extent& from = *launches.only_block;
  const bool is_flat = volume(from) == from[0];
  std::vector<std::pair<int, int>> sizes = {{64, 64}, {128, 128}, {256, 256}};  // the width and the threads
  if (!is_flat) sizes = {{8, 128}, {16, 128}, {16, 256}, {32, 128}, {32, 256}, {48, 192}, {64, 256}, {128, 128}};
  if (volume(from) * volume(launches.main_grid) <= few_threads) sizes.emplace_back(is_flat ? 32 : from[0], 32);
  for (const auto& [width, threads] : sizes) {
    const auto to = fullest_block(from, launches.main_grid, width, threads);
    if (to && to != from) changes.push_back({.reshape = Reshape{from, *to}});
  }
}

bool allows(const TunableKernel& tunable, const Change& change) {
  const DeclaredLaunch& declared = tunable.row.kernel.declared;
  const auto bound = change.max_threads ? change.max_threads : declared.max_threads;
  return !change.reshape || (!change.exact_block && !declared.required_threads &&
                             bound.value_or(largest_block) >= volume(change.reshape->to));
}

}  // namespace

const Knob reshape = {.kind = KnobKind::source,
                      .print_rank = 72,
                      .search_rank = 95,
                      .parse = parse,
                      .print = print,
                      .propose = propose,
                      .allows = allows};

}  // namespace regpress::knobs
