#include "commands/tune/edit/kernel_source.hpp"

#include <algorithm>
#include <filesystem>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "source/lexer.hpp"

namespace regpress {

std::string text_of(const SourceLocation& location) {
  return fmt::format("{}:{}", std::filesystem::path(location.file).filename().string(), location.line);
}

std::span<const Annotation> annotations_of(const SourceIndex& index, const SourceFunction& function) {
  return index.annotations_on(function.whole().begin, function.body().begin);
}

bool is_kernel(const SourceIndex& index, const SourceFunction& function) {
  return std::ranges::count(annotations_of(index, function), "__global__", &Annotation::name) > 0;
}

const SyntaxNode* lambda_at(const SourceIndex& index, int line) {
  const SourceFunction* const function = index.function_at(line);
  if (function == nullptr) return nullptr;
  const SyntaxNode* outermost = nullptr;
  for (const SyntaxNode* const lambda : function->lambdas) {
    if (line < lambda->first_line() || line > lambda->last_line()) continue;
    const bool is_marked = !index.text_of(*lambda).starts_with('[') ||
                           !index.annotations_on(lambda->begin + 1, (*lambda)["body"].begin).empty();
    if (is_marked) return lambda;
    if (outermost == nullptr) outermost = lambda;
  }
  return outermost;
}

bool KernelSource::has_value_named(std::string_view value_name) const {
  return is_among(value_name, "gridDim.x gridDim.y gridDim.z") ||
         std::ranges::any_of(parameters,
                             [&](const KernelParameter& it) { return it.name == value_name && it.is_integer(); });
}

std::map<std::string, std::shared_ptr<const SourceIndex>> KernelSource::all_own_files() const {
  auto all = launch_files;
  for (const std::string& path : own_dependencies) {
    if (!all.contains(path))
      all[path] = std::make_shared<const SourceIndex>(std::string(Buffer::open(path)->bytes()), path);
  }
  return all;
}

// A lambda's "mutable" follows its parameters.
bool KernelSource::may_have_mutable_members() const {
  return std::ranges::any_of(own_dependencies, [](const std::string& path) {
    const std::string code = without_comments(Buffer::open(path)->bytes());
    const std::vector<std::string_view> words = lex(code).words;
    return std::ranges::adjacent_find(words, [](auto one, auto next) { return next == "mutable" && one != ")"; }) !=
           words.end();
  });
}

const SourceIndex& KernelSource::file_of(const SourceLocation& location) const {
  if (!files.contains(location.file)) throw Error("line {} is in no file that may be edited", location.line);
  return *files.at(location.file);
}

const SourceFunction& KernelSource::function_at(const SourceLocation& location) const {
  const SourceFunction* const found = file_of(location).function_at(location.line);
  if (found == nullptr) throw Error("{} is in no function", text_of(location));
  return *found;
}

const SyntaxNode& KernelSource::lambda_node() const {
  const SyntaxNode* const found = lambda ? lambda_at(file_of(*lambda), lambda->line) : nullptr;
  if (found == nullptr) throw Error("its lambda was not found");
  return *found;
}

InstanceCondition KernelSource::instance_at(const SourceLocation& location) const {
  const SourceFunction& function = function_at(location);
  const auto found = instances.find({location.file, function.first_line});
  return found != instances.end() ? found->second
                                  : InstanceCondition{.is_exact = function.template_parameters().empty()};
}

const Annotation* KernelSource::attribute(std::string_view attribute_name) const {
  if (!definition) return nullptr;
  for (const Annotation& it : annotations_of(file_of(*definition), function_at(*definition))) {
    if (it.name == attribute_name && !inactive_attributes.contains(it.begin)) return &it;
  }
  return nullptr;
}

}  // namespace regpress
