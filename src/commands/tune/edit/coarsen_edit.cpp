#include "commands/tune/edit/coarsen_edit.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/tune/edit/guard_edit.hpp"
#include "commands/tune/edit/instance.hpp"
#include "commands/tune/edit/launch_sites.hpp"
#include "commands/tune/edit/reshape_edit.hpp"

namespace regpress {
namespace {

// The parts of a kernel's head that the new functions repeat.
struct KernelHead {
  std::string_view text;
  std::string prefix;    // "template <int N> "
  Words parameters;      // "float* p"
  Words arguments;       // "p"
  std::string instance;  // "<N>"
};

KernelHead head_of(const SourceIndex& file, const SourceFunction& kernel) {
  const std::size_t start = start_of(file, kernel.whole());
  KernelHead head{.text = trim(std::string_view(file.text()).substr(start, kernel.body().begin - start))};
  const SyntaxNode& declarator = (*kernel.node)["declarator"];
  if (contains(head.text, "#") || declarator["declarator"].kind != "identifier" || !starts_line(file, start) ||
      kernel.node->ancestor("field_declaration_list"))
    throw Error("its head is not a plain one that can be repeated");
  for (const SyntaxNode& parameter : declarator["parameters"].children) {
    const std::string_view name = name_in(parameter["declarator"]).text;
    if (parameter.kind != "parameter_declaration") throw Error("it has a parameter with a default, or that is a pack");
    const std::size_t first = start_of(file, parameter);
    head.parameters.push_back(file.text().substr(first, parameter.end() - first));
    head.arguments.emplace_back(name.empty() ? "{}" : name);
  }
  if (kernel.template_parameters().empty()) return head;
  Words names;
  for (const SyntaxNode& parameter : kernel.template_parameters()) {
    names.emplace_back(template_parameter_name(parameter));
    if (names.back().empty() || parameter.kind.starts_with("variadic"))
      throw Error("it has a template parameter without a name, or that is a pack");
  }
  head.prefix = fmt::format("template {} ", file.text_of(*kernel.template_parameters().front().parent));
  head.instance = fmt::format("<{}>", fmt::join(names, ", "));
  return head;
}

std::string listed(const Words& first, const Words& second) {
  return fmt::to_string(fmt::join(concatenated(first, second), ", "));
}

// Gives the lines that call the body, from the arguments that stand for the built-in variables.
Words coarse_body(const SourceIndex& file, const Coarsening& coarsening, const std::string& blocks,
                  const std::function<std::string(const Words&)>& call) {
  const std::string index = unused_name(file, "block_index");
  const std::string round = unused_name(file, "round_index");
  const Extent block = coarsening.new_block();
  Words thread = {"threadIdx.x", "threadIdx.y", "0"};
  std::string place = "blockIdx.x";
  if (coarsening.parts > 1) {
    const std::size_t axis = coarsening.split_axis();
    thread[axis] = fmt::format("blockIdx.x % {} * {} + {}", coarsening.parts, block.at(axis), thread[axis]);
    place = fmt::format("blockIdx.x / {}", coarsening.parts);
  }
  if (coarsening.rounds > 1) place = fmt::format("blockIdx.x * {} + {}", coarsening.rounds, round);
  if (coarsening.merged > 1)
    place = fmt::format("{} * {} + threadIdx.z", coarsening.rounds > 1 ? "(" + place + ")" : place, coarsening.merged);
  Words lines = {fmt::format("\tconst unsigned {} = {};", index, place), fmt::format("\tif ({} < {})", index, blocks),
                 "\t\t" + call({fmt::format("uint3{{{}}}", fmt::join(thread, ", ")),
                                fmt::format("uint3{{{}, blockIdx.y, blockIdx.z}}", index),
                                fmt::format("dim3({}, {})", coarsening.block[0], coarsening.block[1]),
                                fmt::format("dim3({}, gridDim.y, gridDim.z)", blocks)})};
  if (coarsening.rounds > 1) {
    for (std::string& line : lines) line.insert(0, "\t");
    lines.insert(lines.begin(), fmt::format("\tfor (unsigned {0} = 0; {0} < {1}; ++{0}) {{", round, coarsening.rounds));
    lines.emplace_back("\t}");
  }
  return concatenated({fmt::format("\t__builtin_assume(threadIdx.x < {} && threadIdx.y < {});", block[0], block[1])},
                      lines);
}

void write_kernels(Editor& editor, const KernelSource& source, const Change& change, const Coarsening& coarsening) {
  const SourceLocation location = source.definition.value_or(SourceLocation{});
  const SourceIndex& file = source.file_of(location);
  const SourceFunction& kernel = source.function_at(location);
  const KernelHead head = head_of(file, kernel);
  const std::string function = unused_name(file, fmt::format("{}_thread", kernel.name));
  const std::string blocks = unused_name(file, "blocks_along_x");
  const auto call = [&](const Words& place) {
    return fmt::format("{}{}({});", function, head.instance, listed(place, head.arguments));
  };
  editor.replace(
      file, head.text,
      fmt::format("{}static __device__ __forceinline__ void {}({})", head.prefix, function,
                  listed({"uint3 threadIdx, uint3 blockIdx, dim3 blockDim, dim3 gridDim"}, head.parameters)));
  const std::string work = coarsening.parts > 1 ? fmt::format("1/{} of a block", coarsening.parts)
                                                : counted(std::int64_t{coarsening.rounds} * coarsening.merged, "block");
  Words lines = {
      "}",
      "",
      std::string(head.text) + " {",
      "\t" + call({"threadIdx, blockIdx, blockDim, gridDim"}),
      "}",
      "",
      fmt::format("// Each block does the work of {} of {}.", work, kernel.name),
      fmt::format("{}static __global__ void __launch_bounds__({}{}) {}({}) {{", head.prefix,
                  volume(coarsening.new_block()), change.min_blocks ? fmt::format(", {}", *change.min_blocks) : "",
                  coarse_name(source), listed(head.parameters, {"unsigned " + blocks}))};
  append(lines, coarse_body(file, coarsening, blocks, call));
  lines.emplace_back("}");
  editor.replace_with_lines(file, std::string_view(file.text()).substr(kernel.body().end() - 1, 1), lines);
}

void coarsen_launch(Editor& editor, const SourceIndex& file, const SyntaxNode& launch, const std::string& name,
                    const Coarsening& coarsening) {
  const LaunchStatement it(file, launch);
  const SyntaxNode& configuration = launch.child_of_kind("kernel_call_syntax");
  const SyntaxNode& callee = name_in(launch["function"]);
  const auto between = [&](std::size_t begin, std::size_t end) { return file.text().substr(begin, end - begin); };
  const std::int64_t factor = std::int64_t{coarsening.rounds} * coarsening.merged;
  std::string test = it.block_test(coarsening.block);
  if (coarsening.parts > 1) test += fmt::format(" && {}.x <= {}", it.grid, INT32_MAX / coarsening.parts);
  const std::string blocks = coarsening.parts > 1 ? fmt::format("{}.x * {}", it.grid, coarsening.parts)
                                                  : fmt::format("({}.x + {}) / {}", it.grid, factor - 1, factor);
  const std::string coarse = fmt::format(
      "{0}{1}{2}dim3({4}, {3}.y, {3}.z), dim3({5}){6}{7}{3}.x);", between(launch.begin, callee.begin), name,
      between(callee.end(), configuration.child(0).begin), it.grid, blocks, fmt::join(coarsening.new_block(), ", "),
      between(configuration.child(1).end(), launch.end() - 1), launch["arguments"].children.empty() ? "" : ", ");
  it.replace(editor, {fmt::format("if ({})", test), "\t" + coarse, "else", "\t" + it.text()});
}

}  // namespace

std::string coarse_name(const KernelSource& source) {
  const SourceLocation location = source.definition.value_or(SourceLocation{});
  return unused_name(source.file_of(location), fmt::format("{}_regrouped", source.function_at(location).name));
}

Patch coarsening_probe(const KernelSource& source) {
  const SourceLocation location = source.definition.value_or(SourceLocation{});
  const SourceIndex& file = source.file_of(location);
  Editor editor;
  editor.insert(file, source.function_at(location).body().begin + 1,
                "const uint3 threadIdx = make_uint3(clock(), clock(), clock());"
                "const uint3 blockIdx = make_uint3(clock(), clock(), clock());"
                "const dim3 blockDim(clock(), clock(), clock()), gridDim(clock(), clock(), clock());");
  return editor.edits().patch;
}

void edit_coarsenings(Editor& editor, KernelEdits edits) {
  for (const KernelEdit* const edit : edits) {
    if (!edit->change.coarsening) continue;
    const Coarsening& coarsening = *edit->change.coarsening;
    const KernelSource& source = *edit->source;
    for (const std::string& obstacle : {source.launch_obstacle, why_no_block_guard(source)}) {
      if (!obstacle.empty()) throw Error("{}", obstacle);
    }
    if (edit->assumes_restrict) throw Error("its parameters are repeated, so they cannot be changed too");
    write_kernels(editor, source, edit->change, coarsening);
    for_each_launch(source, [&](const SourceIndex& file, const SyntaxNode& launch) {
      coarsen_launch(editor, file, launch, coarse_name(source), coarsening);
      editor.note(fmt::format("a second kernel, {}, for blocks of {} in the launch at {}", coarse_name(source),
                              axes_text(coarsening.block), text_of(SourceLocation{file.path(), launch.first_line()})));
    });
  }
}

}  // namespace regpress
