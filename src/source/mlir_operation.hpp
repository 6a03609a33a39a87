// One line of Triton's IR, as MLIR prints it.
#pragma once

#include "base/text.hpp"
#include "source/tile_layout.hpp"

namespace regpress {

struct NamedLocation {
  std::string_view name;
  SourceLocation location;
};

struct IrOperation {
  std::vector<std::string> results;
  std::string_view name;
  std::string_view text;  // after the results, and without the location
  NamedLocation origin;

  [[nodiscard]] std::string_view mnemonic() const { return after(name, ".").value_or(name); }
  // The types of the results come last, after an arrow or "to" if they differ from the operands'.
  [[nodiscard]] std::vector<std::string_view> result_types() const;
};

IrOperation operation_in(std::string_view line, const MlirAliases& aliases);

// The SSA names in the text, such as "%acc_3" and "%acc#1".
std::vector<std::string_view> values_in(std::string_view text);

}  // namespace regpress
