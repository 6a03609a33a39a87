// A kernel of torch.compile is tuned in its warps and block sizes, which Inductor reads back from a lookup table.
#pragma once

#include "commands/tune/builder.hpp"

namespace regpress {

using BlockSizes = std::map<std::string, int>;

struct InductorKernel {
  std::string key;  // in the lookup table
  BlockSizes sizes;
  std::map<BlockSizes, std::string> other_irs;  // by the sizes that differ
  std::string script;                           // that the program was started with; empty if there is none
};

std::filesystem::path inductor_cache_folder();

// Empty unless the kernel's file is in the user's own Inductor cache, since that file is run. Throws if Inductor would
// read back no settings for it.
std::optional<InductorKernel> read_inductor_kernel(const TritonSource& source, const Words& program);

// The keywords of the change that are block sizes.
BlockSizes block_sizes_in(const Change& change);

// The elements of one block along each axis of the grid, before and after the change.
Reshape tiles_for(const InductorKernel& kernel, const Change& change);

// The Python statement that gives the kernel this change.
std::string lookup_table_entry(const TritonSource& source, const InductorKernel& kernel, const Change& change);

}  // namespace regpress
