#pragma once

#include "commands/tune/edit/kernel_source.hpp"

namespace regpress {

// Whether a test of __CUDA_ARCH__ in the user's files may give the kernel's body other code on another GPU. It is true
// unless each such #if only stands in for built-in functions, or defines macros for launch bounds and other kernels.
bool may_depend_on_architecture(const KernelSource& source);

}  // namespace regpress
