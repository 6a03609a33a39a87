#include "source/variable_uses.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/access_ranges.hpp"
#include "source/lexer.hpp"

namespace regpress {
namespace {

// Ends the search through macros or variables that are defined by each other.
constexpr int deepest_definition = 5;

bool is_cast_name(std::string_view name) {
  return is_among(name, "int unsigned long float double size_t uint32_t int32_t uint64_t int64_t");
}

bool is_by_value_builtin(std::string_view name) {
  return is_pure_function(name) || is_cast_name(name) || name.starts_with("atomic") || name.starts_with("__shfl") ||
         is_among(name, "printf __ldg");
}

bool expands_to_word(const Surroundings& surroundings, std::string_view name, std::string_view word, int depth) {
  const auto [first, last] = surroundings.macros.equal_range(name);
  return std::any_of(first, last, [&](const auto& macro) {
    // Pasted tokens can spell any name.
    if (depth == deepest_definition || contains(macro.second, "##") || contains_word(macro.second, word)) return true;
    return std::ranges::any_of(lex(macro.second).words, [&](std::string_view it) {
      return it != name && expands_to_word(surroundings, it, word, depth + 1);
    });
  });
}

bool only_computes(const Surroundings& surroundings, std::string_view name, int depth);

bool is_expression(const Surroundings& surroundings, std::string text, int depth) {
  for (const std::string_view comparison : {"<<=", ">>=", "++", "--"}) {
    if (contains(text, comparison)) return false;
  }
  for (const std::string_view comparison : {"==", "!=", "<=", ">=", "&&"}) {
    while (contains(text, comparison)) std::fill_n(&text[text.find(comparison)], comparison.size(), '|');
  }
  if (text.find_first_of("=&#{;") != std::string::npos) return false;
  const std::vector<std::string_view> words = lex(text).words;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool is_call = is_word_character(words[at].front()) && at + 1 < words.size() && words[at + 1] == "(";
    if (surroundings.macros.contains(words[at]) ? !only_computes(surroundings, words[at], depth + 1)
                                                : is_call && !is_pure_function(words[at]) && !is_cast_name(words[at]))
      return false;
  }
  return true;
}

bool only_computes(const Surroundings& surroundings, std::string_view name, int depth) {
  const auto [first, last] = surroundings.macros.equal_range(name);
  return first != last && depth < deepest_definition &&
         std::all_of(first, last, [&](const auto& macro) { return is_expression(surroundings, macro.second, depth); });
}

// Tells what the code around an lvalue does with it.
class AccessReader {
 public:
  explicit AccessReader(const Surroundings& surroundings) : surroundings_(&surroundings) {}

  [[nodiscard]] VariableUse use_of(const SyntaxNode& name, bool is_array) const {
    VariableUse use{.node = &name};
    const bool is_element = name.parent->kind == "subscript_expression" && name.field == "argument";
    if (name.kind != "identifier" || name.ancestor("lambda_expression") || (is_array && !is_element)) return use;
    for (const SyntaxNode* call = &name.ancestor("call_expression"); *call; call = &call->ancestor("call_expression")) {
      const std::string_view callee = (*call)["function"].text;
      if (surroundings_->macros.contains(callee) && !surroundings_->is_expression_macro(callee)) return use;
    }
    use.access = access_to(is_array ? *name.parent : name, use.operation);
    return use;
  }

  [[nodiscard]] VariableUse use_in_macro(const SyntaxNode& name, bool is_array) const {
    if (is_array || !surroundings_->is_expression_macro(name.text) || name.ancestor("lambda_expression"))
      return {&name};
    const SyntaxNode* operation = nullptr;
    const Access access = access_to(name.field == "function" ? *name.parent : name, operation);
    // The macro may be the variable itself, or only a part of what is written.
    return {&name, access == Access::read ? Access::read : Access::escape};
  }

 private:
  [[nodiscard]] Access access_to(const SyntaxNode& value, const SyntaxNode*& operation) const {
    const SyntaxNode& user = *value.parent;
    if (user.kind == "parenthesized_expression" ||
        (user.kind == "conditional_expression" && value.field != "condition"))
      return access_to(user, operation);
    if (user.kind == "update_expression" || (user.kind == "assignment_expression" && value.field == "left")) {
      const SyntaxNode* outer = nullptr;
      operation = &user;
      return is_discarded(user) || access_to(user, outer) == Access::read ? Access::write : Access::escape;
    }
    return is_read_by(user, value) ? Access::read : Access::escape;
  }

  static bool is_discarded(const SyntaxNode& value) {
    return value.parent->kind == "comma_expression"
               ? is_discarded(*value.parent)
               : is_among(value.parent->kind, "expression_statement for_statement");
  }

