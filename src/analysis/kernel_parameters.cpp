#include "analysis/kernel_parameters.hpp"

#include <algorithm>

#include "analysis/variables.hpp"
#include "base/text.hpp"
#include "model/kernel_name.hpp"
#include "source/lexer.hpp"

namespace regpress {
namespace {

const SourceFunction* definition_of_kernel(const KernelAnalysis& analysis) {
  const std::string name = without_scopes(family_name(analysis.row.kernel.name->demangled));
  for (const Instruction& instruction : analysis.instructions()) {
    const std::vector<LocationId> frames = analysis.source_frames(instruction);
    const SourceFunction* const function = frames.empty() ? nullptr : function_at(analysis, frames.back());
    if (function != nullptr && function->name == name) return function;
  }
  return nullptr;
}

}  // namespace

ParameterKind kind_of_type(std::string_view type, bool is_demangled) {
  if (contains(type, "*") && !contains(type, "<")) return ParameterKind::pointer;
  ParameterKind kind = ParameterKind::signed_integer;
  for (const std::string_view word : lex(type).words) {
    if (is_among(word, "float double")) {
      kind = ParameterKind::floating;
    } else if (is_among(word, "unsigned bool uint size_t uint8_t uint16_t uint32_t uint64_t")) {
      kind = ParameterKind::unsigned_integer;
    } else if (!is_among(word, "const signed char short int long std : int8_t int16_t int32_t int64_t ptrdiff_t")) {
      return is_demangled ? ParameterKind::other : ParameterKind::unknown;
    }
  }
  return type.empty() ? ParameterKind::unknown : kind;
}

std::vector<KernelParameter> kernel_parameters(const KernelAnalysis& analysis) {
  const std::vector<Parameter>& layout = analysis.code.parameters;
  const std::vector<std::string> types = parameter_types(analysis.row.kernel.name->demangled);
  const SourceFunction* const definition = definition_of_kernel(analysis);
  std::vector<KernelParameter> parameters;
  for (std::size_t at = 0; at < layout.size(); ++at) {
    KernelParameter& it = parameters.emplace_back(KernelParameter{layout[at]});
    if (definition != nullptr && definition->parameters.size() == layout.size()) {
      const Declaration& declared = definition->parameters[at];
      it.name = declared.name;
      it.kind =
          declared.is_pointer || declared.is_array ? ParameterKind::pointer : kind_of_type(declared.type_text(), false);
    }
    if (types.size() == layout.size()) it.kind = kind_of_type(types[at], true);
  }
  return parameters;
}

}  // namespace regpress
