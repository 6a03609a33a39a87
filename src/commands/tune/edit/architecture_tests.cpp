#include "commands/tune/edit/architecture_tests.hpp"

#include <algorithm>

#include "base/buffer.hpp"
#include "base/text.hpp"
#include "commands/tune/edit/editor.hpp"
#include "source/lexer.hpp"

namespace regpress {
namespace {

constexpr std::string_view architecture_macro = "__CUDA_ARCH";

bool is_in_any(const std::vector<TextRange>& ranges, std::size_t offset) {
  return std::ranges::any_of(ranges, [&](const TextRange& it) { return it.begin <= offset && offset < it.end; });
}

// The #if blocks in which some branch tests the architecture.
std::vector<TextRange> blocks_that_test(const SourceIndex& file, const LexedSource& lexed) {
  std::vector<TextRange> blocks;
  std::vector<std::pair<std::size_t, bool>> open;  // where each begins, and whether it tests
  for (const Directive& it : lexed.directives) {
    if (it.name.starts_with("if")) open.emplace_back(file.offset_of(it.text), false);
    if (open.empty()) continue;
    open.back().second |=
        (it.name.starts_with("if") || it.name.starts_with("el")) && contains(it.rest, architecture_macro);
    if (it.name != "endif") continue;
    if (open.back().second) blocks.push_back({open.back().first, file.offset_of(it.text) + it.text.size()});
    open.pop_back();
  }
  return blocks;
}

// The heads of all kernels, the bodies of the others, and the stand-ins that lie in one of the blocks.
std::vector<TextRange> parts_that_do_not_matter(const SourceIndex& file, const SourceFunction& kernel,
                                                const std::vector<TextRange>& blocks) {
  std::vector<TextRange> parts;
  for (const SourceFunction& it : file.functions()) {
    const std::size_t start = start_of(file, it.whole());
    if (is_kernel(file, it)) {
      parts.push_back({start, &it == &kernel ? it.body().begin : it.body().end()});
    } else if (is_in_any(blocks, start) && (it.name.starts_with("__") || it.name.starts_with("atomic"))) {
      parts.push_back({start, it.body().end()});
    }
  }
  return parts;
}

bool is_architecture_mentioned(const KernelSource& source) {
  return std::ranges::any_of(source.launch_files,
                             [](const auto& it) { return contains(it.second->text(), architecture_macro); }) ||
         std::ranges::any_of(source.own_dependencies, [](const std::string& path) {
           return contains(Buffer::open(path)->bytes(), architecture_macro);
         });
}

}  // namespace

bool may_depend_on_architecture(const KernelSource& source) {
  if (!source.definition) return true;
  // This is asked for every kernel, and most projects need none of their headers parsed for it.
  if (!is_architecture_mentioned(source)) return false;
  const SourceFunction& kernel = source.function_at(*source.definition);
  std::set<std::string_view> dependent = {"__CUDA_ARCH__", "__CUDA_ARCH_LIST__", "__CUDA_ARCH_SPECIFIC__"};
  std::set<std::string_view> used;
  const auto files = source.all_own_files();
  for (const auto& [path, file] : files) {
    const LexedSource lexed = lex(file->text());
    const std::vector<TextRange> blocks = blocks_that_test(*file, lexed);
    const std::vector<TextRange> ignored = parts_that_do_not_matter(*file, kernel, blocks);
    for (const std::string_view word : lexed.words) {
      if (is_in_any(ignored, file->offset_of(word))) continue;
      if (is_in_any(blocks, file->offset_of(word))) return true;
      used.insert(word);
    }
    for (const Directive& it : lexed.directives) {
      if (!is_in_any(blocks, file->offset_of(it.text))) {
        std::ranges::copy(lex(it.rest).words, std::inserter(used, used.end()));
      } else if (is_among(it.name, "define undef")) {
        dependent.insert(leading_word(trim(it.rest)));
      } else if (it.name == "include") {
        return true;
      }
    }
  }
  return std::ranges::any_of(dependent, [&](std::string_view name) { return used.contains(name); });
}

}  // namespace regpress
