// Edits the directives of one PTX entry, and assembles it.
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "target/cuda.hpp"
#include "target/tuning.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/tools.hpp"

namespace regpress {
namespace {

// The offsets of the entry's directives, which follow its parameters, and of its body.
std::pair<std::size_t, std::size_t> head_of(std::string_view code, const std::string& symbol) {
  for (std::size_t at = code.find(".entry"); at != std::string_view::npos; at = code.find(".entry", at + 1)) {
    const std::size_t name = code.find_first_not_of(" \t\r\n", at + std::string_view(".entry").size());
    const std::size_t body = code.find_first_of("{;", at);
    if (body == std::string_view::npos || code[body] != '{' ||
        trim(code.substr(name, code.find_first_of("(.{", name) - name)) != symbol)
      continue;
    const std::size_t parameters_end = code.find(')', name);
    return {parameters_end < body ? parameters_end + 1 : name + symbol.size(), body};
  }
  throw Error("the PTX has no entry {}", symbol);
}

}  // namespace

std::string text_of(const PtxDirectives::value_type& directive) {
  constexpr std::array names = {"reqntid", "maxntid", "minnctapersm", "maxnreg", "pragma"};
  return fmt::format(".{} {}", names.at(static_cast<std::size_t>(directive.first)), directive.second);
}

std::string with_directives(std::string_view ptx, const std::string& symbol, const PtxDirectives& directives) {
  using enum PtxDirective;
  if (directives.empty()) return std::string(ptx);
  const std::string code = without_comments(ptx);
  const auto [start, body] = head_of(code, symbol);
  const std::string_view old_head = std::string_view(code).substr(start, body - start);
  const bool replaces_budget = directives.contains(minnctapersm) || directives.contains(maxnreg);
  const bool replaces_bound =
      directives.contains(reqntid) || directives.contains(maxntid) || directives.contains(maxnreg);
  std::string head = "\n";
  for (const std::string_view directive : split(old_head, '.')) {
    const std::string_view name = leading_word(directive);
    const bool is_replaced =
        (replaces_budget && is_among(name, "minnctapersm maxnreg")) || (replaces_bound && name == "maxntid");
    if (!name.empty() && !is_replaced) head += fmt::format(".{}\n", trim(directive));
  }
  // A required size is part of what the kernel means, so it stays.
  const bool keeps_size = contains(old_head, ".reqntid");
  std::string first_statement;
  for (const auto& directive : directives) {
    if (directive.first == pragma) {
      first_statement = "\n\t" + text_of(directive);
    } else if (!keeps_size || (directive.first != reqntid && directive.first != maxntid)) {
      head += text_of(directive) + "\n";
    }
  }
  return fmt::format("{}{}{{{}{}", ptx.substr(0, start), head, first_statement, ptx.substr(body + 1));
}

Kernel assemble_entry(const Kernel& kernel, const PtxDirectives& directives, CompileJob job) {
  job.text = with_directives(job.text, kernel.name->symbol, directives);
  job.language = Language::ptx;
  job.arch = kernel.module->arch;
  append(job.flags, {"-e", kernel.name->symbol});
  // ptxas allocates registers in another way for a link, and that must not pass for the gain of a change.
  const bool is_separate = is_separately_compiled(image_bytes(kernel));
  if (is_separate) job.flags.emplace_back("-c");
  const std::string assembler = identity_of(job.compiler.value_or(require_tool(Tool::ptxas)));
  std::string cubin = cached({"ptxas", assembler, job.arch, shell_line(job.flags), job.text},
                             [&] { return std::string(kernel.target().compile(job).code->bytes()); });
  const Kernel variant = kernel_in(std::move(cubin), kernel);
  return is_separate && kernel.provisional != true ? linked_alone(variant, job.compiler) : variant;
}

}  // namespace regpress
