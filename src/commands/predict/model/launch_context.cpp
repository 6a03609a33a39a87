#include "commands/predict/model/launch_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "target/compute_unit.hpp"

namespace regpress {
namespace {

bool reads(const KernelCode* code, SpecialRegister index) {
  if (code == nullptr) return false;
  const auto names_it = [&](const Operand& it) {
    return it.kind == Operand::Kind::special && it.value == static_cast<int>(index);
  };
  // AMD's hardware preloads an index only if the kernel asks for it.
  const auto is_filled = [&](const auto& it) { return it.second == index; };
  return std::ranges::any_of(code->initial_indices, is_filled) ||
         std::ranges::any_of(code->functions.front().instructions,
                             [&](const Instruction& it) { return std::ranges::any_of(it.sources, names_it); });
}

// The number of dimensions, from the highest index that the kernel reads.
std::size_t axes_read(const KernelCode* code, SpecialRegister second, SpecialRegister third) {
  return reads(code, third) ? 3 : reads(code, second) ? 2 : 1;
}

// Factors the count into a shape that is as near to a square or a cube as possible.
Extent near_square(std::int64_t count, std::size_t axes) {
  Extent sizes = {count, 1, 1};
  for (std::size_t axis = axes - 1; axis > 0; --axis) {
    auto size =
        static_cast<std::int64_t>(std::pow(static_cast<double>(sizes[0]), 1.0 / static_cast<double>(axis + 1)) + 1e-9);
    while (sizes[0] % size != 0) --size;
    sizes.at(axis) = size;
    sizes[0] /= size;
  }
  return sizes;
}

void note_guess(LaunchContext& context, std::string_view what, const Extent& sizes) {
  if (sizes[0] == volume(sizes)) return;
  context.shape_is_guessed = true;
  context.assumptions.push_back(
      fmt::format("A {0} of {1}, as the kernel reads more than one index; --{0} takes any shape.", what,
                  fmt::join(sizes.begin(), sizes.end() - (sizes[2] > 1 ? 0 : 1), "x")));
}

void choose_block(LaunchContext& context, const KernelCode* code, const Launch& launch,
                  const CapturedLaunch* captured) {
  const int threads = context.occupancy().block;
  context.block_is_guessed = context.occupancy().block_origin == BlockOrigin::assumed;
  if (context.block_is_guessed)
    context.assumptions.push_back(fmt::format("Blocks of {}; --block sets the size.", threads));
  if (context.occupancy().unknown_demands.has(Resource::shared_memory))
    context.assumptions.emplace_back(
        "No dynamic shared memory, though the kernel uses some; --dynamic-shared sets it.");
  if (launch.block_shape) {
    context.block = *launch.block_shape;
  } else if (captured != nullptr && volume(captured->block) == threads) {
    context.block = captured->block;
  } else if (const LaunchInSource& source = context.row->kernel.declared.in_source; source.threads == threads) {
    context.block = shape_of(source);
  } else {
    const std::size_t axes = axes_read(code, SpecialRegister::thread_y, SpecialRegister::thread_z);
    context.block = near_square(threads, axes);
    // With room for a tile of 32 x 32 words, a row of threads is likely a whole warp. A square would invent conflicts.
    constexpr std::int64_t row = 32;
    if (axes == 2 && threads % row == 0 && context.row->kernel.shared_bytes >= row * row * bank_bytes)
      context.block = {row, threads / row, 1};
    context.block_is_guessed |= axes > 1;
    note_guess(context, "block", context.block);
  }
}

void choose_grid(LaunchContext& context, const KernelCode* code, const Workload& workload,
                 const CapturedLaunch* captured) {
  constexpr std::int64_t assumed_items = 1 << 24;
  context.grid_is_assumed = !workload.grid && captured == nullptr;
  context.grid = workload.grid.value_or(captured != nullptr ? captured->grid
                                                            : Extent{assumed_items / volume(context.block), 1, 1});
  if (context.grid_is_assumed)
    context.assumptions.push_back(
        fmt::format("{} blocks; --grid sets the number.", with_separators(volume(context.grid))));
  if (workload.grid ? workload.grid_has_shape : captured != nullptr) return;
  context.grid = near_square(context.grid[0], axes_read(code, SpecialRegister::block_y, SpecialRegister::block_z));
  note_guess(context, "grid", context.grid);
}

}  // namespace

Extent shape_of(const LaunchInSource& launch) {
  return {std::max(1, launch.threads.value_or(1) / launch.block_y / launch.block_z), launch.block_y, launch.block_z};
}

const Occupancy& LaunchContext::occupancy() const {
  if (!row->occupancy) throw Error("its occupancy is not known");
  return *row->occupancy;
}

LaunchContext launch_context_for(const Row& row, const KernelCode* code, const Launch& launch, const Workload& workload,
                                 Rates rates) {
  const ComputeUnit unit(*row.gpu, row.kernel, launch.carveout_percent);
  LaunchContext context{.row = &row,
                        .rates = std::move(rates),
                        .warp_size = unit.limits().wave_size,
                        .simds = row.gpu->limits.simds,
                        .trips = workload.trips};
  const CapturedLaunch* const captured = row.kernel.declared.captured.get();
  choose_block(context, code, launch, captured);
  choose_grid(context, code, workload, captured);
  if (captured != nullptr && captured->block == context.block && captured->grid == context.grid)
    context.captured = captured;
  if (context.captured != nullptr && code != nullptr && !code->parameters.empty()) {
    for (std::int64_t offset = code->parameters.front().offset; const char byte : captured->parameters)
      context.parameter_bytes[offset++] = byte;
  }
  return context;
}

}  // namespace regpress
