#include "commands/tune/edit/guard_edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "model/kernel_name.hpp"
#include "source/access_ranges.hpp"

namespace regpress {
namespace {

using Lines = std::vector<std::string>;

void require_wrappable(const KernelSource& source, bool is_for_values = false) {
  if (!source.definition) throw Error("{}", source.obstacle);
  if (source.lambda) throw Error("its body is a lambda that a shared launcher runs");
  if (source.dialect != Dialect::cuda && (!is_for_values || source.dialect != Dialect::hip))
    throw Error("guards are written only for CUDA{}", is_for_values ? " and HIP" : "");
  const SourceFunction& kernel = source.function_at(*source.definition);
  if (source.file_of(*source.definition).is_split_by_conditional(*kernel.node))
    throw Error("an #if cuts through its statements");
  const auto names_function = [](const Token& it) {
    return is_among(it.text, "__func__ __FUNCTION__ __PRETTY_FUNCTION__");
  };
  if (std::ranges::any_of(kernel.body().tokens, names_function)) throw Error("it uses its own name");
  for (const std::string_view name : {"threadIdx", "blockIdx", "blockDim", "gridDim"}) {
    if (kernel.find(name, kernel.last_line) != nullptr) throw Error("it has a variable of its own named {}", name);
  }
  if (!source.instance_at(*source.definition).is_exact && source.definition->file != source.main_file)
    throw Error("it cannot be confined to this instance");
}

std::string written_type(const SourceIndex& file, const Declaration& parameter) {
  return std::string(trim(file.text_of(*parameter.node->parent).substr(0, parameter.type_text().size())));
}

AccessRanges ranges_of(const KernelSource& source) {
  require_wrappable(source);
  if (source.is_portable) throw Error("the test would not build for AMD");
  const SourceLocation location = source.definition.value_or(SourceLocation{});
  const SourceFunction& kernel = source.function_at(location);
  std::vector<std::string> types = parameter_types(source.name);
  for (const Declaration& it : types.empty() ? std::span(kernel.parameters) : std::span<const Declaration>())
    types.emplace_back(it.name.empty() ? "?" : it.type_text());
  AccessRanges ranges = access_ranges(source.file_of(location), kernel, types);
  const auto is_restricted = [&](const PointerRange& it) {
    return contains(written_type(source.file_of(location), *it.parameter), "restrict");
  };
  if (ranges.pointers.size() < 2 || std::ranges::none_of(ranges.pointers, &PointerRange::is_written) ||
      std::ranges::all_of(ranges.pointers, is_restricted))
    throw Error("it has no pointers that may overlap");
  return ranges;
}

std::string block_test(const Extent& block) {
  return fmt::format("blockDim.x == {} && blockDim.y == {} && blockDim.z == {}", block[0], block[1], block[2]);
}

// Generates the run-time alias check, and the calls of the body with and without __restrict__ pointers.
class AliasGuard {
 public:
  AliasGuard(const SourceIndex& file, AccessRanges ranges) : file_(&file), ranges_(std::move(ranges)) {}

  [[nodiscard]] std::string parameters() const {
    return fmt::format("auto {}, {}", types_, each("decltype(" + types_ + ".{0}) {0}", ", "));
  }
  [[nodiscard]] const std::string& test() const { return test_; }
  [[nodiscard]] std::string plain_arguments() const { return fmt::format("{}{{}}, {}", plain_, each("{0}", ", ")); }

  [[nodiscard]] Lines declarations() const {
    const std::string ends_before = unused_name(*file_, "ends_before");
    std::vector<std::string> sizes;
    Lines lines = {
        fmt::format("struct {} {{ {} }};", plain_, each("{1} {0};", " ")),
        fmt::format("struct {} {{ {} }};", restricted_, each("{1} __restrict__ {0};", " ")),
        fmt::format("const auto {} = [](const auto* start, double elements, const void* other) {{", ends_before),
        "\treturn elements * sizeof *start <= double((long long)other - (long long)start);", "};"};
    for (const PointerRange& it : ranges_.pointers) {
      std::string size = it.sizes.front().text();
      for (const Polynomial& other : std::span(it.sizes).subspan(1))
        size = fmt::format("fmax({}, {})", size, other.text());
      sizes.push_back(unused_name(*file_, std::string(it.parameter->name) + "_reach"));
      lines.push_back(fmt::format("const double {} = {};", sizes.back(), size));
    }
    std::vector<std::string> bounded(ranges_.preconditions.begin(), ranges_.preconditions.end());
    bounded.push_back(ranges_.max_intermediate.text() + " <= 2147483647.0");
    lines.push_back(fmt::format("const bool {} = {}", test_, fmt::join(bounded, " && ")));
    for (std::size_t one = 0; one < sizes.size(); ++one) {
      for (std::size_t other = one + 1; other < sizes.size(); ++other) {
        if (!ranges_.pointers[one].is_written && !ranges_.pointers[other].is_written) continue;
        lines.back() += " &&";
        lines.push_back(fmt::format("\t({0}({1}, {2}, {3}) || {0}({3}, {4}, {1}))", ends_before,
                                    ranges_.pointers[one].parameter->name, sizes[one],
                                    ranges_.pointers[other].parameter->name, sizes[other]));
      }
    }
    lines.back() += ";";
    return lines;
  }

