#include "capture/manifest.hpp"

#include <algorithm>
#include <utility>

#include "base/buffer.hpp"
#include "base/json.hpp"
#include "base/output.hpp"
#include "base/text.hpp"
#include "capture/chunks.hpp"

namespace regpress::capture {
namespace {

constexpr std::string_view format_name = "regpress capture";

// Bytes that JSON holds as hexadecimal digits.
template <typename Text>
struct Hex {
  Text* bytes;
};

// One list of fields serves for reading and for writing. Older captures lack those that go to `added`.
template <typename T>
void fields(auto&& archive, T& it) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Region>) {
    archive("name", it.name, "address", it.address, "bytes", it.bytes, "chunks", it.chunks);
    const Hex array{&it.array};
    archive.added("host", it.is_host, "partial", it.is_partial, "array", array, "module", it.module, "result",
                  it.result);
  } else if constexpr (std::is_same_v<Plain, Texture>) {
    const std::array descriptors = {Hex{&it.resource}, Hex{&it.sampling}, Hex{&it.view}};
    archive("handle", it.handle, "resource", descriptors[0], "sampling", descriptors[1], "view", descriptors[2]);
  } else if constexpr (std::is_same_v<Plain, GraphStep>) {
    const Hex parameters{&it.parameters};
    archive("kernel", it.kernel, "shape", it.shape, "parameters", parameters, "wanted", it.is_wanted, "target",
            it.target, "source", it.source, "bytes", it.bytes, "value", it.value, "value_bytes", it.value_bytes);
  } else if constexpr (std::is_same_v<Plain, GraphLaunch>) {
    archive("steps", it.steps, "regions", it.regions, "textures", it.textures);
  } else if constexpr (std::is_same_v<Plain, Shape>) {
    const Hex parameters{&it.parameters};
    const Hex varying{&it.varying_parameters};
    archive("grid", it.grid, "block", it.block, "cluster", it.cluster, "dynamic_shared_bytes", it.dynamic_shared_bytes,
            "cooperative", it.is_cooperative, "launches", it.launches, "total_us", it.total_us, "median_us",
            it.median_us, "taken", it.recorded_launch, "taken_us", it.recorded_us, "obstacle", it.obstacle,
            "parameters", parameters, "regions", it.regions, "replay_us", it.replay_us, "counts", it.counts);
    archive.added("aliased_launches", it.aliased_launches, "skipped_launches", it.skipped_launches, "textures",
                  it.textures, "reproduction", it.reproduction, "varying_parameters", varying, "untimed_launches",
                  it.untimed_launches);
  } else if constexpr (std::is_same_v<Plain, SiteCount>) {
    archive("line", it.line, "access", it.is_access, "runs", it.runs, "threads", it.threads, "passes", it.passes,
            "sectors", it.sectors, "l2_runs", it.l2_runs, "l2_sectors", it.l2_sectors, "memory_runs", it.memory_runs,
            "memory_sectors", it.memory_sectors, "new_sectors", it.new_sectors);
  } else if constexpr (std::is_same_v<Plain, CapturedKernel>) {
    archive("symbol", it.symbol, "cubin", it.cubin, "ptx", it.ptx, "carveout", it.carveout, "obstacle", it.obstacle,
            "shapes", it.shapes);
    archive.added("library", it.library, "cupy_source", it.cupy_source);
  } else {
    archive("command", it.command, "gpu", it.gpu, "architecture", it.architecture, "programs", it.loaded_binaries,
            "faults", it.errors, "kernels", it.kernels);
    archive.added("complete", it.is_complete, "graphs", it.graphs, "stopped", it.was_stopped, "timed_only",
                  it.is_timed_only);
  }
}

template <typename T>
concept List = requires(T list) { list.begin(); } && !std::is_same_v<T, std::string>;

template <typename T>
concept Nullable = std::is_same_v<T, std::optional<bool>> || std::is_same_v<T, std::optional<std::uint64_t>>;

// Readers ignore the fields that they do not know, so a capture needs format 2 only if its replay needs those.
int oldest_format_for(const Manifest& manifest) {
  const auto needs_more = [](const Shape& shape) {
    return !shape.textures.empty() || std::ranges::any_of(shape.regions, &Region::is_host);
  };
  const auto has_such_shape = [&](const CapturedKernel& it) { return std::ranges::any_of(it.shapes, needs_more); };
  const auto is_compressed = [](const CapturedKernel& it) { return it.cubin.ends_with(".zst"); };
  return std::ranges::any_of(manifest.kernels, has_such_shape) || std::ranges::any_of(manifest.kernels, is_compressed)
             ? format_version
             : 1;
}

