#pragma once

#include <algorithm>
#include <compare>
#include <optional>

#include "base/extent.hpp"

namespace regpress {

// Launches the threads of a grid in blocks of another shape, so that each keeps its global index on every axis.
struct Reshape {
  Extent from{};
  Extent to{};

  // The most blocks along an axis, before or after, with which no index of a thread overflows and the grid is legal.
  [[nodiscard]] std::int64_t most_blocks(std::size_t axis) const {
    constexpr std::int64_t most_beyond_x = 65535;
    return axis == 0 ? INT32_MAX / from[0] : std::min(most_beyond_x, most_beyond_x * to.at(axis) / from.at(axis));
  }

  // Empty if the new blocks do not cover the same threads.
  [[nodiscard]] std::optional<Extent> grid_for(Extent grid) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t threads = grid.at(axis) * from.at(axis);
      if (threads % to.at(axis) != 0 || grid.at(axis) > most_blocks(axis)) return std::nullopt;
      grid.at(axis) = threads / to.at(axis);
    }
    return grid;
  }

  auto operator<=>(const Reshape&) const = default;
};

}  // namespace regpress
