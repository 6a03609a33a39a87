// A kernel of torch.compile is tuned in its warps and block sizes, which Inductor reads back from a lookup table.
#pragma once

#include "commands/tune/triton/resizing.hpp"

namespace regpress {

struct InductorKernel {
  std::string key;     // in the lookup table
  std::string script;  // that the program was started with; empty if there is none
};

std::filesystem::path inductor_cache_folder();

// Sets `inductor` and `resizing`, but only if the kernel's file is in the user's own Inductor cache, since that file is
// run. Throws if Inductor would read back no settings for it.
void read_inductor_kernel(TritonSource& source, const Words& program);

// The Python statement that gives the kernel this change.
std::string lookup_table_entry(const TritonSource& source, const InductorKernel& kernel, const Change& change);

}  // namespace regpress