class Writer {
 public:
  Writer() { json_.SetIndent(' ', 1); }

  void operator()(const char* key, const auto& value, const auto&... rest) {
    json_.Key(key);
    put(value);
    if constexpr (sizeof...(rest) > 0) (*this)(rest...);
  }

  void added(const auto&... keys_and_values) { (*this)(keys_and_values...); }

  std::string document(const Manifest& manifest) {
    json_.StartObject();
    (*this)("format", std::string(format_name), "version", oldest_format_for(manifest));
    fields(*this, manifest);
    json_.EndObject();
    return std::string(text_.GetString()) + "\n";
  }

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      json_.Bool(value);
    } else if constexpr (std::is_integral_v<T>) {
      json_.Int64(static_cast<std::int64_t>(value));
    } else if constexpr (std::is_same_v<T, std::optional<double>>) {
      value ? json_.Double(*value) : json_.Null();
    } else if constexpr (Nullable<T>) {
      value ? put(*value) : static_cast<void>(json_.Null());
    } else if constexpr (std::is_same_v<T, std::string>) {
      json_.String(value.c_str());
    } else if constexpr (std::is_same_v<T, Reproduction>) {
      put(std::string(reproduction_ids.at(static_cast<std::size_t>(value))));
    } else if constexpr (std::is_same_v<T, Hex<const std::string>>) {
      const std::vector<std::uint8_t> bytes(value.bytes->begin(), value.bytes->end());
      put(fmt::format("{:02x}", fmt::join(bytes, "")));
    } else if constexpr (List<T>) {
      json_.StartArray();
      for (const auto& item : value) put(item);
      json_.EndArray();
    } else {
      json_.StartObject();
      fields(*this, value);
      json_.EndObject();
    }
  }

  rapidjson::StringBuffer text_;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> json_{text_};
};

class Reader {
 public:
  explicit Reader(const JsonValue& object) : object_(&object) {}

  void operator()(const char* key, auto& value, auto&&... rest) const {
    const JsonValue* const member = json_member(*object_, key);
    if (member == nullptr || !get(*member, value))
      throw Error("the capture is damaged: its \"{}\" is missing or wrong", key);
    if constexpr (sizeof...(rest) > 0) (*this)(rest...);
  }

  void added(const char* key, auto& value, auto&&... rest) const {
    if (json_member(*object_, key) != nullptr) (*this)(key, value);
    if constexpr (sizeof...(rest) > 0) added(rest...);
  }

 private:
  template <typename T>
  static bool get(const JsonValue& json, T& value) {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      if (!json.IsInt64() || !std::in_range<T>(json.GetInt64())) return false;
      value = static_cast<T>(json.GetInt64());
    } else if constexpr (Nullable<T>) {
      return json.IsNull() || get(json, value.emplace());
    } else if constexpr (List<T>) {
      if (!json.IsArray()) return false;
      if constexpr (requires { value.resize(0); }) value.resize(json.Size());
      unsigned at = 0;
      return value.size() == json.Size() &&
             std::ranges::all_of(value, [&](auto& item) { return get(json[at++], item); });
    } else {
      fields(Reader(json), value);
    }
    return true;
  }

  static bool get(const JsonValue& json, bool& value) {
    value = json.IsTrue();
    return json.IsBool();
  }

  static bool get(const JsonValue& json, std::optional<double>& value) {
    if (json.IsNumber()) value = json.GetDouble();
    return json.IsNull() || value >= 0;
  }

  static bool get(const JsonValue& json, std::string& value) {
    if (json.IsString()) value = json.GetString();
    return json.IsString();
  }

  static bool get(const JsonValue& json, Reproduction& value) {
    const auto* const id = std::ranges::find(reproduction_ids, json.IsString() ? json.GetString() : "");
    if (id != reproduction_ids.end()) value = static_cast<Reproduction>(id - reproduction_ids.begin());
    return id != reproduction_ids.end();
  }

  static bool get(const JsonValue& json, const Hex<std::string>& value) {
    std::string digits;
    if (!get(json, digits) || digits.size() % 2 != 0) return false;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
      const auto byte = parse_integer<std::uint8_t>(std::string_view(digits).substr(at, 2), 16);
      if (!byte) return false;
      *value.bytes += static_cast<char>(*byte);
    }
    return true;
  }

  const JsonValue* object_;
};

