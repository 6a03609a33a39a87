// The result of `regpress predict`, and the inputs that describe a run.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/explanation.hpp"

namespace regpress {

// The values before `latency` name a part of the GPU, and each has a ThroughputLimit.
enum class Bottleneck : std::uint8_t { alu, fetch, memory, shared, l2, contention, dispatch, latency, too_little_work };

inline constexpr std::array<std::string_view, 9> bottleneck_ids = {
    "alu", "fetch", "memory", "shared", "l2", "contention", "dispatch", "latency", "too_little_work"};

// What the next occupancy step would do to the kernel's speed.
enum class OccupancyEffect : std::uint8_t { gain, no_gain, loss, unsure };

inline constexpr std::array<std::string_view, 4> occupancy_effect_ids = {"gain", "no_gain", "loss", "unsure"};

// The time that one part of the GPU needs at its peak rate: items × per_item ÷ (per_clock × clock).
struct ThroughputLimit {
  Bottleneck kind = Bottleneck::alu;
  std::optional<Pipe> pipe;  // whose instructions an ALU or fetch limit counts; empty for the issue rate
  double per_item = 0;
  double per_clock = 0;  // of the whole GPU
  double microseconds = 0;
};

// What one thread does in a whole kernel, or in one iteration of a loop.
struct ThreadWork {
  std::array<double, pipe_ids.size()> instructions{};
  double requested_bytes = 0;  // of global memory
  double l2_bytes = 0;
  double read_bytes = 0;  // from device memory
  double written_bytes = 0;
  double spill_bytes = 0;
  double barriers = 0;
  double chain_cycles = 0;  // issue and arithmetic latency of a warp that runs alone
  double wait_cycles = 0;   // stalled on memory
  double busy_cycles = 0;   // of the compute unit's busiest part
  std::optional<double> loads_in_flight;
};

enum class TripOrigin : std::uint8_t { constant, given, counted, assumed };

inline constexpr std::array<std::string_view, 4> trip_origin_ids = {"constant", "given", "counted", "assumed"};

struct LoopCost {
  SourceLocation location;
  int depth = 1;
  double trips = 0;
  TripOrigin origin = TripOrigin::assumed;
  int unroll_factor = 1;
  std::int64_t code_bytes = 0;
  ThreadWork per_iteration;              // including inner loops
  double share = 0;                      // of the bottleneck
  std::uint32_t unknown_parameters = 0;  // a bit for each one on which its trip count depends
};

struct LineCost {
  SourceLocation location;
  std::string text;
  double chain_cycles = 0;  // as in ThreadWork, over a warp's whole run
  double wait_cycles = 0;
  double busy_cycles = 0;
  double share = 0;
};

struct TimeAtOccupancy {
  double percent = 0;
  int warps = 0;
  double time_us = 0;
  bool is_current = false;
};

// The warps that one compute unit holds, and how many it needs to hide each kind of latency.
struct LatencyHiding {
  int resident_warps = 0;
  double warps_for_dependencies = 0;
  double warps_for_memory = 0;
  double first_wait_us = 0;  // the first load's latency, which no number of warps hides
};

// How well the grid fills the GPU. A batch is as many blocks as are resident at once.
struct GridUtilization {
  std::int64_t blocks = 0;
  std::int64_t items = 0;
  bool is_assumed = false;
  int units = 0;
  int idle_units = 0;
  double items_per_lane = 0;
  std::int64_t batches = 0;
  double last_batch_percent = 0;
};

struct NextStepPrediction {
  double percent = 0;
  double time_us = 0;
  double time_without_cost_us = 0;  // if the lower register count left the code unchanged
  int spilled_registers = 0;
};

// An uncoalesced global access, or a bank conflict in shared memory.
struct InefficientAccess {
  SourceLocation location;
  bool is_shared = false;
  bool is_load = false;
  double transactions = 0;  // sectors or bank passes for one warp
  double ideal_transactions = 0;
  std::int64_t lane_stride = 0;  // in bytes; 0 if unknown
  std::int64_t row_padding = 0;  // the bytes to add to each row to end a bank conflict; 0 if none helps
  double speedup = 1;            // from fixing this access
};

// The speed-up from removing each cost; empty if the kernel does not have that cost.
struct Payoffs {
  std::optional<double> without_spills;
  std::optional<double> without_arrays;
  std::optional<double> without_doubles;
  std::optional<double> without_bank_conflicts;
  std::optional<double> at_next_step;  // with unchanged code
};

struct Prediction {
  std::string gpu;  // the product whose figures were used
  double clock_mhz = 0;
  bool is_calibrated = false;
  bool is_validated = false;
  bool is_counted = false;

  double time_us = 0;
  std::optional<Range<double>> time_range_us;  // an 80% interval; empty for plain numbers
  std::vector<std::string> wanted_arguments;   // those on which the costliest loop of unknown length depends
  std::optional<Range<double>> paths_us;       // the cheapest and the costliest path, if a branch is unresolved
  std::optional<double> measured_us;           // the capture's replay time
  std::vector<ThroughputLimit> limits;
  Bottleneck bottleneck = Bottleneck::alu;
  std::optional<double> alu_fetch_ratio;
  double free_instructions_per_dword = 0;
  OccupancyEffect more_occupancy = OccupancyEffect::unsure;
  std::optional<NextStepPrediction> next_step;
  std::string verdict;

  LatencyHiding latency;
  GridUtilization launch;
  std::vector<TimeAtOccupancy> by_occupancy;

  // The rest needs machine code, so a PlainKernel leaves it empty.
  std::optional<ThreadWork> thread;
  std::optional<double> operations_per_bundle;  // VLIW only
  std::vector<LoopCost> loops;
  std::vector<LineCost> lines;  // the costliest first
  std::vector<InefficientAccess> inefficient_accesses;
  Payoffs payoffs;
  std::int64_t instruction_cache_bytes = 0;
  std::optional<SourceLocation> indexed_register_access;  // VLIW only
  std::vector<Finding> findings;
  std::vector<std::string> assumptions;
};

struct PredictedRow {
  Row row;
  std::optional<Prediction> prediction;  // empty where the code cannot be decoded or launched
};

struct PredictReport {
  std::vector<PredictedRow> rows;
  std::int64_t kernels = 0;  // before --top
  std::vector<std::shared_ptr<const Build>> builds;
  Diagnostics diagnostics;
};

// A trip count from --trips. With neither line nor address, it applies to every loop whose count is unknown.
struct TripCount {
  std::optional<int> line;
  std::optional<std::uint32_t> address;  // of the loop's back edge
  double trips = 0;
};

struct Workload {
  std::optional<Extent> grid;
  bool grid_has_shape = false;  // as 4096x1 has, and 4096 has not
  std::vector<TripCount> trips;
  std::map<std::string, std::string> arguments;  // by the parameter's name or position
};

inline constexpr double default_loads_in_flight = 4;

// A kernel described by the counts of one work-item, with no code.
struct PlainKernel {
  std::int64_t items = 0;
  double alu = 0;
  double fetches = 0;
  double bytes_in = 0;
  double bytes_out = 0;
  std::optional<double> loads_in_flight;
  double independent_instructions = 1;
};

}  // namespace regpress