  [[nodiscard]] bool is_read_by(const SyntaxNode& user, const SyntaxNode& value) const {
    if (user.kind == "pointer_expression") return user["operator"].text == "*";
    if (user.kind == "field_expression") return user["operator"].text == "->";
    if (user.kind == "cast_expression") return !contains(user["type"].text, "&");
    if (user.kind == "init_declarator") return value.field == "value" && is_copy(user);
    if (user.kind == "argument_list") return is_passed_by_value(*user.parent, &value - user.children.data());
    return is_among(user.kind,
                    "binary_expression unary_expression subscript_expression subscript_argument_list condition_clause "
                    "conditional_expression assignment_expression for_statement do_statement return_statement");
  }

  // A type's name may stand for a reference, unless the type is built in or the variable is a pointer.
  [[nodiscard]] bool is_copy(const SyntaxNode& declarator) const {
    const SyntaxNode& type = (*declarator.parent)["type"];
    if (contains(declarator["declarator"].text, "&") || contains(type.text, "decltype")) return false;
    return declarator["declarator"].kind == "pointer_declarator" || is_value_type(type);
  }

  [[nodiscard]] bool is_value_type(const SyntaxNode& type) const {
    return is_among(type.kind, "primitive_type sized_type_specifier placeholder_type_specifier") ||
           (!surroundings_->macros.contains(type.text) && !surroundings_->reference_types.contains(type.text) &&
            type.kind == "type_identifier");
  }

  [[nodiscard]] bool is_passed_by_value(const SyntaxNode& call, std::ptrdiff_t position) const {
    const SyntaxNode& callee = call["function"];
    if (call.kind != "call_expression" || contains(callee.text, "&")) return false;
    if (surroundings_->is_expression_macro(callee.text)) {
      const SyntaxNode* operation = nullptr;
      return access_to(call, operation) == Access::read;
    }
    if (callee.kind == "primitive_type") return true;
    if (!is_among(callee.kind, "identifier template_function")) return false;
    const std::string_view name = name_in(callee).text;
    bool is_known = is_by_value_builtin(name);
    for (const SourceFunction* const function : surroundings_->functions) {
      if (function->name != name) continue;
      if (position >= std::ssize(function->parameters)) return false;
      const Declaration& parameter = function->parameters[position];
      if (parameter.name.empty() || parameter.is_reference ||
          !(parameter.is_pointer || is_value_type((*parameter.node->parent)["type"])))
        return false;
      is_known = true;
    }
    return is_known;
  }

  const Surroundings* surroundings_;
};

// An operator or a constructor that takes a number by reference is called without a name that could be looked up.
bool takes_numbers_by_reference_unseen(const SourceFunction* function) {
  const bool is_implicit = function->node->kind == "function_definition" &&
                           (!(*function->node)["type"] || function->name.starts_with("operator"));
  return is_implicit && std::ranges::any_of(function->parameters, [](const Declaration& it) {
           return it.is_reference && it.type != NumberType::unknown &&
                  is_among((*it.node->parent)["type"].kind, "primitive_type sized_type_specifier");
         });
}

void require_structured(const SourceIndex& file, const SourceFunction& function) {
  if (function.node->kind != "function_definition" || function.node->has_error)
    throw Error("the function on line {} cannot be parsed as a whole", function.first_line);
  if (file.is_split_by_conditional(*function.node)) throw Error("an #if cuts through the function's statements");
  if (contains_word(function.body().text, "goto")) throw Error("the function has a goto");
  const std::string code = without_comments(file.text_of(function.body()));
  if (std::ranges::count(lex(code).directives, "include", &Directive::name) > 0)
    throw Error("the function includes another file");
}

const SyntaxNode& scope_of(const Declaration& declaration, const SourceFunction& function) {
  if (function.parameter_index(&declaration)) return function.body();
  return declaration.node->ancestor(
      "compound_statement for_statement for_range_loop if_statement while_statement switch_statement "
      "lambda_expression");
}

void find_uses(LocalVariable& variable, const Surroundings& surroundings) {
  const AccessReader reader(surroundings);
  const bool is_array = variable.declaration->is_array && !variable.is_parameter();
  const bool is_exposed = std::ranges::any_of(surroundings.functions, takes_numbers_by_reference_unseen);
  const std::size_t start = name_in(*variable.declaration->node).end();
  variable.scope->walk([&](const SyntaxNode& node) {
    if (node.end() <= start) return false;
    if (!node.children.empty() || node.kind == "field_identifier") return true;
    if (node.text == variable.name()) {
      variable.uses.push_back(is_exposed ? VariableUse{&node} : reader.use_of(node, is_array));
    } else if (surroundings.expands_to(node.text, variable.name())) {
      variable.uses.push_back(is_exposed ? VariableUse{&node} : reader.use_in_macro(node, is_array));
    }
    return true;
  });
}

}  // namespace

void Surroundings::read(std::string_view text) {
  const LexedSource lexed = lex(text);
  for (const Directive& directive : lexed.directives) {
    const std::string_view name = leading_word(directive.rest);
    if (directive.name == "define") macros.emplace(name, without_comments(directive.rest.substr(name.size())));
  }
  for (auto word = lexed.words.begin(); word != lexed.words.end(); ++word) {
    if (*word != "typedef" && *word != "using") continue;
    const auto end = std::find(word, lexed.words.end(), ";");
    if (std::find(word, end, "&") != end) reference_types.emplace(*word == "using" ? word[1] : end[-1]);
  }
}