void check_file_name(const std::string& file) {
  if (file.starts_with('.') || !std::ranges::all_of(file, [](char c) { return is_word_character(c) || c == '.'; }))
    throw Error("the capture is damaged: '{}' is not the name of one of its files", file);
}

void check_shape(const Shape& shape) {
  if (!is_possible_block(shape.block)) throw Error("the capture is damaged: a launch has an impossible block");
  if (!is_possible_grid(shape.grid)) throw Error("the capture is damaged: a launch has an impossible grid");
  for (const Region& region : shape.regions) {
    if (region.chunks.size() != chunk_count(region.bytes))
      throw Error("the capture is damaged: some memory has too few or too many chunks");
    std::ranges::for_each(region.chunks, check_file_name);
    std::ranges::for_each(region.result, check_file_name);
  }
}

}  // namespace

double CapturedKernel::total_us() const {
  double total = 0;
  for (const Shape& shape : shapes) total += shape.total_us.value_or(0);
  return total;
}

std::uint64_t CapturedKernel::untimed_launches() const {
  std::uint64_t total = 0;
  for (const Shape& shape : shapes) total += shape.untimed_launches;
  return total;
}

std::uint64_t CapturedKernel::launches() const {
  std::uint64_t total = 0;
  for (const Shape& shape : shapes) total += shape.launches;
  return total;
}

void Shape::add_variation(std::string_view one, std::string_view other) {
  varying_parameters.resize(std::max({varying_parameters.size(), one.size(), other.size()}));
  for (std::size_t at = 0; at < varying_parameters.size(); ++at) {
    if (at >= one.size() || at >= other.size() || one[at] != other[at]) varying_parameters[at] = 1;
  }
}

void Shape::drop_recording(std::string reason) {
  recorded_launch = 0;
  recorded_us.reset();
  parameters.clear();
  regions.clear();
  textures.clear();
  reproduction = Reproduction::unchecked;
  obstacle = std::move(reason);
}

double Manifest::total_us() const {
  double total = 0;
  for (const CapturedKernel& kernel : kernels) total += kernel.total_us();
  return total;
}

std::optional<double> Manifest::share_of(const CapturedKernel& kernel) const {
  const double total = total_us();
  return total > 0 ? std::optional(kernel.total_us() / total) : std::nullopt;
}

std::set<std::string> Manifest::chunks() const {
  std::set<std::string> names;
  const auto add = [&](const std::vector<Region>& regions) {
    for (const Region& region : regions) {
      names.insert(region.chunks.begin(), region.chunks.end());
      names.insert(region.result.begin(), region.result.end());
    }
  };
  for (const CapturedKernel& kernel : kernels) {
    for (const Shape& shape : kernel.shapes) add(shape.regions);
  }
  for (const GraphLaunch& graph : graphs) add(graph.regions);
  return names;
}

std::uint64_t bytes_in(const std::vector<Region>& regions) {
  std::uint64_t total = 0;
  for (const Region& region : regions) total += region.bytes;
  return total;
}

bool is_capture(const std::filesystem::path& folder) {
  std::error_code missing;
  return std::filesystem::is_regular_file(folder / manifest_name, missing) &&
         std::filesystem::is_directory(folder / "code", missing);
}

Manifest parse_manifest(std::string_view text) {
  const rapidjson::Document document = parse_json(text);
  if (json_string(document, "format") != format_name) throw Error("it is not a capture of regpress");
  if (const auto version = json_integer(document, "version"); version < 1 || version > format_version)
    throw Error("it is a capture of format {}, and this regpress reads formats 1 to {}", version.value_or(0),
                format_version);
  Manifest manifest;
  fields(Reader(document), manifest);
  for (const CapturedKernel& kernel : manifest.kernels) {
    check_file_name(kernel.cubin);
    check_file_name(kernel.ptx);
    check_file_name(kernel.cupy_source);
    if (kernel.shapes.empty()) throw Error("the capture is damaged: {} has no launch", kernel.symbol);
    std::ranges::for_each(kernel.shapes, check_shape);
  }
  return manifest;
}

Manifest read_manifest(const std::filesystem::path& file) { return parse_manifest(Buffer::open(file)->bytes()); }

void write_manifest(const std::filesystem::path& file, const Manifest& manifest) {
  write_file(file, Writer().document(manifest));
}

}  // namespace regpress::capture
