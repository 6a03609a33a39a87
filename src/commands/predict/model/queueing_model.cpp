#include "commands/predict/model/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace regpress {
namespace {

struct ArithmeticDemand {
  double cycles = 0;
  double instructions = 0;
  std::optional<Pipe> pipe;  // empty if the issue rate is the limit
};

ArithmeticDemand busiest_arithmetic(const WarpWork& warp, const LaunchContext& context) {
  const bool issues_all = context.traits().issue == IssueModel::single_port;
  ArithmeticDemand busiest{.cycles = warp.issue_cycles};
  for (std::size_t pipe = 0; pipe < pipe_ids.size(); ++pipe)
    busiest.instructions += issues_all || is_vector_alu(static_cast<Pipe>(pipe)) ? warp.instructions[pipe] : 0;
  for (const Pipe pipe : {Pipe::fp32, Pipe::multiply, Pipe::integer, Pipe::fp64, Pipe::fp16, Pipe::special,
                          Pipe::convert, Pipe::tensor, Pipe::scalar}) {
    // Conversions run in the special-function unit.
    const bool converts = pipe == Pipe::special;
    const double cycles = warp.cycles_of(pipe) + (converts ? warp.cycles_of(Pipe::convert) : 0);
    if (cycles > busiest.cycles)
      busiest = {cycles, warp.count_of(pipe) + (converts ? warp.count_of(Pipe::convert) : 0), pipe};
  }
  return busiest;
}

double fetch_cycles(const WarpWork& warp) { return warp.cycles_of(Pipe::load_store) + warp.cycles_of(Pipe::texture); }

struct Network {
  double compute_demand = 0;
  double memory_demand = 0;
  double think_time = 0;
  double unhidden_latency = 0;

  // Exact mean value analysis (Reiser and Lavenberg), interpolated for a fractional number of customers.
  [[nodiscard]] double cycles_to_serve(double customers) const {
    if (customers == 0) return 0;
    double compute_queue = 0;
    double memory_queue = 0;
    double throughput = 0;
    double previous_throughput = 0;
    for (int population = 1; population <= std::ceil(customers); ++population) {
      const double compute_response = compute_demand * (1 + compute_queue);
      const double memory_response = memory_demand * (1 + memory_queue);
      previous_throughput =
          std::exchange(throughput, population / std::max(1.0, think_time + compute_response + memory_response));
      compute_queue = throughput * compute_response;
      memory_queue = throughput * memory_response;
    }
    const double cycles = customers / std::lerp(throughput, previous_throughput, std::ceil(customers) - customers);
    const double queued_share = std::max(0.0, 1 - ((think_time + compute_demand + memory_demand) / cycles));
    return cycles + (unhidden_latency * think_time * queued_share);
  }
};

double compute_demand(const WarpWork& warp, const LaunchContext& context) {
  const double shared = warp.cycles_of(Pipe::shared);
  const double data = context.traits().l1_is_shared_memory
                          ? std::max(warp.cycles_of(Pipe::load_store) + shared, warp.cycles_of(Pipe::texture))
                          : std::max(fetch_cycles(warp), shared);
  const double arithmetic = busiest_arithmetic(warp, context).cycles;
  if (context.traits().issue != IssueModel::single_port) return std::max(arithmetic, data);

  const double power = context.fitted.pipe_power;
  double sum = 0;
  for (const double cycles :
       {warp.issue_cycles, warp.cycles_of(Pipe::multiply), warp.cycles_of(Pipe::integer), warp.cycles_of(Pipe::fp64),
        warp.cycles_of(Pipe::tensor), warp.cycles_of(Pipe::special) + warp.cycles_of(Pipe::convert), data})
    sum += std::pow(std::max(0.0, cycles), power);
  return std::max(arithmetic, std::pow(sum, 1 / power));
}

// The busy units share the bandwidth of L2 and of device memory, but none gets more than twice its share of L2.
double memory_demand(const WarpWork& warp, const LaunchContext& context, double busy_units) {
  const Rates& rates = context.rates;
  const double l2_bytes = warp.l2_bytes + (context.fitted.scatter_in_l2 * warp.scattered_l2_bytes);
  const double bytes = warp.memory_bytes() + (context.fitted.scatter_in_memory * warp.scattered_memory_bytes);
  return std::max(rates.l2_bytes > 0 ? l2_bytes / rates.l2_bytes * std::max(0.5, busy_units / rates.units) : 0,
                  bytes * busy_units / (context.bytes_per_clock() * rates.memory_efficiency));
}

}  // namespace

