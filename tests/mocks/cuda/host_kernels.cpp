#include "host_kernels.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "status.hpp"

namespace mock {
namespace {

// A kernel's pointer to global memory. Each access is checked.
template <typename T>
class Global {
 public:
  Global(const Memory& memory, CUdeviceptr address) : memory_(&memory), address_(address) {}

  [[nodiscard]] std::span<T> subspan(std::size_t first, std::size_t count) const {
    const std::span<std::byte> bytes = memory_->from(address_ + (first * sizeof(T)));
    require(bytes.size() >= count * sizeof(T), CUDA_ERROR_ILLEGAL_ADDRESS);
    return {reinterpret_cast<T*>(bytes.data()), count};
  }

  T& operator[](std::size_t index) const { return subspan(index, 1).front(); }

 private:
  const Memory* memory_;
  CUdeviceptr address_;
};

// What a running kernel can see.
struct Grid {
  const Launch* launch;
  const Memory* memory;
  const Device* device;

  template <typename T>
  [[nodiscard]] T parameter(std::size_t ordinal) const {
    T value;
    std::memcpy(&value, &launch->parameters.at(launch->function->info.parameters.at(ordinal).offset), sizeof value);
    return value;
  }

  template <typename T>
  [[nodiscard]] Global<T> pointer(std::size_t ordinal) const {
    return {*memory, parameter<CUdeviceptr>(ordinal)};
  }

  template <typename T>
  [[nodiscard]] T variable(const std::string& name) const {
    return Global<T>(*memory, launch->function->module->variables.at(name))[0];
  }

  [[nodiscard]] int threads() const { return static_cast<int>(launch->blocks() * launch->block_threads()); }

  // The elements of a texture or a surface.
  [[nodiscard]] std::span<float> object(std::size_t ordinal) const {
    const auto found = device->objects.find(parameter<std::uint64_t>(ordinal));
    require(found != device->objects.end(), CUDA_ERROR_ILLEGAL_ADDRESS);
    const auto& [type, resource, flags] = found->second;
    const std::span<std::byte> bytes = type == CU_RESOURCE_TYPE_ARRAY
                                           ? resource.array.hArray->rows
                                           : memory->range(resource.linear.devPtr, resource.linear.sizeInBytes);
    return {reinterpret_cast<float*>(bytes.data()), bytes.size() / sizeof(float)};
  }

