#include "commands/tune/edit/isolation.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace regpress {

bool is_confined(const KernelSource& source, const Change& change) {
  if (!source.definition || source.lambda || source.dialect != Dialect::cuda) return false;
  const SourceLocation definition = *source.definition;
  const SourceFunction& kernel = source.function_at(definition);
  const auto is_inside = [&](const auto& loop) {
    return loop.first.file == definition.file && kernel.first_line <= loop.first.line &&
           loop.first.line <= kernel.last_line;
  };
  return source.instance_at(definition).is_exact && std::ranges::all_of(change.unroll, is_inside) &&
         change.inlining.empty() && change.rewrites.empty() && change.layouts.empty() &&
         change.grid_constants.empty() && !needs_flags(change);
}

void empty_other_kernels(const KernelSource& source, Patch& patch) {
  const SourceLocation definition = source.definition.value_or(SourceLocation{});
  const SourceFunction& own = source.function_at(definition);
  const std::string instance = source.instance_at(definition).text;
  for (const auto& [path, file] : source.launch_files) {
    for (const SourceFunction& function : file->functions()) {
      if (!is_kernel(*file, function) || (&function == &own && instance.empty())) continue;
      // With a condition, the compiler does not warn of the code after it.
      const std::string exit = &function == &own ? fmt::format("if (!({})) return;", instance) : "if (true) return;";
      patch.texts[path] = file->text();
      patch.edits[path].insert({function.body().begin + 1, 0, exit});
    }
  }
}

}  // namespace regpress
