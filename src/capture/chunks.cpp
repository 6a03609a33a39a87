#include "capture/chunks.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <random>

#include "base/output.hpp"
#include "base/text.hpp"

namespace regpress::capture {
namespace {

// The result is valid until the thread's next call.
Bytes compressed(Bytes bytes) {
  thread_local std::string room;
  room.resize(std::max(room.size(), ZSTD_compressBound(bytes.size())));
  const std::size_t size = ZSTD_compress(room.data(), room.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw Error("cannot compress: {}", ZSTD_getErrorName(size));
  return {room.data(), size};
}

}  // namespace

std::string content_name(Bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string random_name() { return fmt::format("{:08x}", std::random_device()()); }

ChunkWriter::ChunkWriter(const std::filesystem::path& capture, std::uint64_t max_bytes)
    : folder_(capture / "memory"), max_bytes_(max_bytes), suffix_(random_name()) {}

std::string ChunkWriter::put(Bytes bytes) {
  // The program may need the disk for its own files.
  constexpr std::uint64_t spare_bytes = 256 << 20;
  std::string name = fmt::format("{}.{}", content_name(bytes), suffix_);
  if (const std::scoped_lock lock(mutex_); !names_.insert(name).second) return name;
  try {
    const Bytes stored = compressed(bytes);
    const std::size_t size = stored.size();
    if (stored_bytes_ + size > max_bytes_)
      throw Error("the capture would pass its limit of {} bytes; --max-size raises it",
                  with_separators(static_cast<std::int64_t>(max_bytes_)));
    std::error_code unknown;
    if (std::filesystem::space(folder_, unknown).available < size + spare_bytes) throw Error("the disk is nearly full");
    write_file(folder_ / name, stored);
    stored_bytes_ += size;
  } catch (const Error&) {
    const std::scoped_lock lock(mutex_);
    names_.erase(name);
    throw;
  }
  return name;
}

void ChunkWriter::keep_only(const std::set<std::string>& names) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(names_, [&](const std::string& name) {
    if (names.contains(name)) return false;
    stored_bytes_ -= std::filesystem::file_size(folder_ / name);
    return std::filesystem::remove(folder_ / name);
  });
}

void read_chunk(const std::filesystem::path& capture, const std::string& name, std::span<char> destination) {
  const std::filesystem::path file = capture / "memory" / name;
  if (!std::filesystem::exists(file)) throw Error("the capture is damaged: memory/{} is missing", name);
  const auto buffer = Buffer::open(file);
  const std::size_t size =
      ZSTD_decompress(destination.data(), destination.size(), buffer->bytes().data(), buffer->bytes().size());
  if (size != destination.size() || content_name({destination.data(), size}) != before(name, "."))
    throw Error("the capture is damaged: memory/{} has changed", name);
}

std::string compress_code(const std::filesystem::path& capture, const std::string& name) {
  const std::filesystem::path folder = capture / "code";
  if (std::filesystem::exists(folder / name)) {
    write_file(folder / (name + ".zst"), compressed(Buffer::open(folder / name)->bytes()));
    std::filesystem::remove(folder / name);
  }
  return name + ".zst";
}

std::shared_ptr<const Buffer> read_code(const std::filesystem::path& capture, const std::string& name) {
  constexpr std::uint64_t max_code_bytes = 1 << 30;
  auto buffer = Buffer::open(capture / "code" / name);
  if (!name.ends_with(".zst")) return buffer;
  const Bytes stored = buffer->bytes();
  const std::uint64_t size = ZSTD_getFrameContentSize(stored.data(), stored.size());
  std::string code(size < max_code_bytes ? size : 0, '\0');
  if (code.empty() || ZSTD_decompress(code.data(), code.size(), stored.data(), stored.size()) != size)
    throw Error("the capture is damaged: code/{} has changed", name);
  return Buffer::holding(std::move(code));
}

}  // namespace regpress::capture
