// A cubin's call graph, and whether a kernel's stack is bounded. CUDA 13 records 0 bytes for a recursive kernel, so the
// code itself must be searched for cycles.
#pragma once

#include <set>

#include "target/nvidia/cubin.hpp"

namespace regpress::nvidia {

// printf, assert and the heap, which need no link and run in the driver's own frames.
bool is_driver_function(std::string_view name);

class CallGraph {
 public:
  explicit CallGraph(const Cubin& cubin);

  // The kernel, and those of its direct and indirect callees that have sections of their own.
  [[nodiscard]] std::vector<const CubinFunction*> reachable_from(const CubinFunction& kernel) const;
  [[nodiscard]] std::optional<bool> stack_is_bounded(const CubinFunction& kernel) const;

  using Graph = std::multimap<std::uint32_t, std::uint32_t>;

 private:
  [[nodiscard]] std::optional<bool> code_is_bounded(const CubinFunction& function) const;
  [[nodiscard]] bool calls_unlinked_code(const CubinFunction& function) const;

  const Cubin* cubin_;
  Graph callees_;  // by symbol index
  std::set<std::uint32_t> indirect_callers_;
};

}  // namespace regpress::nvidia