bool Surroundings::expands_to(std::string_view name, std::string_view word) const {
  return expands_to_word(*this, name, word, 0);
}

bool Surroundings::is_expression_macro(std::string_view name) const { return only_computes(*this, name, 0); }

std::string_view LocalVariable::specifiers() const {
  return trim(statement().text.substr(0, statement()["declarator"].begin - statement().begin));
}

void LocalVariable::require_plain_uses() const {
  if (is_shadowed) throw Error("{} is declared again in its scope", name());
  const auto escape = std::ranges::find(uses, Access::escape, &VariableUse::access);
  if (escape != uses.end())
    throw Error("line {} may take the address of {}, or bind a reference to it", escape->node->first_line(), name());
}

FunctionVariables::FunctionVariables(const SourceIndex& file, const SourceFunction& function,
                                     const Surroundings& surroundings)
    : surroundings_(&surroundings) {
  require_structured(file, function);
  for (const auto* const declarations : {&function.parameters, &function.locals}) {
    for (const Declaration& it : *declarations) {
      if (!it.name.empty()) variables_.push_back({&it, &scope_of(it, function)});
    }
  }
  for (LocalVariable& variable : variables_) {
    find_uses(variable, surroundings);
    variable.is_shadowed = std::ranges::any_of(variables_, [&](const LocalVariable& other) {
      return &other != &variable && other.name() == variable.name() &&
             encloses(*variable.scope, other.declaration->node->begin);
    });
  }
}

const LocalVariable* FunctionVariables::visible_at(std::string_view name, std::size_t offset) const {
  for (const LocalVariable& it : variables_ | std::views::reverse) {
    if (it.name() == name && it.declaration->node->end() <= offset && encloses(*it.scope, offset)) return &it;
  }
  return nullptr;
}

bool FunctionVariables::depends_on_thread(const LocalVariable& variable) const {
  return is_per_thread(variable.initial_value(), 0) || std::ranges::any_of(variable.uses, [&](const VariableUse& it) {
           return it.operation != nullptr && is_per_thread((*it.operation)["right"], 0);
         });
}

bool FunctionVariables::is_per_thread(const SyntaxNode& value, int depth) const {
  if (depth > deepest_definition || contains_word(value.text, "sizeof")) return false;
  return std::ranges::any_of(value.tokens, [&](const Token& it) {
    if (is_among(it.text, "threadIdx hipThreadIdx_x get_global_id get_local_id")) return true;
    const LocalVariable* const variable = visible_at(it.text, value.begin);
    if (variable == nullptr) return surroundings_->expands_to(it.text, "threadIdx");
    return is_per_thread(variable->initial_value(), depth + 1);
  });
}

bool FunctionVariables::may_hold_product(const LocalVariable& variable) const { return may_hold_product(variable, 0); }

bool FunctionVariables::may_hold_product(const LocalVariable& variable, int depth) const {
  const Declaration& declaration = *variable.declaration;
  if (declaration.type == NumberType::integer) return false;
  if (depth > deepest_definition || declaration.is_reference || may_be_product(variable.initial_value(), depth + 1))
    return true;
  return std::ranges::any_of(variable.uses, [&](const VariableUse& use) {
    if (use.access != Access::write) return use.access == Access::escape;
    const std::string_view sign = (*use.operation)["operator"].text;
    return is_among(sign, "*= /=") || (sign == "=" && may_be_product((*use.operation)["right"], depth + 1));
  });
}

// A division may become a multiplication, and most functions end in one.
bool FunctionVariables::may_be_product(const SyntaxNode& value, int depth) const {
  const SyntaxNode& bare = without_casts(value);
  if (!bare || bare.kind == "number_literal") return false;
  if (bare.kind == "binary_expression") {
    // The compiler may share a product in a sum with other statements, and fuses it by how often it is used.
    const auto has_product = [&](const SyntaxNode& term) {
      return is_among(without_casts(term).kind, "binary_expression call_expression unary_expression") &&
             may_be_product(term, depth);
    };
    return !is_among(bare["operator"].text, "+ -") || has_product(bare["left"]) || has_product(bare["right"]);
  }
  if (bare.kind == "unary_expression") return may_be_product(bare["argument"], depth);
  if (bare.kind == "assignment_expression") return may_be_product(bare["right"], depth);
  if (bare.kind == "conditional_expression")
    return may_be_product(bare["consequence"], depth) || may_be_product(bare["alternative"], depth);
  if (bare.kind == "call_expression") {
    const std::string_view callee = bare["function"].text;
    return is_cast_name(callee) ? may_be_product(bare["arguments"].child(0), depth)
                                : !is_among(callee, "fma fmaf fmin fminf fmax fmaxf min max floor floorf ceil ceilf");
  }
  const LocalVariable* const base = visible_at(base_variable(bare).text, bare.begin);
  if (base == nullptr) return true;
  return !base->declaration->is_in_memory && may_hold_product(*base, depth);
}

}  // namespace regpress
