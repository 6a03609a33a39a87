#include "toolchain/cache.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "base/buffer.hpp"
#include "base/environment.hpp"
#include "base/output.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_cache_bytes = std::uintmax_t{512} << 20;
constexpr std::string_view extension = ".regpress-entry";

std::optional<fs::path> cache_folder() {
  if (const auto own = environment("REGPRESS_CACHE"))
    return *own == "off" ? std::nullopt : std::optional<fs::path>(*own);
  if (const auto usual = environment("XDG_CACHE_HOME")) return fs::path(*usual) / "regpress";
  const auto home = environment("HOME");
  return home ? std::optional(fs::path(*home) / ".cache/regpress") : std::nullopt;
}

std::string key_of(std::initializer_list<std::string_view> inputs) {
  llvm::BLAKE3 hash;
  for (const std::string_view input : inputs) {
    hash.update(fmt::format("{}:", input.size()));
    hash.update(llvm::StringRef(input));
  }
  return llvm::toHex(hash.final<20>(), true);
}

std::optional<std::string> look_up(const fs::path& entry) try {
  if (!fs::exists(entry)) return std::nullopt;
  const auto buffer = Buffer::open(entry);
  const Bytes packed = buffer->bytes();
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > max_cache_bytes) return std::nullopt;
  std::string content(size, '\0');
  if (ZSTD_decompress(content.data(), content.size(), packed.data(), packed.size()) != size) return std::nullopt;
  fs::last_write_time(entry, fs::file_time_type::clock::now());
  return content;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

// Evicts the least recently used entries.
void evict(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::directory_entry>> entries;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) entries.emplace_back(entry.last_write_time(), entry);
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [time, entry] : entries) {
    total += entry.file_size();
    if (total > max_cache_bytes) fs::remove(entry);
  }
}

bool store(const fs::path& entry, std::string_view content) try {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  std::string packed(ZSTD_compressBound(content.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), content.data(), content.size());
  if (ZSTD_isError(size) != 0) return false;
  fs::create_directories(entry.parent_path());
  write_file(entry, std::string_view(packed).substr(0, size));
  static std::once_flag evicted;
  std::call_once(evicted, evict, entry.parent_path());
  return true;
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace

std::string cached(std::initializer_list<std::string_view> inputs, const std::function<std::string()>& compute) {
  const auto folder = cache_folder();
  if (!folder) return compute();
  const fs::path entry = *folder / key_of(inputs).append(extension);
  if (auto content = look_up(entry)) return std::move(*content);
  std::string content = compute();
  store(entry, content);
  return content;
}

std::optional<fs::path> cached_files(std::span<const EmbeddedFile> files) try {
  const auto cache = cache_folder();
  if (!cache) return std::nullopt;
  std::string key;
  for (const EmbeddedFile& file : files) key = key_of({key, file.path, file.content});
  fs::path folder = fs::absolute(*cache) / ("headers-" + key.substr(0, 8));
  for (const EmbeddedFile& file : files) {
    const fs::path path = folder / file.path;
    if (fs::exists(path) && Buffer::open(path)->bytes() == file.content) continue;
    fs::create_directories(path.parent_path());
    write_file(path, file.content);
  }
  return folder;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

std::string identity_of(const std::string& program) {
  const fs::path file = fs::canonical(program);
  return fmt::format("{} {} {}", file.string(), fs::file_size(file),
                     fs::last_write_time(file).time_since_epoch().count());
}

}  // namespace regpress
