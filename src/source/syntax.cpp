#include "source/syntax.hpp"

#include <tree_sitter/api.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/non_copyable.hpp"
#include "base/text.hpp"

extern "C" const TSLanguage* tree_sitter_cuda();

namespace regpress {
namespace {

// A deeper subtree becomes one token, so that recursion over the tree cannot overflow the stack.
constexpr int max_depth = 300;

const SyntaxNode& no_node() {
  static const SyntaxNode nothing;
  return nothing;
}

class TreeConverter : NonCopyable {
 public:
  TreeConverter(TSNode root, std::string_view code, std::span<const std::size_t> line_starts,
                std::vector<Token>& tokens)
      : cursor_(ts_tree_cursor_new(root)), code_(code), line_starts_(line_starts), tokens_(&tokens) {
    // Nodes hold spans of the tokens, so the vector must not reallocate.
    tokens.reserve(ts_node_descendant_count(root));
  }
  ~TreeConverter() { ts_tree_cursor_delete(&cursor_); }

  SyntaxNode copy(int depth) {
    const TSNode own = ts_tree_cursor_current_node(&cursor_);
    const char* const field = ts_tree_cursor_current_field_name(&cursor_);
    const std::size_t begin = ts_node_start_byte(own);
    SyntaxNode node{.kind = ts_node_type(own),
                    .field = field != nullptr ? field : "",
                    .begin = begin,
                    .text = code_.substr(begin, ts_node_end_byte(own) - begin),
                    .has_error = ts_node_has_error(own) || depth == max_depth};
    const std::size_t first_token = tokens_->size();
    if (depth < max_depth && !node.kind.ends_with("_literal") && ts_tree_cursor_goto_first_child(&cursor_)) {
      do {
        const bool is_named = ts_node_is_named(ts_tree_cursor_current_node(&cursor_));
        if (SyntaxNode child = copy(depth + 1); is_named || !child.field.empty())
          node.children.push_back(std::move(child));
      } while (ts_tree_cursor_goto_next_sibling(&cursor_));
      ts_tree_cursor_goto_parent(&cursor_);
    } else if (!node.text.empty()) {
      const auto line = std::ranges::upper_bound(line_starts_, begin);
      tokens_->push_back(
          {node.text, static_cast<int>(line - line_starts_.begin()), static_cast<int>(begin - line[-1]) + 1});
    }
    node.tokens = Tokens(*tokens_).subspan(first_token);
    return node;
  }

 private:
  TSTreeCursor cursor_;
  std::string_view code_;
  std::span<const std::size_t> line_starts_;
  std::vector<Token>* tokens_;
};

bool is_name(const SyntaxNode& node) {
  return (node.kind.ends_with("identifier") && node.kind != "qualified_identifier") ||
         is_among(node.kind, "operator_name operator_cast destructor_name");
}

const SyntaxNode& part_with_name(const SyntaxNode& node) {
  for (const std::string_view field : {"declarator", "name", "field"}) {
    if (node[field]) return node[field];
  }
  const bool wraps_one = is_among(
      node.kind,
      "reference_declarator parenthesized_declarator variadic_declarator attributed_declarator dependent_name");
  return wraps_one ? node.child(0) : no_node();
}

void link_parents(SyntaxNode& node) {
  for (SyntaxNode& child : node.children) {
    child.parent = &node;
    link_parents(child);
  }
}

}  // namespace

bool Token::is_name() const { return is_word_character(text.front()) && !is_digit(text.front()); }

const SyntaxNode& SyntaxNode::operator[](std::string_view child_field) const {
  const auto found = std::ranges::find(children, child_field, &SyntaxNode::field);
  return found == children.end() ? no_node() : *found;
}

const SyntaxNode& SyntaxNode::child(std::size_t index) const {
  return index < children.size() ? children[index] : no_node();
}

const SyntaxNode& SyntaxNode::child_of_kind(std::string_view child_kind) const {
  const auto found = std::ranges::find(children, child_kind, &SyntaxNode::kind);
  return found == children.end() ? no_node() : *found;
}

const SyntaxNode& SyntaxNode::ancestor(std::string_view spaced_kinds) const {
  const SyntaxNode* found = parent;
  while (found != nullptr && !is_among(found->kind, spaced_kinds)) found = found->parent;
  return found == nullptr ? no_node() : *found;
}

void SyntaxNode::walk(const std::function<bool(const SyntaxNode&)>& visit) const {
  if (!visit(*this)) return;
  for (const SyntaxNode& it : children) it.walk(visit);
}

SyntaxTree::SyntaxTree(std::string masked, std::span<const std::size_t> line_starts) : code_(std::move(masked)) {
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_cuda());
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
      ts_parser_parse_string(parser.get(), nullptr, code_.data(), static_cast<std::uint32_t>(code_.size())),
      ts_tree_delete);
  if (!tree) throw Error("it cannot be parsed");
  root_ = TreeConverter(ts_tree_root_node(tree.get()), code_, line_starts, tokens_).copy(0);
  link_parents(root_);
}

const SyntaxNode& name_in(const SyntaxNode& node) {
  const SyntaxNode* part = &node;
  while (*part && !is_name(*part)) part = &part_with_name(*part);
  return *part;
}

}  // namespace regpress
