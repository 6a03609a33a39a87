// Coarsening. The kernel's body becomes a device function that takes the built-in indices as parameters. The kernel
// passes it its own, and a second kernel those of the threads that it stands for.
#pragma once

#include "commands/tune/edit/editor.hpp"

namespace regpress {

void edit_coarsenings(Editor& editor, KernelEdits edits);

// The name of the second kernel, without its scopes.
std::string coarse_name(const KernelSource& source);

// Hides the built-in variables that coarsening replaces. Whatever still reads them then is out of the edit's reach.
Patch coarsening_probe(const KernelSource& source);

}  // namespace regpress
