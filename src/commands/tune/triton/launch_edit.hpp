// Writes a Triton kernel's keywords into its launch, its autotuner's configurations or Inductor's lookup table.
#pragma once

#include "commands/tune/builder.hpp"

namespace regpress {

// Why the variant is not applied to the source; empty if it may be.
std::string objection_to_launch_edit(const Candidate& candidate);

// Throws with the reason, and leaves the patch as it is, if the edit cannot be written.
void add_launch_edit(Patch& patch, const TunableKernel& tunable, const Change& change);

}  // namespace regpress
