// A capture is a folder with capture.json, code/ and memory/. This file describes capture.json; see docs/formats.md.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/counts.hpp"

namespace regpress::capture {

inline constexpr int format_version = 2;
inline constexpr std::string_view manifest_name = "capture.json";

// The replay worker exits with this status if address randomisation has put one of its own mappings where the launch's
// memory belongs. A fresh worker will probably succeed.
inline constexpr int addresses_taken_status = 75;

// Kernels with too little of the GPU time are recorded only while their memory adds up to less than this.
inline constexpr std::uint64_t cold_allowance_bytes = 64 << 20;
inline constexpr const char* cold_obstacle = "it has too little of the GPU time; --kernel records it";

inline std::string other_gpu_obstacle(const std::string& gpu) {
  return "it ran on " + gpu + ", and a capture holds one kind of GPU; CUDA_VISIBLE_DEVICES picks it";
}

// Recording leaves the GPU cold, which slows a short kernel.
constexpr bool is_typical(double recorded_us, double median_us) {
  constexpr double slack_us = 30;
  return recorded_us < (2 * median_us) + slack_us && 2 * recorded_us > median_us;
}

using CapturedExtent = std::array<std::uint32_t, 3>;

constexpr std::uint64_t volume(const CapturedExtent& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

constexpr bool is_possible_block(const CapturedExtent& block) {
  constexpr std::uint32_t max_threads = 1024;
  return std::ranges::max(block) <= max_threads && volume(block) > 0 && volume(block) <= max_threads;
}

constexpr bool is_possible_grid(const CapturedExtent& grid) {
  constexpr std::uint64_t max_blocks = std::uint64_t{1} << 48U;
  return grid[0] <= INT32_MAX && grid[1] <= UINT16_MAX && grid[2] <= UINT16_MAX && volume(grid) - 1 < max_blocks;
}

// A module's variable, which is found by name; a CUDA array, which is made anew; or else an allocation or a part of
// one, which is restored at its address.
struct Region {
  std::string name;
  std::uint64_t address = 0;  // of an array, its handle
  std::uint64_t bytes = 0;
  std::vector<std::string> chunks;
  bool is_host = false;     // pinned or registered host memory
  bool is_partial = false;  // the part of a pool that the launch can probably reach
  std::string array;        // its CUDA_ARRAY3D_DESCRIPTOR
  std::string module;       // the cubin that has the variable
  // What the program's own launch left there. It is dropped once a replay has been compared with it.
  std::vector<std::string> result;

  [[nodiscard]] bool is_allocation() const { return name.empty() && array.empty(); }
};

// A texture or surface object, with the driver's own descriptors.
struct Texture {
  std::uint64_t handle = 0;
  std::string resource;
  std::string sampling;  // empty for a surface
  std::string view;
};

// How the replay of a launch compared with the program's own. Older captures were not checked.
enum class Reproduction : std::uint8_t { unchecked, exact, near, varies };

inline constexpr std::array<std::string_view, 4> reproduction_ids = {"unchecked", "exact", "near", "varies"};

// All launches of a kernel with one configuration, and the state before one of them.
struct Shape {
  CapturedExtent grid{};
  CapturedExtent block{};
  CapturedExtent cluster{};  // zeros without clusters
  std::uint32_t dynamic_shared_bytes = 0;
  bool is_cooperative = false;

  std::uint64_t launches = 0;
  std::uint64_t skipped_launches = 0;             // outside the selected phase, and in none of the other figures
  std::uint64_t untimed_launches = 0;             // each is in the total with the mean of the timed ones before it
  std::optional<std::uint64_t> aliased_launches;  // with two pointer parameters into one allocation
  std::string varying_parameters;  // 1 for each byte in which two launches differ; empty if that is not known
  std::optional<double> total_us;
  std::optional<double> median_us;

  std::uint64_t recorded_launch = 0;  // counted from 1; 0 if no launch was recorded
  std::optional<double> recorded_us;
  std::string parameters;  // as they lie in the constant bank
  std::vector<Region> regions;
  std::vector<Texture> textures;
  Reproduction reproduction = Reproduction::unchecked;
  std::string obstacle;  // why no launch was recorded

  // `capture --count` adds these.
  std::optional<double> replay_us;  // from a cold cache
  std::vector<SiteCount> counts;

  [[nodiscard]] auto configuration() const {
    return std::tuple(grid, block, dynamic_shared_bytes, cluster, is_cooperative);
  }
  // Notes where these parameters of two launches differ.
  void add_variation(std::string_view one, std::string_view other);
  void drop_recording(std::string reason);
};

struct CapturedKernel {
  std::string symbol;
  std::string cubin;  // this and `ptx` name files of code/
  std::string ptx;
  int carveout = -1;
  std::string obstacle;  // why the kernel has no cubin
  std::vector<Shape> shapes;
  std::string library;      // the vendor's library that launched it, if one did
  std::string cupy_source;  // a file of code/

  [[nodiscard]] double total_us() const;
  [[nodiscard]] std::uint64_t launches() const;
  [[nodiscard]] std::uint64_t untimed_launches() const;
};

// One node of a graph: a launch if it has a kernel, else a copy if it has a source, else a fill.
struct GraphStep {
  std::optional<std::uint64_t> kernel;  // this and `shape` are indices
  std::uint64_t shape = 0;
  std::string parameters;
  bool is_wanted = false;  // its launch is to be recorded
  std::uint64_t target = 0;
  std::uint64_t source = 0;
  std::uint64_t bytes = 0;
  std::uint32_t value = 0;
  std::uint32_t value_bytes = 0;
};

// The memory between a graph's nodes cannot be watched. So a whole launch of the graph is saved, and the replay worker
// runs its steps in order to record the launches among them.
struct GraphLaunch {
  std::vector<GraphStep> steps;
  std::vector<Region> regions;
  std::vector<Texture> textures;
};

struct Manifest {
  std::vector<std::string> command;
  std::string gpu;
  std::string architecture;
  std::vector<CapturedKernel> kernels;
  std::optional<bool> is_complete;           // false if the program was stopped, so its later launches are unknown
  std::vector<std::string> loaded_binaries;  // searched for PTX, and cleared once the capture is finished
  std::vector<std::string> errors;           // of the capture library
  std::vector<GraphLaunch> graphs;           // cleared once the capture is finished
  bool was_stopped = false;                  // by --stop-when-done
  bool is_timed_only = false;                // no launch was meant to be recorded

  [[nodiscard]] double total_us() const;
  // Empty if nothing was timed.
  [[nodiscard]] std::optional<double> share_of(const CapturedKernel& kernel) const;
  // The names of all chunks that it refers to.
  [[nodiscard]] std::set<std::string> chunks() const;
};

std::uint64_t bytes_in(const std::vector<Region>& regions);

bool is_capture(const std::filesystem::path& folder);
// Throws for a file that is damaged, from a later release, or that points outside its folder.
Manifest parse_manifest(std::string_view text);
Manifest read_manifest(const std::filesystem::path& file);
void write_manifest(const std::filesystem::path& file, const Manifest& manifest);

}  // namespace regpress::capture