double busiest_cycles(const WarpWork& warp, const LaunchContext& context) {
  return std::max(compute_demand(warp, context), memory_demand(warp, context, context.rates.units));
}

double time_us_of(const WarpWork& warp, const LaunchContext& context, std::optional<int> resident_blocks) {
  const int resident = resident_blocks ? *resident_blocks : context.occupancy().blocks;
  const Rates& rates = context.rates;
  const auto blocks = static_cast<double>(volume(context.grid));
  const double blocks_per_unit = context.blocks_per_unit();
  const double warps = context.warps_per_block();
  // Warps in lockstep are one customer. A block's warps start so, and drift apart as they stall between barriers.
  const double in_lockstep =
      std::clamp(context.fitted.waits_in_step * warps * (warp.barriers + 1) / std::max(1.0, warp.waits), 1.0, warps);
  const double compute = compute_demand(warp, context) * in_lockstep;
  // Asynchronous copies run beside all else, so they only bound the time.
  const double all_memory = memory_demand(warp, context, blocks / blocks_per_unit);
  const double memory = all_memory * (1 - (warp.async_l2_bytes / std::max(1.0, warp.l2_bytes))) * in_lockstep;
  // A warp's own latency includes part of its service time, which must not be counted twice.
  const double think_time = rates.block_cycles + warp.wait_cycles + std::max(0.0, warp.chain_cycles - compute) -
                            std::min(warp.wait_cycles, memory / 2);
  const Network network{compute, memory, think_time, context.fitted.unhidden_latency};
  const auto batch_cycles = [&](double size) { return network.cycles_to_serve(size * warps / in_lockstep); };
  const double cycles = (std::floor(blocks_per_unit / resident) * batch_cycles(resident)) +
                        batch_cycles(std::fmod(blocks_per_unit, resident));
  const double serial_cycles =
      std::max({blocks_per_unit * rates.block_start_cycles, blocks_per_unit * warps * all_memory,
                warp.serialized_writes * context.warps() * rates.atomic_cycles, warp.slowest_warp_cycles});
  return rates.launch_us + (std::max(cycles, serial_cycles) / rates.clock_mhz);
}

std::vector<ThroughputLimit> throughput_limits(const WarpWork& warp, const LaunchContext& context) {
  const Rates& rates = context.rates;
  std::vector<ThroughputLimit> limits;
  // `cycles` is how long one warp occupies that part of a compute unit.
  const auto add = [&](Bottleneck kind, double per_item, double cycles, std::optional<Pipe> pipe = {}) {
    const double all_cycles = cycles * context.warps() / rates.units;
    if (cycles > 0 || kind <= Bottleneck::memory)
      limits.push_back({kind, pipe, per_item, cycles > 0 ? per_item * context.items() / all_cycles : 0,
                        all_cycles / rates.clock_mhz});
  };
  const double threads = context.threads_per_warp();
  const ArithmeticDemand arithmetic = busiest_arithmetic(warp, context);
  add(Bottleneck::alu, arithmetic.instructions, arithmetic.cycles, arithmetic.pipe);
  const bool only_fetches = context.traits().issue == IssueModel::vliw || warp.count_of(Pipe::load_store) == 0;
  add(Bottleneck::fetch,
      warp.count_of(Pipe::texture) + (warp.cycles_of(Pipe::load_store) > 0 ? warp.count_of(Pipe::load_store) : 0),
      fetch_cycles(warp), only_fetches ? Pipe::texture : Pipe::load_store);
  add(Bottleneck::memory, warp.memory_bytes() / threads, warp.memory_bytes() * rates.units / context.bytes_per_clock());
  add(Bottleneck::shared, warp.count_of(Pipe::shared), warp.cycles_of(Pipe::shared));
  add(Bottleneck::l2, warp.l2_bytes / threads, rates.l2_bytes > 0 ? warp.l2_bytes / rates.l2_bytes : 0);
  const double atomics = warp.serialized_writes * rates.atomic_cycles * rates.units;
  add(Bottleneck::contention, warp.serialized_writes / threads,
      atomics * context.warps() / rates.units > rates.clock_mhz ? atomics : 0);
  add(Bottleneck::dispatch, 1 / static_cast<double>(volume(context.block)),
      rates.block_start_cycles / context.warps_per_block());
  return limits;
}

}  // namespace regpress
