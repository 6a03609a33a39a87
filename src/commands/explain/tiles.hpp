// Explains a Triton kernel in Python's terms.
#pragma once

#include "analysis/kernel_analysis.hpp"
#include "source/triton_ir.hpp"

namespace regpress {

// Adds the tiles and the partitions, and names each holder after the variable that its line assigns.
void add_tiles(Explanation& explanation, const TritonIr& ir, const KernelAnalysis& analysis);

// "worker 0" or "the default partition"
std::string partition_name(const Partition& partition, bool starts_sentence = false);

// Whether maxnreg gives the kernel fewer registers than its block could have.
bool is_capped_below_its_block(const Row& row);

// "`acc`, 128×256 float32 over 4 warps: 256 registers a thread"
std::string tile_text(const Tile& tile, int warps);

}  // namespace regpress
