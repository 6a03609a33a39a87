#include "load/triton.hpp"

#include "base/buffer.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"

namespace regpress {

DeclaredLaunch triton_launch_in(std::string_view metadata, std::int64_t usual_lanes) {
  const rapidjson::Document document = parse_json(metadata);
  const JsonValue* const target = json_member(document, "target");
  const auto lanes = json_integer(target != nullptr ? *target : document, "warp_size").value_or(usual_lanes);
  const auto warps = json_integer(document, "num_warps").value_or(0);
  const auto shared = json_integer(document, "shared").value_or(-1);
  constexpr std::int64_t most = 1024;
  if (lanes < 1 || lanes > most || warps < 1 || warps > most || shared < 0 || shared > INT32_MAX)
    throw Error("its num_warps or shared is missing or out of range");
  return {.framework_threads = static_cast<int>(warps * lanes), .dynamic_shared_bytes = shared};
}

DeclaredLaunch triton_launch(const std::filesystem::path& file) {
  const std::filesystem::path metadata = std::filesystem::path(file).replace_extension(".json");
  std::error_code missing;
  if (!std::filesystem::is_regular_file(metadata, missing)) return {};
  const std::string text = decode_text(Buffer::open(metadata)->bytes());
  if (!contains(text, "\"num_warps\"")) return {};
  try {
    return triton_launch_in(text, file.extension() == ".hsaco" ? 64 : 32);
  } catch (const Error& error) {
    throw Error("Triton's metadata in {} cannot be used: {}", metadata.filename().string(), error.what());
  }
}

std::optional<TritonIr> triton_ir_beside(const std::filesystem::path& file) {
  const std::filesystem::path ir = std::filesystem::path(file).replace_extension(".ttgir");
  std::error_code missing;
  if (!std::filesystem::is_regular_file(ir, missing)) return std::nullopt;
  try {
    TritonIr read = read_triton_ir(decode_text(Buffer::open(ir)->bytes()));
    // Only Gluon knows the warps before the first pass.
    const std::filesystem::path first = std::filesystem::path(file).replace_extension(".source");
    read.is_gluon =
        std::filesystem::is_regular_file(first, missing) && contains(Buffer::open(first)->bytes(), "\"ttg.num-warps\"");
    return read;
  } catch (const Error& error) {
    throw Error("Triton's IR in {} cannot be used: {}", ir.filename().string(), error.what());
  }
}

}  // namespace regpress