  // nvcc propagates __restrict__ back through copies of a pointer, and so into the fallback branch. An empty asm
  // statement makes the copies opaque.
  [[nodiscard]] Lines restricted_copies() const {
    return {fmt::format("\t{} {}{{{}}};", plain_, copy_, each("{0}", ", ")),
            fmt::format("\tasm volatile(\"\" : {});  // keeps __restrict__ out of the other branch",
                        each("\"+l\"(" + copy_ + ".{0})", ", ")),
            fmt::format("\t{}", each("__builtin_assume(__isGlobal(" + copy_ + ".{0}));", " "))};
  }
  [[nodiscard]] std::string restricted_arguments() const {
    return fmt::format("{}{{}}, {}", restricted_, each(copy_ + ".{0}", ", "));
  }

 private:
  // Formats the pattern for each pointer, with its name as {0} and its type as {1}.
  [[nodiscard]] std::string each(const std::string& pattern, std::string_view separator) const {
    std::vector<std::string> parts;
    for (const PointerRange& it : ranges_.pointers) {
      const std::string type = written_type(*file_, *it.parameter);
      parts.push_back(fmt::format(fmt::runtime(pattern), it.parameter->name, type.substr(0, type.rfind('*') + 1)));
    }
    return fmt::to_string(fmt::join(parts, separator));
  }

  const SourceIndex* file_;
  AccessRanges ranges_;
  std::string types_ = unused_name(*file_, "types");
  std::string plain_ = unused_name(*file_, "MayOverlap");
  std::string restricted_ = unused_name(*file_, "Disjoint");
  std::string test_ = unused_name(*file_, "are_disjoint");
  std::string copy_ = unused_name(*file_, "copy");
};

bool guards_block(const KernelEdit* edit) { return edit->change.exact_block && !edit->assumes_block; }
bool guards_pointers(const KernelEdit* edit) { return edit->change.restrict_pointers && !edit->assumes_restrict; }

const KernelParameter* parameter_named(const KernelSource& source, std::string_view name) {
  const auto found = std::ranges::find(source.parameters, name, &KernelParameter::name);
  return found == source.parameters.end() ? nullptr : &*found;
}

// The body gets the literal in place of a parameter, so equal values must be the same value. Any other name is only
// tested, and the compiler draws its own conclusions.
void require_testable(const KernelSource& source, const std::string& name, const std::string& literal) {
  if (const KernelParameter* const parameter = parameter_named(source, name)) {
    if (parameter->is_integer()
            ? !parse_integer<std::int64_t>(literal)
            : parameter->kind != ParameterKind::floating || !std::isnormal(std::strtof(literal.c_str(), nullptr)))
      throw Error("its parameter {} cannot be told to be exactly {}", name, literal);
    return;
  }
  const std::string_view variable = before(name, ".");
  const auto declares_it = [&](const std::string& path) {
    const auto file = Buffer::open(path);
    return contains(file->bytes(), "__constant__") && contains_word(file->bytes(), variable);
  };
  if (!source.has_value_named(name) && parameter_named(source, variable) == nullptr &&
      std::ranges::none_of(source.own_dependencies, declares_it))
    throw Error("it has no parameter or __constant__ variable {}", variable);
}

// "n == 1024", for each of the edit's values that is assumed, or else for each that is guarded.
Lines value_tests(const KernelEdit& edit, bool are_assumed) {
  Lines tests;
  for (const auto& [name, value] : edit.change.values) {
    require_testable(*edit.source, name, value);
    if (edit.assumed_values.contains(name) == are_assumed) tests.push_back(fmt::format("{} == {}", name, value));
  }
  return tests;
}

bool has_guard(const KernelEdit* edit) {
  return guards_block(edit) || guards_pointers(edit) || !value_tests(*edit, false).empty();
}

// The body takes each specialised parameter as one of its own, so that a call can pass it a constant.
class ValueArguments {
 public:
  ValueArguments(KernelEdits edits, const SourceLocation& location) {
    for (const KernelEdit* const edit : edits) {
      const std::string instance = edit->source->instance_at(location).text;
      for (const auto& [name, value] : edit->change.values) {
        if (parameter_named(*edit->source, name) == nullptr) continue;
        std::string& argument = usual_.try_emplace(name, name).first->second;
        if (edit->assumed_values.contains(name))
          argument = instance.empty() ? value : fmt::format("{} ? {} : {}", instance, value, argument);
      }
    }
  }

