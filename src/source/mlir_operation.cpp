#include "source/mlir_operation.hpp"

#include <algorithm>

namespace regpress {
namespace {

// Code from Triton's own library counts as the line that calls it.
NamedLocation resolve(std::string_view text, const MlirAliases& aliases, int& steps_left) {
  if (--steps_left < 0) return {};
  if (aliases.contains(text)) return resolve(aliases.at(text), aliases, steps_left);
  const auto inside = [&](std::size_t open) { return text.substr(open + 1, text.size() - open - 2); };
  if (text.starts_with("loc(")) return resolve(inside(text.find('(')), aliases, steps_left);
  if (text.starts_with("fused["))
    return resolve(split_outside_brackets(inside(text.find('[')), ",").front(), aliases, steps_left);
  if (text.starts_with("callsite(")) {
    const auto frames = split_outside_brackets(inside(text.find('(')), " at ");
    const NamedLocation callee = resolve(frames.front(), aliases, steps_left);
    NamedLocation caller = resolve(frames.back(), aliases, steps_left);
    const std::string& file = callee.location.file;
    if (!callee.location.has_line() || contains(file, "/triton/language/") || contains(file, "/gluon/language/"))
      return caller;
    return {callee.name.empty() ? caller.name : callee.name, callee.location};
  }
  if (!text.starts_with('"')) return {};
  const std::string_view quoted = before(text.substr(1), "\"");
  const std::size_t end = quoted.size() + 2;
  if (end < text.size() && text[end] == '(') return {quoted, resolve(inside(end), aliases, steps_left).location};
  const std::string_view line = leading_word(text.substr(std::min(text.size(), end + 1)));
  return {"", {std::string(quoted), parse_integer(line).value_or(0)}};
}

}  // namespace

std::vector<std::string_view> IrOperation::result_types() const {
  const auto arrow = split_outside_brackets(text, " -> ");
  std::string_view types = arrow.size() > 1 ? split_outside_brackets(arrow.back(), " : ").front()
                                            : split_outside_brackets(text, " : ").back();
  types = split_outside_brackets(split_outside_brackets(types, " {").front(), " to ").back();
  if (types.starts_with('(')) types = types.substr(1, types.rfind(')') - 1);
  std::vector<std::string_view> all = split_outside_brackets(types, ",");
  if (all.size() > results.size() && name != "tt.addptr") all.erase(all.begin(), all.end() - std::ssize(results));
  all.resize(results.size());
  return all;
}

IrOperation operation_in(std::string_view line, const MlirAliases& aliases) {
  IrOperation it;
  const auto parts = split_outside_brackets(line, " loc");
  int steps = 200;
  if (parts.size() > 1) it.origin = resolve(line.substr(line.size() - parts.back().size() - 3), aliases, steps);
  it.text = parts.front();
  if (line.starts_with('%')) {
    for (const std::string_view group : split(before(it.text, " = "), ',')) {
      const int count = std::min(parse_integer(after(group, ":").value_or("")).value_or(0), 1024);
      const std::string name(trim(before(group, ":")));
      if (count == 0) it.results.push_back(name);
      for (int each = 0; each < count; ++each) it.results.push_back(name + "#" + std::to_string(each));
    }
    it.text = after(it.text, " = ").value_or("");
  }
  it.name = it.text.substr(it.text.starts_with('"') ? 1 : 0);
  it.name = it.name.substr(0, it.name.find_first_of(" \"("));
  return it;
}

std::vector<std::string_view> values_in(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1))
    names.push_back(text.substr(at, text.find_first_of(" ,:()[]", at) - at));
  return names;
}

}  // namespace regpress
