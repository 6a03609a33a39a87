#pragma once

#include <compare>

#include "base/bytes.hpp"
#include "base/extent.hpp"

namespace regpress {

// A second kernel, each of whose blocks does the work of several neighbouring blocks along x, or of a part of one. It
// takes the original number of those blocks as one more parameter.
struct Coarsening {
  Extent block{};  // of the launches that it replaces
  int rounds = 1;  // one after the other, so that each thread does more
  int merged = 1;  // side by side along z, so that the block grows
  int parts = 1;   // into which a block is split, so that a small grid reaches more SMs; then the others are 1

  // The last axis with several threads, so that each part has whole rows.
  [[nodiscard]] std::size_t split_axis() const { return block[1] > 1 ? 1 : 0; }
  [[nodiscard]] Extent new_block() const {
    Extent extent = {block[0], block[1], merged};
    extent.at(split_axis()) /= parts;
    return extent;
  }
  [[nodiscard]] Extent new_grid(const Extent& grid) const {
    return {divide_up<std::int64_t>(grid[0] * parts, std::int64_t{rounds} * merged), grid[1], grid[2]};
  }

  auto operator<=>(const Coarsening&) const = default;
};

}  // namespace regpress
