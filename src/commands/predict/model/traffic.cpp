#include "commands/predict/model/profile_passes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "commands/predict/model/access_pattern.hpp"
#include "target/rates.hpp"

namespace regpress {
namespace {

// Memory is read in bursts, which on NVIDIA's GPUs are two sectors.
constexpr std::int64_t burst_bytes = 64;

// Uniformly generated references: accesses to one array with the same strides, which can reuse each other's data.
struct ReferenceGroup {
  std::uint32_t provenance = 0;
  bool writes = false;
  bool is_data_dependent = false;
  std::int64_t bytes = 0;
  std::vector<Axis> in_block;
  std::vector<Axis> across_blocks;
  double requests = 1;  // by one block, for each access
  double repeats = 1;   // how often loops revisit the same addresses

  auto operator<=>(const ReferenceGroup&) const = default;
};

double sum_of(const std::vector<double>& terms) { return std::reduce(terms.begin(), terms.end()); }

std::vector<std::int64_t> offsets_at(const AccessSummary& summary, const std::vector<std::size_t>& threads) {
  std::vector<std::int64_t> offsets;
  for (const std::size_t thread : threads)
    offsets.push_back(static_cast<std::int32_t>(summary.address.words[thread] - summary.address.words[0]));
  return offsets;
}

// A warp's lanes form one axis, or two if they cover several rows.
void add_lane_axes(std::vector<Axis>& axes, const WarpAccess& access) {
  const std::int64_t gap = access.lane_stride();
  const std::int64_t lowest = std::ranges::min(access.addresses);
  const auto distinct = static_cast<double>(access.min_segments(access.bytes));
  WarpAccess first_run = access;
  std::erase_if(first_run.addresses, [&](std::int64_t it) { return gap > 0 && it - lowest >= gap; });
  const auto in_run = static_cast<double>(first_run.min_segments(access.bytes));
  axes.insert(axes.end(), {{access.bytes, in_run}, {gap, distinct / in_run}});
}

class TrafficEstimator {
 public:
  TrafficEstimator(const FunctionProfile& function, const ThreadSample& sample)
      : function_(&function),
        context_(&sample.context()),
        sample_(&sample),
        rates_(&context_->rates),
        l1_bytes_(static_cast<double>(l1_bytes_left(*rates_, *context_->row))) {}

  std::map<Index, Traffic> run() {
    for (Index at = 0; at < function_->instructions().size(); ++at) {
      const Instruction& instruction = function_->instructions()[at];
      if (!instruction.accesses_memory() || instruction.space == AddressSpace::constant) continue;
      const auto found = function_->summary.accesses.find(at);
      if (instruction.space == AddressSpace::local) {
        traffic_[at] =
            local_memory_traffic(instruction.access_bytes, instruction.operation != Operation::load, *context_);
      } else if (instruction.async_role == AsyncRole::bulk_copy) {
        traffic_[at] = found == function_->summary.accesses.end() ? Traffic{} : bulk_traffic(found->second);
      } else if (found != function_->summary.accesses.end()) {
        add(at, found->second);
      } else {
        AccessSummary coalesced{.address = sample_->unknown_value(), .active = ~ThreadMask()};
        for (std::uint32_t& it : coalesced.address.words) it *= static_cast<std::uint32_t>(instruction.access_bytes);
        add(at, coalesced);
      }
    }
    for (auto& [group, members] : groups_) distribute_traffic(group, members);
    return std::move(traffic_);
  }

 private:
  using Members = std::vector<std::pair<std::int64_t, Index>>;  // each access's first address and its instruction

  // One thread copies for its whole block, and blocks with the same coordinates share a tile through L2.
  [[nodiscard]] Traffic bulk_traffic(const AccessSummary& copy) const {
    const FunctionSummary& summary = function_->summary;
    const double warps = context_->warps_per_block() * sample_->share_of_warps(copy.reaching);
    if (!summary.expected_bytes.contains(copy.expect) || warps == 0) return {};
    const auto copies =
        std::ranges::count_if(summary.accesses, [&](const auto& it) { return it.second.expect == copy.expect; });
    const double bytes = summary.expected_bytes.at(copy.expect) / static_cast<double>(copies) / warps;
    double fresh = 1;
    for (std::size_t axis = 0; axis < context_->grid.size(); ++axis) {
      const auto blocks = static_cast<double>(context_->grid.at(axis));
      fresh *= axis_through(offsets_at(copy, sample_->along(axis)), blocks).count / blocks;
    }
    return {.l1_bytes = bytes,
            .l2_bytes = bytes,
            .memory_bytes = fresh * bytes,
            .l1_miss_chance = 1,
            .l2_miss_chance = fresh};
  }