  [[nodiscard]] Lines parameters(Lines first) const {
    for (const auto& [name, argument] : usual_) first.push_back(fmt::format("decltype({0}) {0}", name));
    return first;
  }

  [[nodiscard]] Lines arguments(Lines first, const Change& change) const {
    for (const auto& [name, argument] : usual_)
      first.push_back(change.values.contains(name) ? change.values.at(name) : argument);
    return first;
  }

 private:
  std::map<std::string, std::string> usual_;
};

Lines traps_for_assumed_values(Editor& editor, KernelEdits edits, const SourceLocation& location) {
  Lines lines;
  for (const KernelEdit* const edit : edits) {
    const std::string tests = fmt::to_string(fmt::join(value_tests(*edit, true), " && "));
    if (tests.empty()) continue;
    const InstanceCondition instance = edit->source->instance_at(location);
    if (!instance.is_exact) throw Error("it cannot be confined to this instance");
    append(lines,
           trap_if(*edit->source, fmt::format("{}{}!({})", instance.text, instance.text.empty() ? "" : " && ", tests),
                   "the body is compiled for these values alone"));
    editor.note(fmt::format("a body only for {}, in the kernel at {}", tests, text_of(location)), EditNote::Kind::trap);
  }
  return lines;
}

void note_guards(Editor& editor, const KernelEdit* edit, const SourceLocation& location) {
  const auto note = [&](const std::string& what) {
    editor.note(fmt::format("a second body {}, in the kernel at {}", what, text_of(location)));
  };
  if (const auto& block = edit->change.exact_block; block && guards_block(edit))
    note(fmt::format("for blocks of {}, behind a test of blockDim", fmt::join(*block, "x")));
  if (const Lines tests = value_tests(*edit, false); !tests.empty())
    note(fmt::format("for {}, behind that test", fmt::join(tests, " && ")));
  if (guards_pointers(edit)) note("with __restrict__, behind a test of the pointers' ranges");
}

// nvcc gives direct calls the same private arrays, and the general body then keeps them in memory for both.
std::string special_callee(const KernelSource& source, const std::string& body, bool is_generic) {
  return source.has_stack && source.dialect == Dialect::cuda && !is_generic
             ? fmt::format("/* with arrays of its own */ ({0}.*&decltype({0})::operator())", body)
             : body;
}

void write_guards(Editor& editor, KernelEdits edits, const SourceLocation& location) {
  const SourceIndex& file = edits.front()->source->file_of(location);
  const std::string body = unused_name(file, "body");
  const ValueArguments values(edits, location);
  std::optional<AliasGuard> pointers;
  Lines lines = concatenated({"};"}, traps_for_assumed_values(editor, edits, location));
  if (std::ranges::count_if(edits, guards_pointers) > 1) throw Error("another instance has the test of its pointers");
  if (const auto edit = std::ranges::find_if(edits, guards_pointers); edit != edits.end())
    append(lines, pointers.emplace(file, ranges_of(*(*edit)->source)).declarations());
  const auto call = [&](const std::string& callee, const Lines& first, const Change& change) {
    return fmt::format("{}({});", callee, fmt::join(values.arguments(first, change), ", "));
  };
  const Lines plain = pointers ? Lines{pointers->plain_arguments()} : Lines{};
  std::string_view keyword = "if";
  for (const KernelEdit* const edit : edits) {
    if (!has_guard(edit) && edit->change.values.empty()) continue;
    require_wrappable(*edit->source, !guards_block(edit) && !guards_pointers(edit));
    if (!has_guard(edit)) continue;
    const auto block = edit->change.exact_block.value_or(Extent{1, 1, 1});
    const bool restricts = pointers && guards_pointers(edit);
    Lines tests = concatenated({edit->source->instance_at(location).text, guards_block(edit) ? block_test(block) : "",
                                restricts ? pointers->test() : ""},
                               value_tests(*edit, false));
    std::erase(tests, "");
    lines.push_back(fmt::format("{} ({}) {{", std::exchange(keyword, "} else if"), fmt::join(tests, " && ")));
    if (guards_block(edit))
      lines.push_back(fmt::format("\t__builtin_assume(threadIdx.x < {} && threadIdx.y < {} && threadIdx.z < {});",
                                  block[0], block[1], block[2]));
    if (restricts) append(lines, pointers->restricted_copies());
    lines.push_back("\t" + call(special_callee(*edit->source, body, pointers.has_value()),
                                restricts ? Lines{pointers->restricted_arguments()} : plain, edit->change));
    note_guards(editor, edit, location);
  }
  const std::string usual = call(body, plain, {});
  append(lines, keyword == "if" ? Lines{usual} : Lines{"} else {", "\t" + usual, "}"});
  const SyntaxNode& block = edits.front()->source->function_at(location).body();
  const Lines parameters = values.parameters(pointers ? Lines{pointers->parameters()} : Lines{});
  editor.prepend_to_block(
      file, block,
      {fmt::format("const auto {} = [&]({}) __attribute__((always_inline)) {{", body, fmt::join(parameters, ", "))});
  editor.append_to_block(file, block, lines);
}

void restrict_parameters(Editor& editor, const KernelSource& source, const SourceLocation& location) {
  const std::string_view word = source.dialect == Dialect::clang_attributes ? "__restrict" : "__restrict__";
  bool has_any = false;
  for (const Declaration& it : source.function_at(location).parameters) {
    if (!it.is_pointer || it.is_array || it.is_reference || it.node->kind != "pointer_declarator" ||
        contains(written_type(source.file_of(location), it), "restrict"))
      continue;
    editor.insert(source.file_of(location), name_in(*it.node).begin, fmt::format("{} ", word));
    has_any = true;
  }
  if (!has_any) throw Error("it has no pointer without {}", word);
  editor.note(fmt::format("{} on the pointer parameters of the kernel at {}", word, text_of(location)),
              EditNote::Kind::assumption);
}

}  // namespace

std::string why_no_block_guard(const KernelSource& source) {
  return failure_of([&] { require_wrappable(source); });
}

std::string why_no_pointer_guard(const KernelSource& source) {
  return failure_of([&] { ranges_of(source); });
}

std::vector<std::string> trap_if(const KernelSource& source, std::string_view condition, std::string_view reason) {
  if (!source.is_portable) return {fmt::format("if ({}) __trap();  // {}", condition, reason)};
  return {fmt::format("if ({}) {{  // {}", condition, reason),
          "#ifdef __NVCC__",
          "\t__trap();",
          "#else",
          "\t__builtin_trap();",
          "#endif",
          "}"};
}

void edit_assumptions(Editor& editor, KernelEdits edits) {
  const KernelSource& source = *edits.front()->source;
  if (!source.definition) throw Error("{}", source.obstacle);
  if (source.lambda) throw Error("it would reach every lambda that its launcher runs");
  const SourceLocation location = *source.definition;
  for (const KernelEdit* const edit : edits) {
    if (!edit->change.exact_block || !edit->assumes_block) continue;
    const InstanceCondition instance = edit->source->instance_at(location);
    if (!instance.is_exact) throw Error("it cannot be confined to this instance");
    const std::string statement = (instance.text.empty() ? "" : fmt::format("if ({}) ", instance.text)) +
                                  fmt::format("__builtin_assume({});", block_test(*edit->change.exact_block));
    editor.prepend_to_block(source.file_of(location), source.function_at(location).body(), {statement});
    editor.note(fmt::format("{} at the start of the kernel at {}", statement, text_of(location)),
                EditNote::Kind::assumption);
  }
  if (std::ranges::any_of(edits,
                          [](const KernelEdit* it) { return it->change.restrict_pointers && it->assumes_restrict; }))
    restrict_parameters(editor, source, location);
  if (std::ranges::any_of(edits, [](const KernelEdit* it) { return has_guard(it) || !it->change.values.empty(); }))
    write_guards(editor, edits, location);
}

}  // namespace regpress
