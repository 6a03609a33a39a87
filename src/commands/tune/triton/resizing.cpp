#include "commands/tune/triton/resizing.hpp"

#include "commands/tune/triton/source.hpp"

namespace regpress {
namespace {

std::map<std::string, int> numbers_in(const JsonValue& object) {
  std::map<std::string, int> numbers;
  for (const auto& it : object.GetObject()) numbers[it.name.GetString()] = it.value.GetInt();
  return numbers;
}

}  // namespace

Resizing resizing_in(const JsonValue& answer) {
  Resizing resizing{.sizes = numbers_in(answer["sizes"]), .axes = numbers_in(answer["axes"])};
  for (const JsonValue& it : answer["others"].GetArray())
    resizing.other_irs[numbers_in(it["sizes"])] = json_string(it, "ir").value_or("");
  return resizing;
}

BlockSizes block_sizes_in(const Change& change) {
  BlockSizes sizes = change.keywords;
  std::erase_if(sizes, [](const auto& it) { return !is_block_size(it.first); });
  return sizes;
}

Reshape tiles_for(const Resizing& resizing, const Change& change) {
  Reshape tiles{.from = {1, 1, 1}, .to = {1, 1, 1}};
  for (const auto& [name, size] : block_sizes_in(change)) {
    const auto axis = resizing.axes.find(name);
    if (axis == resizing.axes.end()) continue;
    tiles.from.at(axis->second) *= resizing.sizes.at(name);
    tiles.to.at(axis->second) *= size;
  }
  return tiles;
}

}  // namespace regpress