  // kernels.cu names the edit that it was compiled with in its symbol table.
  [[nodiscard]] bool has_edit(const std::string& name) const {
    return launch->function->module->functions.contains("edit_" + name);
  }
};

// From kernels.cu.
void affine(const Grid& grid) {
  const auto out = grid.pointer<float>(0);
  const auto in = grid.pointer<float>(1);
  const int n =
      grid.parameter<int>(2) - (grid.has_edit("stops_early") ? 1 : 0) + (grid.has_edit("runs_past_end") ? 1 : 0);
  const auto slope = grid.variable<float>("slope");
  const auto intercept = grid.variable<float>("intercept");
  for (int i = 0; i < std::min(n, grid.threads()); ++i) out[i] = std::fma(in[i], slope, intercept);
  if (grid.has_edit("wrong_element")) out[37] += 1;
  if (grid.has_edit("writes_input")) in[100] = -1;
  if (grid.has_edit("wild_write")) out[std::size_t{1} << 38U] = 1;
}

// From kernels.cu.
void mix(const Grid& grid) {
  constexpr int width = 48;
  const Global<unsigned> rows(*grid.memory, grid.pointer<CUdeviceptr>(0)[0]);
  const int iterations = grid.parameter<int>(1);
  for (std::size_t thread = 0; std::cmp_less(thread, grid.threads()); ++thread) {
    unsigned* const row = rows.subspan(thread * width, width).data();
    for (int iteration = 0; iteration < iterations; ++iteration) {
      for (int i = 0; i < width; ++i) row[i] = (row[i] * row[(i + 1) % width]) + 1;
    }
  }
  if (grid.has_edit("wrong_row")) rows[(2 * width) + 4] += 1;
}

// From scale.cu, among the files of tests/compatibility.
void scale(const Grid& grid) {
  const auto p = grid.pointer<float>(0);
  const auto factor = grid.parameter<float>(1);
  const auto offset = grid.variable<float>("offset");
  for (int i = 0; i < std::min(grid.parameter<int>(2), grid.threads()); ++i)
    p[i] = std::fma(p[i] + static_cast<float>(i), factor, offset);
}

// The next six are from styles.cu.
void add(const Grid& grid) {
  const auto out = grid.pointer<float>(0);
  const auto in = grid.pointer<float>(1);
  const auto stride = grid.parameter<std::size_t>(2);
  const auto bias = grid.variable<float>("bias");
  for (std::size_t i = 0; i < grid.launch->block_threads(); ++i) out[i] = in[i * stride] + bias;
}

void sample(const Grid& grid) {
  for (int i = 0; i < grid.threads(); ++i) grid.pointer<float>(0)[i] = grid.object(1)[i] + grid.object(2)[i];
}

void paint(const Grid& grid) {
  for (float& element : grid.object(0)) element += 1;
}

// These two read the GPU's clock and the number of an SM, which differ between launches and between processes.
void unsteady(const Grid& grid) {
  grid.pointer<float>(0)[0] =
      static_cast<float>(grid.launch->correlation_id) + (static_cast<float>(::getpid() % 1024) / 1024);
}

void outsider(const Grid& grid) { grid.pointer<float>(0)[::getpid() % 1024] = 1; }

bool meet(const Grid& grid) {
  grid.pointer<int>(0)[0] = 1;
  return grid.pointer<int>(1)[0] != 0;
}

// Raises the maxima, which are kept as bit patterns. Returns the number of elements that differ.
template <typename Float, typename Bits>
std::uint64_t compare_as(const Grid& grid, Bits& max_difference, Bits& max_magnitude, Bits& largest) {
  constexpr Bits magnitude_mask = ~Bits{0} >> 1U;
  const std::size_t count = grid.parameter<std::uint64_t>(2) * 8 / sizeof(Bits);
  const Bits* const left = grid.pointer<Bits>(0).subspan(0, count).data();
  const Bits* const right = grid.pointer<Bits>(1).subspan(0, count).data();
  std::uint64_t different = 0;
  constexpr std::size_t line = 256 / sizeof(Bits);
  for (std::size_t at = 0; at < count; ++at) {
    if (left[at] != 0) largest = std::max<Bits>(largest, left[at] & magnitude_mask);
    if (left[at] == right[at]) continue;
    for (std::size_t near = at / line * line; near < std::min(count, (at / line * line) + line); ++near)
      max_magnitude = std::max<Bits>(max_magnitude, left[near] & magnitude_mask);
    const Float difference = std::bit_cast<Float>(left[at]) - std::bit_cast<Float>(right[at]);
    max_difference = std::max<Bits>(max_difference, std::bit_cast<Bits>(difference) & magnitude_mask);
    ++different;
  }
  return different;
}

// From runtime/comparer.cpp.
void compare(const Grid& grid) {
  const auto wide = grid.pointer<std::uint64_t>(3);
  const auto narrow = grid.pointer<std::uint32_t>(3);
  std::uint64_t largest_double = 0;
  compare_as<double>(grid, wide[1], wide[2], largest_double);
  wide[0] += compare_as<float>(grid, narrow[6], narrow[7], narrow[8]);
}

}  // namespace

bool run_on_host(const Launch& launch, const Device& device) {
  static const std::map<std::string, void (*)(const Grid&)> kernels = {
      {"affine", affine}, {"mix", mix},     {"scale", scale},       {"compare", compare},  {"add", add},
      {"sample", sample}, {"paint", paint}, {"unsteady", unsteady}, {"outsider", outsider}};
  const Grid grid{&launch, &device.memory, &device};
  // Kernels whose names differ only after an underscore do the same.
  const std::string name = launch.function->symbol.substr(0, launch.function->symbol.find('_'));
  if (name == "meet" || name == "ncclDevKernel" || name == "DelayKernel") return meet(grid);
  require(kernels.contains(name), CUDA_ERROR_NOT_SUPPORTED);
  kernels.at(name)(grid);
  return true;
}

}  // namespace mock
