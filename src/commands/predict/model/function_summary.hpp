// Abstract interpretation of a function on sampled threads. A few iterations of each loop are enough to find strides,
// branch directions and trip counts.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/pressure.hpp"
#include "commands/predict/model/abstract_value.hpp"

namespace regpress {

struct BranchSummary {
  Certainty certainty = Certainty::data;
  ThreadMask taken;
};

struct AccessSummary {
  AbstractValue address;  // in the first iteration of each enclosing loop
  ThreadMask active;
  ThreadMask reaching;                    // includes the threads whose guard is false
  std::map<Index, std::int64_t> strides;  // by loop
  Index expect = no_index;                // of a bulk copy: the instruction that announced its bytes
};

struct LoopSummary {
  std::optional<double> trips;  // the average, if it follows from known values
  Index exit = no_index;        // the block whose branch tests the induction variable
  std::int64_t step = 0;        // of the induction variable; 0 if unknown
  std::uint32_t inputs = 0;     // of that test, as in AbstractValue
};

struct FunctionSummary {
  std::vector<BranchSummary> branches;      // by block
  std::map<Index, AccessSummary> accesses;  // by instruction, if a sampled thread reaches it
  std::vector<LoopSummary> loops;
  std::map<Index, double> expected_bytes;  // by the instruction that announces them, where they are known
};

FunctionSummary summary_of(const FunctionPressure& function, const KernelCode& code, const ThreadSample& sample);

}  // namespace regpress
