#include "commands/tune/triton/inductor.hpp"

#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "base/environment.hpp"
#include "base/json.hpp"
#include "commands/tune/triton/source.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

BlockSizes sizes_member(const JsonValue& object) {
  BlockSizes sizes;
  for (const auto& it : object["sizes"].GetObject()) sizes[it.name.GetString()] = it.value.GetInt();
  return sizes;
}

}  // namespace

fs::path inductor_cache_folder() {
  std::array<char, 4096> buffer{};
  passwd entry{};
  passwd* user = nullptr;
  ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &user);
  const std::string name =
      environment("LOGNAME").value_or(environment("USER").value_or(user != nullptr ? user->pw_name : ""));
  return environment("TORCHINDUCTOR_CACHE_DIR").value_or(fs::temp_directory_path() / ("torchinductor_" + name));
}

std::optional<InductorKernel> read_inductor_kernel(const TritonSource& source, const Words& program) {
  std::error_code missing;
  const fs::path file = fs::canonical(source.ir.definition.file, missing);
  if (missing || file.parent_path().parent_path() != fs::canonical(inductor_cache_folder(), missing) || missing)
    return std::nullopt;
  const auto beside_binary = [&](const char* extension) {
    return fs::path(source.binary).replace_extension(extension);
  };
  const rapidjson::Document answer = parse_json(
      run_triton_worker(source.python, {"sizes", file, beside_binary(".ttir"), beside_binary(".json")}, "inductor.py"));
  InductorKernel kernel{.key = std::string(json_string(answer, "key").value_or("")), .sizes = sizes_member(answer)};
  for (const JsonValue& it : answer["others"].GetArray())
    kernel.other_irs[sizes_member(it)] = json_string(it, "ir").value_or("");
  const auto script = std::ranges::find_if(program, [](const std::string& it) { return it.ends_with(".py"); });
  if (script != program.end()) kernel.script = fs::canonical(*script, missing);
  return kernel;
}

BlockSizes block_sizes_in(const Change& change) {
  BlockSizes sizes = change.keywords;
  std::erase_if(sizes, [](const auto& it) { return is_launch_option(it.first); });
  return sizes;
}

Reshape tiles_for(const InductorKernel& kernel, const Change& change) {
  Reshape tiles{.from = {1, 1, 1}, .to = {1, 1, 1}};
  for (const auto& [name, size] : block_sizes_in(change)) {
    if (name != "XBLOCK" && name != "YBLOCK") continue;
    const std::size_t axis = name == "XBLOCK" ? 0 : 1;
    tiles.from.at(axis) = kernel.sizes.at(name);
    tiles.to.at(axis) = size;
  }
  return tiles;
}

std::string lookup_table_entry(const TritonSource& source, const InductorKernel& kernel, const Change& change) {
  std::map<std::string, int> settings = change.keywords;
  settings.insert(kernel.sizes.begin(), kernel.sizes.end());
  settings.insert({{"num_warps", source.ir.warps}, {"num_stages", source.stages}});
  Words items;
  for (const auto& [name, value] : settings) items.push_back(fmt::format(R"("{}": {})", name, value));
  return fmt::format(R"(torch._inductor.config.autotune_lookup_table["{}"] = {{{}}})", kernel.key,
                     fmt::join(items, ", "));
}

}  // namespace regpress
