// A variant of one kernel compiles several times faster if the file's other kernels have no code.
#pragma once

#include "commands/tune/edit/editor.hpp"

namespace regpress {

// Whether the change's edits can reach no other kernel, so that those need not be compiled.
bool is_confined(const KernelSource& source, const Change& change);

// Makes every other kernel and instance in the user's files return at once. This is never part of an offered patch.
void empty_other_kernels(const KernelSource& source, Patch& patch);

}  // namespace regpress
