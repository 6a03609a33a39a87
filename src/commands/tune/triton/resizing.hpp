// The other block sizes that a Triton kernel can be compiled with, and the grid that follows from them.
#pragma once

#include "base/json.hpp"
#include "commands/tune/builder.hpp"

namespace regpress {

using BlockSizes = std::map<std::string, int>;

struct Resizing {
  BlockSizes sizes;
  std::map<std::string, int> axes;              // of the grid, for the sizes that divide one
  std::map<BlockSizes, std::string> other_irs;  // by the sizes that differ

  // True for a kernel of Inductor, or with --assume sizes. Other sizes of the rest can only be compiled.
  [[nodiscard]] bool knows_grid() const { return !sizes.empty(); }
};

// From the answer of Triton's worker.
Resizing resizing_in(const JsonValue& answer);

// The keywords of the change that are block sizes.
BlockSizes block_sizes_in(const Change& change);

// The elements of one block along each axis of the grid, before and after the change.
Reshape tiles_for(const Resizing& resizing, const Change& change);

}  // namespace regpress
