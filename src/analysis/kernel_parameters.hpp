// The kernel's parameters with what its symbol and its source say of them.
#pragma once

#include "analysis/kernel_analysis.hpp"

namespace regpress {

enum class ParameterKind : std::uint8_t { unknown, signed_integer, unsigned_integer, floating, pointer, other };

struct KernelParameter : Parameter {
  std::string name;  // empty without the source
  ParameterKind kind = ParameterKind::unknown;

  [[nodiscard]] bool is_integer() const {
    return (kind == ParameterKind::signed_integer || kind == ParameterKind::unsigned_integer) && bytes <= 8;
  }
};

// A symbol has its aliases resolved, so there any other word is a class or an enumeration.
ParameterKind kind_of_type(std::string_view type, bool is_demangled);

std::vector<KernelParameter> kernel_parameters(const KernelAnalysis& analysis);

}  // namespace regpress
