#include "commands/tune/steady_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "model/kernel_name.hpp"
#include "source/lexer.hpp"

namespace regpress {
namespace {

using SteadyBytes = std::span<const std::optional<char>>;

// Its offset counts from the start of the variable that holds it. A wrong guess of it costs only the gain, because a
// guard tests the value by name.
using Scalar = KernelParameter;

std::int64_t size_of_number(std::string_view type) {
  for (const auto& [words, bytes] :
       {std::pair("long double size_t ptrdiff_t int64_t uint64_t", 8), std::pair("short int16_t uint16_t", 2),
        std::pair("char bool int8_t uint8_t", 1)}) {
    if (std::ranges::any_of(lex(type).words, [&words = words](auto word) { return is_among(word, words); }))
      return bytes;
  }
  return 4;
}

std::optional<Scalar> scalar_of(std::string_view type, const SyntaxNode& declarator) {
  if (declarator.kind == "pointer_declarator") return Scalar{{.bytes = 8}, "", ParameterKind::pointer};
  const ParameterKind kind = kind_of_type(type, false);
  if (!declarator.kind.ends_with("identifier") || kind == ParameterKind::unknown) return std::nullopt;
  return Scalar{{.bytes = size_of_number(type)}, std::string(declarator.text), kind};
}

class TypeFinder {
 public:
  explicit TypeFinder(const KernelSource& source) : files_(source.all_own_files()) {}

  // The leading members that are numbers, up to the first of unknown size.
  [[nodiscard]] std::vector<Scalar> members_of(std::string_view type) const {
    std::vector<Scalar> members;
    if (is_among(type, "dim3 uint3 int2 int3 int4")) {
      for (const char axis : {'x', 'y', 'z', 'w'})
        members.push_back({{4 * std::ssize(members), 4}, {axis}, ParameterKind::signed_integer});
      return members;
    }
    const SyntaxNode* const definition = find([&](const SourceIndex&, const SyntaxNode& node) {
      return node.kind == "struct_specifier" && node["body"] && !node.child_of_kind("base_class_clause") &&
             (node["name"].text == type || (*node.parent)["declarator"].text == type);
    });
    std::int64_t offset = 0;
    for (const SyntaxNode& field :
         definition == nullptr ? std::span<const SyntaxNode>() : (*definition)["body"].children) {
      if (field.kind != "field_declaration" || field.child_of_kind("storage_class_specifier")) continue;
      for (const SyntaxNode& declarator : field.children) {
        if (declarator.field != "declarator" || declarator.kind == "function_declarator") continue;
        auto member = scalar_of(field["type"].text, declarator);
        if (!member || field.child_of_kind("bitfield_clause")) return members;
        member->offset = round_up(offset, member->bytes);
        offset = member->offset + member->bytes;
        members.push_back(*member);
      }
    }
    return members;
  }

  // Null unless the name is that of a `__constant__` variable.
  [[nodiscard]] const SyntaxNode* constant_named(std::string_view name) const {
    return find([&](const SourceIndex& file, const SyntaxNode& node) {
      if (node.kind != "identifier" || node.text != name || node.field != "declarator") return false;
      const SyntaxNode& declaration = node.ancestor("declaration");
      const auto annotations = file.annotations_on(declaration.begin, node.begin);
      return std::ranges::find(annotations, "__constant__", &Annotation::name) != annotations.end() &&
             is_among(node.parent->kind, "declaration init_declarator");
    });
  }

 private:
  [[nodiscard]] const SyntaxNode* find(
      const std::function<bool(const SourceIndex&, const SyntaxNode&)>& matches) const {
    const SyntaxNode* found = nullptr;
    for (const auto& entry : files_) {
      entry.second->root().walk([&](const SyntaxNode& node) {
        if (found == nullptr && matches(*entry.second, node)) found = &node;
        return found == nullptr && node.kind != "function_definition";
      });
    }
    return found;
  }