  void add(Index at, const AccessSummary& summary) {
    const Instruction& instruction = function_->instructions()[at];
    const WarpAccess access = warp_access_of(instruction, summary, *sample_);
    Traffic& traffic = traffic_[at];
    traffic.threads = static_cast<double>(access.addresses.size());
    if (instruction.space == AddressSpace::shared) {
      const bool serializes =
          instruction.operation == Operation::atomic && summary.address.stride_certainty == Certainty::exact;
      traffic.passes = access.bank_passes(std::max(1, static_cast<int>(rates_->shared_banks))) *
                       (serializes ? traffic.threads / access.min_segments(access.bytes) : 1);
      return;
    }
    const double lines = access.segments(line_bytes);
    traffic.l1_bytes = access.segments(std::llround(rates_->sector_bytes)) * rates_->sector_bytes;
    traffic.scatter = scatter_of(traffic.l1_bytes, lines);
    // NVIDIA's L1 has banks as its shared memory does, and looks up several lines at once.
    traffic.passes = context_->traits().l1_is_shared_memory
                         ? std::max<double>(context_->fitted.passes_per_line * lines,
                                            access.bank_passes(static_cast<int>(rates_->shared_banks)))
                         : lines;
    ReferenceGroup group{.provenance = summary.address.provenance,
                         .writes = instruction.operation != Operation::load,
                         .is_data_dependent = summary.address.certainty == Certainty::data,
                         .bytes = access.bytes};
    add_lane_axes(group.in_block, access);
    add_other_axes(group, at, summary);
    const auto first_lane = static_cast<std::int32_t>(summary.address.words[0]);
    groups_[group].emplace_back(first_lane, at);
  }

  void add_other_axes(ReferenceGroup& group, Index at, const AccessSummary& summary) const {
    std::vector<std::size_t> warps;
    for (std::size_t thread = sample_->lanes(); thread < sample_->block_threads(); ++thread) {
      if (summary.active[thread]) warps.push_back(thread);
    }
    group.requests = std::max(1.0, context_->warps_per_block() * sample_->share_of_warps(summary.active));
    group.in_block.push_back(axis_through(offsets_at(summary, warps), group.requests));
    for (Index loop = function_->graph().loop_at(at); loop != no_index;
         loop = function_->graph().loops()[loop].parent) {
      const double trips = std::max(1.0, function_->loops[loop].trips);
      const auto stride = summary.strides.find(loop);
      // Without a known stride, each iteration is assumed to touch new memory.
      const bool is_known =
          stride != summary.strides.end() && (stride->second != 0 || summary.address.certainty != Certainty::data);
      group.requests *= trips;
      if (is_known && stride->second == 0) group.repeats *= trips;
      group.in_block.push_back({is_known ? std::abs(stride->second) : (std::int64_t{1} << 40) + loop, trips});
    }
    for (std::size_t axis = 0; axis < context_->grid.size(); ++axis)
      group.across_blocks.push_back(
          axis_through(offsets_at(summary, sample_->along(axis)), static_cast<double>(context_->grid.at(axis))));
  }

