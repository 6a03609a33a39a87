// Finds the numbers that a captured kernel always gets, and their names in its source.
#pragma once

#include "commands/tune/builder.hpp"

namespace regpress {

struct SteadyValue {
  std::string name;     // "n", "p.width" or "gridDim.x"
  std::string literal;  // "4" or "0.5f"
  bool is_floating = false;
};

// Of parameters, of `__constant__` variables, of the members of both, and of the grid. Only those that it may use.
std::vector<SteadyValue> steady_values(const KernelSource& source, const KnownLaunches& launches);

}  // namespace regpress
