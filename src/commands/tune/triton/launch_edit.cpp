#include "commands/tune/triton/launch_edit.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "commands/tune/triton/gluon.hpp"
#include "commands/tune/triton/source.hpp"

namespace regpress {
namespace {

void add_worker_edits(Patch& patch, const std::string& file, const std::string& kernel, std::string_view json) {
  const std::string text(Buffer::open(file)->bytes());
  const rapidjson::Document answer = parse_json(json);
  std::set<TextEdit> edits;
  for (const JsonValue& it : answer.GetArray()) {
    edits.insert({static_cast<std::size_t>(json_integer(it, "offset").value_or(0)),
                  static_cast<std::size_t>(json_integer(it, "length").value_or(0)),
                  std::string(json_string(it, "text").value_or(""))});
  }
  const bool is_taken = !patch.launches.emplace(file, kernel).second;
  if (is_taken && !std::ranges::includes(patch.edits[file], edits))
    throw Error("the same launch is patched for another specialisation of the kernel");
  patch.edits[file].merge(edits);
  patch.texts[file] = text;
}

}  // namespace

std::string objection_to_launch_edit(const Candidate& candidate) {
  const Verification verification = candidate.variant.verification;
  if (!candidate.is_legal()) return candidate.legality.objection;
  if (candidate.legality.edit_class == EditClass::silent && verification == Verification::not_run)
    return "a block size is patched only once `tune --assume sizes --run` has compared the output";
  if (verification > Verification::within_tolerance) return "its output could not be verified";
  if (candidate.reorders_sums && verification == Verification::not_run)
    return "other warps add in another order, and only `tune --run` can compare the output";
  return "";
}

void add_launch_edit(Patch& patch, const TunableKernel& tunable, const Change& change) {
  const TritonSource& source = *tunable.triton;
  if (const auto& inductor = source.inductor) {
    if (inductor->script.empty()) throw Error("only `tune --run python SCRIPT.py` knows which file sets it");
    const std::string line =
        fmt::format("{}  # regpress: {}", lookup_table_entry(source, *inductor, change), source.ir.kernel);
    add_worker_edits(patch, inductor->script, inductor->key,
                     run_triton_worker(source.python, {"inductor-edit", inductor->script, inductor->key, line}));
    return;
  }
  if (source.is_generated) throw Error("Inductor generates its launch, and reads back no settings for it");
  if (!source.python_file) throw Error("its Python file was not found; --source-root says where it is");
  const std::string file = *source.python_file;
  Words arguments = {"edit", file, source.function()};
  const auto add = [&](const std::map<std::string, int>& settings) {
    for (const auto& [name, value] : settings) arguments.push_back(fmt::format("{}={}", name, value));
  };
  if (!block_sizes_in(change).empty() && !source.resizing.knows_grid())
    throw Error("a block size is yours to change, with its grid");
  add({{"num_warps", source.ir.warps}, {"num_stages", source.stages}});
  add(source.resizing.sizes);
  add(requested_split(source.ir.partitions));
  arguments.emplace_back("to");
  add(triton_keywords(tunable, change).value_or(std::map<std::string, int>{}));
  add_worker_edits(patch, file, source.ir.kernel, run_triton_worker(source.python, arguments));
}

}  // namespace regpress
