// A GPU's throughputs and latencies. docs/gpus.md defines each figure; 0 means that it has no such part.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/gpu.hpp"

namespace regpress {

struct Rates {
  double units = 0;
  double clock_mhz = 0;
  double bandwidth_gbs = 0;
  double memory_efficiency = 0;

  // Per unit and clock.
  double issue_lanes = 0;
  double fp32_lanes = 0;
  double integer_lanes = 0;
  double fp64_lanes = 0;
  double fp16_lanes = 0;
  double special_lanes = 0;
  double convert_lanes = 0;
  double tensor_flops = 0;
  double load_store_lanes = 0;
  double fetch_units = 0;
  double shared_bytes = 0;
  double l1_bytes = 0;
  double l2_bytes = 0;

  double shared_banks = 0;
  double sector_bytes = 0;
  double l1_kib = 0;
  double l2_kib = 0;
  double instruction_cache_kib = 0;

  double alu_cycles = 0;
  double fp64_cycles = 0;
  double special_cycles = 0;
  double shared_cycles = 0;
  double l1_cycles = 0;
  double l2_cycles = 0;
  double memory_cycles = 0;
  double barrier_cycles = 0;

  // Only a calibration gives these.
  double atomic_cycles = 0;       // between two atomics on one address
  double block_cycles = 0;        // from a block's end to the start of the next in its place
  double block_start_cycles = 0;  // between two starts on one unit
  double launch_us = 0;
  double bulk_copy_cycles = 0;    // the latency of TMA from L2
  double instruction_cycles = 0;  // between two instructions of a loop that exceeds their cache

  std::string gpu;  // the product's name
  bool is_calibrated = false;
};

struct RateKey {
  std::string_view name;
  double Rates::* member;
};

inline constexpr auto rate_keys = std::to_array<RateKey>({
    {"units", &Rates::units},
    {"clock_mhz", &Rates::clock_mhz},
    {"bandwidth_gbs", &Rates::bandwidth_gbs},
    {"memory_efficiency", &Rates::memory_efficiency},
    {"issue_lanes", &Rates::issue_lanes},
    {"fp32_lanes", &Rates::fp32_lanes},
    {"integer_lanes", &Rates::integer_lanes},
    {"fp64_lanes", &Rates::fp64_lanes},
    {"fp16_lanes", &Rates::fp16_lanes},
    {"special_lanes", &Rates::special_lanes},
    {"convert_lanes", &Rates::convert_lanes},
    {"tensor_flops", &Rates::tensor_flops},
    {"load_store_lanes", &Rates::load_store_lanes},
    {"fetch_units", &Rates::fetch_units},
    {"shared_bytes", &Rates::shared_bytes},
    {"l1_bytes", &Rates::l1_bytes},
    {"l2_bytes", &Rates::l2_bytes},
    {"shared_banks", &Rates::shared_banks},
    {"sector_bytes", &Rates::sector_bytes},
    {"l1_kib", &Rates::l1_kib},
    {"l2_kib", &Rates::l2_kib},
    {"instruction_cache_kib", &Rates::instruction_cache_kib},
    {"alu_cycles", &Rates::alu_cycles},
    {"fp64_cycles", &Rates::fp64_cycles},
    {"special_cycles", &Rates::special_cycles},
    {"shared_cycles", &Rates::shared_cycles},
    {"l1_cycles", &Rates::l1_cycles},
    {"l2_cycles", &Rates::l2_cycles},
    {"memory_cycles", &Rates::memory_cycles},
    {"barrier_cycles", &Rates::barrier_cycles},
    {"atomic_cycles", &Rates::atomic_cycles},
    {"block_cycles", &Rates::block_cycles},
    {"block_start_cycles", &Rates::block_start_cycles},
    {"launch_us", &Rates::launch_us},
    {"bulk_copy_cycles", &Rates::bulk_copy_cycles},
    {"instruction_cycles", &Rates::instruction_cycles},
});

// What `regpress calibrate` measured.
struct Calibration {
  std::string gpu;
  std::string architecture;
  std::vector<std::pair<std::string, double>> figures;  // by their keys
};

}  // namespace regpress
