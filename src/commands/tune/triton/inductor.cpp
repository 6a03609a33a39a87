#include "commands/tune/triton/inductor.hpp"

#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "base/environment.hpp"
#include "base/json.hpp"
#include "commands/tune/triton/source.hpp"

namespace regpress {

namespace fs = std::filesystem;

fs::path inductor_cache_folder() {
  std::array<char, 4096> buffer{};
  passwd entry{};
  passwd* user = nullptr;
  ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &user);
  const std::string name =
      environment("LOGNAME").value_or(environment("USER").value_or(user != nullptr ? user->pw_name : ""));
  return environment("TORCHINDUCTOR_CACHE_DIR").value_or(fs::temp_directory_path() / ("torchinductor_" + name));
}

void read_inductor_kernel(TritonSource& source, const Words& program) {
  std::error_code missing;
  const fs::path file = fs::canonical(source.ir.definition.file, missing);
  if (missing || file.parent_path().parent_path() != fs::canonical(inductor_cache_folder(), missing) || missing) return;
  const rapidjson::Document answer = parse_json(run_triton_worker(
      source.python, {"inductor-resize", file, source.file_with(".ttir"), source.file_with(".json")}));
  InductorKernel kernel{.key = std::string(json_string(answer, "key").value_or(""))};
  const auto script = std::ranges::find_if(program, [](const std::string& it) { return it.ends_with(".py"); });
  if (script != program.end()) kernel.script = fs::canonical(*script, missing);
  source.inductor = kernel;
  source.resizing = resizing_in(answer);
}

std::string lookup_table_entry(const TritonSource& source, const InductorKernel& kernel, const Change& change) {
  std::map<std::string, int> settings = change.keywords;
  settings.insert(source.resizing.sizes.begin(), source.resizing.sizes.end());
  settings.insert({{"num_warps", source.ir.warps}, {"num_stages", source.stages}});
  Words items;
  for (const auto& [name, value] : settings) items.push_back(fmt::format(R"("{}": {})", name, value));
  return fmt::format(R"(torch._inductor.config.autotune_lookup_table["{}"] = {{{}}})", kernel.key,
                     fmt::join(items, ", "));
}

}  // namespace regpress