  void distribute_traffic(const ReferenceGroup& group, Members& members) {
    std::ranges::sort(members);
    std::vector<std::int64_t> starts;
    for (const auto& [start, at] : members) starts.push_back(start);
    std::vector<Axis> all = group.in_block;
    all.insert(all.end(), group.across_blocks.begin(), group.across_blocks.end());
    const std::int64_t sector = std::llround(rates_->sector_bytes);
    const std::vector<double> block_footprints = footprints(group.in_block, starts, group.bytes, sector);
    const std::vector<double> grid_footprints =
        footprints(all, starts, group.bytes, group.writes ? sector : std::max(sector, burst_bytes));
    const double block_bytes = sum_of(block_footprints);
    const double grid_bytes = sum_of(grid_footprints);
    const auto blocks = static_cast<double>(volume(context_->grid));
    const auto distinct_segments = [&](std::int64_t size) {
      return sum_of(footprints(all, starts, group.bytes, size)) / static_cast<double>(size);
    };
    const double words = group.writes ? distinct_segments(group.bytes) : 1;
    const double lines = group.writes ? distinct_segments(line_bytes) : 1;
    // A loop's reuse hits the cache only if the working set of all resident blocks fits in it.
    const double resident = context_->resident_blocks();
    const double l1_fills = grid_bytes <= l1_bytes_ ? std::min(1.0, rates_->units * grid_bytes / (blocks * block_bytes))
                            : block_bytes * resident <= l1_bytes_ ? 1
                                                                  : group.repeats;
    const double l2_fills =
        std::min(grid_bytes, block_bytes * resident * rates_->units) <= 1024 * rates_->l2_kib ? 1 : group.repeats;
    for (std::size_t member = 0; member < members.size(); ++member) {
      Traffic& traffic = traffic_[members[member].second];
      const bool skips_l1 = group.writes || l1_bytes_ == 0;
      traffic.l2_bytes = skips_l1 ? traffic.l1_bytes
                                  : std::min(traffic.l1_bytes, l1_fills * block_footprints[member] / group.requests);
      traffic.memory_bytes =
          rates_->l2_kib == 0
              ? traffic.l2_bytes
              : std::min(2 * traffic.l2_bytes, l2_fills * grid_footprints[member] / group.requests / blocks);
      traffic.l1_miss_chance = traffic.l2_bytes / traffic.l1_bytes;
      traffic.l2_miss_chance = std::min(traffic.l1_miss_chance, traffic.memory_bytes / traffic.l1_bytes);
      const bool is_atomic = function_->instructions()[members[member].second].operation == Operation::atomic;
      if (group.writes && !group.is_data_dependent)
        traffic.serialized_writes =
            is_atomic ? traffic.threads / words : traffic.l1_bytes / rates_->sector_bytes / lines;
    }
  }

  const FunctionProfile* function_;
  const LaunchContext* context_;
  const ThreadSample* sample_;
  const Rates* rates_;
  double l1_bytes_;
  std::map<ReferenceGroup, Members> groups_;
  std::map<Index, Traffic> traffic_;
};

}  // namespace

double scatter_of(double bytes, double lines) {
  return lines > 1 ? std::max(0.0, 1 - (bytes / lines / line_bytes)) : 0;
}

Traffic local_memory_traffic(double bytes, bool is_store, const LaunchContext& context, double added_frame_bytes) {
  const double frame_bytes = static_cast<double>(context.row->kernel.stack_bytes.value_or(0)) + added_frame_bytes;
  const double moved = std::max(4.0, bytes) * context.warp_size;
  const double on_unit = frame_bytes * context.occupancy().waves * context.warp_size;
  // Only part of a stack frame is in use at a time, so the miss rate rises gradually.
  const auto miss_rate = [](double needed, double capacity) {
    return needed > capacity ? std::pow(1 - (capacity / needed), 2) : 0;
  };
  // L1 is write-through, so a store goes to L2 and the next load fetches it from there.
  const double past_l1 =
      is_store ? 2 : miss_rate(on_unit, static_cast<double>(l1_bytes_left(context.rates, *context.row)));
  const double past_l2 = std::min(1.0, past_l1) * miss_rate(on_unit * context.rates.units, 1024 * context.rates.l2_kib);
  return {.threads = static_cast<double>(context.warp_size),
          .passes = moved / line_bytes,
          .l1_bytes = moved,
          .l2_bytes = past_l1 * moved,
          .memory_bytes = past_l2 * moved,
          .l1_miss_chance = std::min(1.0, past_l1),
          .l2_miss_chance = past_l2};
}

std::map<Index, Traffic> traffic_of(const FunctionProfile& function, const ThreadSample& sample) {
  std::map<Index, Traffic> traffic = TrafficEstimator(function, sample).run();
  // A guard may switch off whole warps of a block.
  for (const auto& [at, summary] : function.summary.accesses) {
    if (sample.share_of_warps(summary.reaching) > 0 && function.instructions()[at].async_role != AsyncRole::bulk_copy)
      traffic[at].scale(sample.share_of_warps(summary.active) / sample.share_of_warps(summary.reaching));
  }
  return traffic;
}

}  // namespace regpress
