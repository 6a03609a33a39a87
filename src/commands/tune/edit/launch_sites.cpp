#include "commands/tune/edit/launch_sites.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "commands/tune/edit/architecture_tests.hpp"
#include "model/kernel_name.hpp"
#include "source/value_range.hpp"
#include "target/cuda.hpp"

namespace regpress {
namespace {

// Evaluates the constant expressions in one launch's configuration, with the constants that its file defines.
class ConstantFolder {
 public:
  explicit ConstantFolder(const SourceIndex& file) : file_(&file) {}

  // The value of a dim3 is its volume.
  std::optional<double> value_of(const SyntaxNode& expression, int line) {
    const SyntaxNode& axes = expression["function"].text == "dim3" ? expression["arguments"] : expression;
    if (is_among(axes.kind, "argument_list initializer_list")) {
      std::optional<double> volume = 1;
      for (const SyntaxNode& axis : axes.children) {
        const auto size = value_of(axis, line);
        volume = volume && size ? std::optional(*volume * *size) : std::nullopt;
      }
      return volume;
    }
    const auto range = range_of(expression, [&](std::string_view name) -> std::optional<ValueRange> {
      const auto value = value_of_name(name, line);
      return value ? std::optional(ValueRange{Polynomial(*value), Polynomial(*value)}) : std::nullopt;
    });
    return range && range->low == range->high ? range->low.constant() : std::nullopt;
  }

 private:
  std::optional<double> value_of_name(std::string_view name, int line) {
    if (--lookups_left_ < 0) return std::nullopt;
    const SourceFunction* const function = file_->function_at(line);
    if (const Declaration* const local = function == nullptr ? nullptr : function->find(name, line)) {
      // "dim3 block(X, Y)" parses as the declaration of a function.
      return local->node->kind == "function_declarator" ? value_of_text((*local->node)["parameters"].text, local->line)
                                                        : value_of((*local->node)["value"], local->line);
    }
    if (file_->macros().count(name) == 1)
      return value_of_text(fmt::format("({})", file_->macros().find(name)->second), line);
    const SyntaxNode* global = nullptr;
    file_->root().walk([&](const SyntaxNode& node) {
      if (global == nullptr && is_among(node.kind, "init_declarator enumerator") && name_in(node).text == name)
        global = &node;
      return node.kind != "function_definition";
    });
    return global == nullptr ? std::nullopt : value_of((*global)["value"], global->first_line());
  }

  std::optional<double> value_of_text(std::string_view arguments, int line) {
    const SourceIndex parsed(fmt::format("int value = dim3{};", arguments));
    return value_of(parsed.root().child(0)["declarator"]["value"], line);
  }

  const SourceIndex* file_;
  int lookups_left_ = 100;  // ends a cycle of definitions
};

// Whether a template argument, as it is written, is surely not the demangled one.
bool surely_differs(std::string_view written, std::string_view demangled) {
  const auto number = [](std::string_view text) { return parse_integer(text.substr(0, text.find_first_of("uUlL"))); };
  if (number(written) && number(demangled)) return number(written) != number(demangled);
  constexpr std::string_view keywords = "float double int char bool true false";
  return is_among(written, keywords) && is_among(demangled, keywords) && written != demangled;
}

// The proof is for one kernel and one architecture, so a launch must lead to no other code.
std::string launch_obstacle_of(const TunableKernel& tunable, const KernelSource& source) {
  const std::string name = without_scopes(family_name(source.name));
  const auto has_its_name = [&](const Kernel& it) { return without_scopes(family_name(it.name->demangled)) == name; };
  if (source.dialect != Dialect::cuda || source.is_portable) return "only CUDA launches are edited";
  if (!source.definition) return source.obstacle;
  if (source.lambda || std::ranges::count_if(tunable.unit->kernels, has_its_name) > 1 ||
      (contains(source.name, "<") && source.definition.value_or(SourceLocation{}).file != source.main_file))
    return "its launches may also be those of another instance";
  if (tunable.launches.is_cooperative || tunable.launches.has_dynamic_shared ||
      tunable.row.kernel.declared.cluster_blocks)
    return "its launch depends on its blocks";
  if (may_depend_on_architecture(source)) return "its code may differ on another GPU";
  return {};
}

}  // namespace

bool may_launch(const KernelSource& source, const SourceIndex& file, const SyntaxNode& launch) {
  const SyntaxNode& name = name_in(launch["function"]);
  if (name.text != without_scopes(family_name(source.name))) return false;
  if (source.lambda)
    return source.lambda->file == file.path() && launch.first_line() <= source.lambda->line &&
           source.lambda->line <= launch.last_line();
  if (name.parent == nullptr || name.parent->kind != "template_function") return true;
  const std::vector<std::string> arguments = template_arguments(source.name);
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (surely_differs((*name.parent)["arguments"].child(at).text, arguments[at])) return false;
  }
  return true;
}

bool may_sync_grid(const SourceIndex& file, const KernelSource& source) {
  return std::ranges::any_of(file.functions(), [&](const SourceFunction& it) {
    const bool is_other_kernel = is_kernel(file, it) && it.name != without_scopes(family_name(source.name));
    return !is_other_kernel && contains_word(it.body().text, "this_grid");
  });
}

std::vector<SourceLaunch> launches_in(const SourceIndex& file, const KernelSource& source) {
  std::vector<SourceLaunch> launches;
  for (const SyntaxNode* const launch : file.launches()) {
    if (!may_launch(source, file, *launch)) continue;
    const SyntaxNode& configuration = launch->child_of_kind("kernel_call_syntax");
    launches.push_back({.threads = ConstantFolder(file).value_of(configuration.child(1), launch->first_line()),
                        .has_dynamic_shared = configuration.child(2) && configuration.child(2).text != "0"});
  }
  return launches;
}

void add_launches_in_source(TunableKernel& tunable) {
  if (!tunable.source) return;
  KnownLaunches& launches = tunable.launches;
  KernelSource& source = *tunable.source;
  auto& files = source.launch_files = source.files;
  if (!files.contains(source.main_file))
    files[source.main_file] = std::make_shared<const SourceIndex>(tunable.unit->job.text, source.main_file);
  const double largest_now = tunable.row.occupancy.value_or(Occupancy{}).max_block;
  for (const auto& [path, file] : files) {
    launches.is_cooperative |= !launches.is_captured && may_sync_grid(*file, source);
    for (const SourceLaunch& launch : launches_in(*file, source)) {
      launches.has_dynamic_shared |= launch.has_dynamic_shared;
      const double threads = launch.threads.value_or(0);
      if (threads <= largest_now)
        launches.largest_block_in_source = std::max(launches.largest_block_in_source, static_cast<int>(threads));
    }
  }
  source.launch_obstacle = launch_obstacle_of(tunable, source);
  const std::string_view ptx = tunable.ptx ? std::string_view(*tunable.ptx) : "";
  for (std::size_t axis = 0; source.launch_obstacle.empty() && axis < source.shape_dependence.size(); ++axis)
    source.shape_dependence.at(axis) =
        failure_of([&] { require_independent_of_block(ptx, tunable.row.kernel.name->symbol, axis); });
}

}  // namespace regpress