  std::map<std::string, std::shared_ptr<const SourceIndex>> files_;
};

// A zero is left out, since a test cannot tell its sign, and so is what the GPU may flush to one.
template <typename Float>
std::optional<std::string> float_literal(Float value, std::string_view suffix) {
  if (!std::isnormal(value)) return std::nullopt;
  const std::string text = fmt::to_string(value);
  return fmt::format("{}{}{}", text, text.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

std::optional<std::uint64_t> steady_bits(SteadyBytes bytes, std::int64_t offset, std::int64_t size) {
  if (size < 1 || size > 8 || offset + size > std::ssize(bytes)) return std::nullopt;
  std::uint64_t bits = 0;
  for (std::int64_t at = 0; at < size; ++at) {
    const std::optional<char> byte = bytes[offset + at];
    if (!byte) return std::nullopt;
    bits |= std::uint64_t{static_cast<std::uint8_t>(*byte)} << (8 * at);
  }
  return bits;
}

std::optional<std::string> literal_of(const Scalar& scalar, SteadyBytes bytes) {
  const auto bits = steady_bits(bytes, scalar.offset, scalar.bytes);
  if (!bits) return std::nullopt;
  if (scalar.kind == ParameterKind::floating)
    return scalar.bytes == 4 ? float_literal(std::bit_cast<float>(static_cast<std::uint32_t>(*bits)), "f")
                             : float_literal(std::bit_cast<double>(*bits), "");
  if (!scalar.is_integer()) return std::nullopt;
  const std::int64_t unused = scalar.kind == ParameterKind::signed_integer ? 64 - (8 * scalar.bytes) : 0;
  const std::int64_t value = static_cast<std::int64_t>(*bits << unused) >> unused;
  // A larger number is more likely an address or a seed, which another run will not repeat.
  return value >= INT32_MIN && std::cmp_less_equal(value, UINT32_MAX) ? std::optional(std::to_string(value))
                                                                      : std::nullopt;
}

class ValueFinder {
 public:
  explicit ValueFinder(const KernelSource& source)
      : source_(&source), kernel_(&source.function_at(source.definition.value_or(SourceLocation{}))) {}

  void add_parameters(SteadyBytes all) {
    const std::vector<std::string> demangled = parameter_types(source_->name);
    for (std::size_t at = 0; at < source_->parameters.size(); ++at) {
      const KernelParameter& it = source_->parameters[at];
      const std::int64_t offset = it.offset - source_->parameters.front().offset;
      if (it.name.empty() || !contains_word(kernel_->body().text, it.name) || offset + it.bytes > std::ssize(all))
        continue;
      const SteadyBytes bytes = all.subspan(offset, it.bytes);
      add(it.name, {{.bytes = it.bytes}, it.name, it.kind}, bytes);
      if (it.kind != ParameterKind::other && it.kind != ParameterKind::unknown) continue;
      // The symbol of an extern "C" kernel has no types.
      add_members(it.name,
                  at < demangled.size() ? demangled[at] : (*kernel_->parameters.at(at).node->parent)["type"].text,
                  bytes);
    }
  }

  void add_variable(const std::string& name, SteadyBytes bytes) {
    if (!is_in_device_code(name) || kernel_->find(name, kernel_->last_line) != nullptr) return;
    const SyntaxNode* const declarator = types().constant_named(name);
    if (declarator == nullptr) return;
    const SyntaxNode& type = declarator->ancestor("declaration")["type"];
    const auto scalar = scalar_of(type.text, *declarator);
    scalar ? add(name, *scalar, bytes) : add_members(name, type["name"] ? type["name"].text : type.text, bytes);
  }

  void add_grid(const Extent& grid) {
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
      const std::string name = fmt::format("gridDim.{}", std::string_view("xyz").at(axis));
      if (contains(kernel_->body().text, name)) values.push_back({name, std::to_string(grid.at(axis))});
    }
  }

  std::vector<SteadyValue> values;

 private:
  [[nodiscard]] bool is_in_device_code(const std::string& word) const {
    return contains_word(kernel_->body().text, word) ||
           std::ranges::any_of(source_->inlined_functions, [&](const auto& it) {
             return contains_word(source_->function_at(it.second).body().text, word);
           });
  }

  const TypeFinder& types() { return types_ ? *types_ : types_.emplace(*source_); }

  void add(const std::string& name, const Scalar& scalar, SteadyBytes bytes) {
    if (const auto literal = literal_of(scalar, bytes))
      values.push_back({name, *literal, scalar.kind == ParameterKind::floating});
  }

  void add_members(const std::string& name, std::string_view type, SteadyBytes bytes) {
    for (const Scalar& member : types().members_of(without_scopes(type))) {
      if (is_in_device_code(member.name)) add(name + "." + member.name, member, bytes);
    }
  }

  const KernelSource* source_;
  const SourceFunction* kernel_;
  std::optional<TypeFinder> types_;  // parsed only when it is needed
};

}  // namespace

std::vector<SteadyValue> steady_values(const KernelSource& source, const KnownLaunches& launches) {
  ValueFinder finder(source);
  finder.add_parameters(launches.steady_bytes);
  for (const auto& [name, bytes] : launches.variables) finder.add_variable(name, bytes);
  if (launches.only_grid) finder.add_grid(*launches.only_grid);
  return std::move(finder.values);
}

}  // namespace regpress
