// Device memory and code on disk: compressed, and named by a hash of the content, so that equal parts are shared.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "base/buffer.hpp"

namespace regpress::capture {

inline constexpr std::size_t chunk_bytes = std::size_t{8} << 20;

constexpr std::uint64_t chunk_count(std::uint64_t bytes) { return divide_up<std::uint64_t>(bytes, chunk_bytes); }

constexpr std::size_t chunk_size(std::uint64_t region_bytes, std::uint64_t offset) {
  return std::min<std::uint64_t>(chunk_bytes, region_bytes - offset);
}

std::string content_name(Bytes bytes);
// While a program runs, this script in its capture saves the source of Python's kernels in code/, under `source_stem`.
inline constexpr std::string_view source_script = "kernel_source.py";
inline std::string source_stem(const std::string& cubin, const std::string& symbol) {
  return content_name(cubin + symbol);
}
// Process ids will not do, since they repeat across the machines and containers of one job.
std::string random_name();

// Safe to share between threads.
class ChunkWriter {
 public:
  ChunkWriter(const std::filesystem::path& capture, std::uint64_t max_bytes);

  // Stores a chunk and returns its name. Throws if that would pass the size limit, or nearly fill the disk.
  std::string put(Bytes bytes);
  // Deletes every other chunk that this writer has stored.
  void keep_only(const std::set<std::string>& names);

 private:
  std::filesystem::path folder_;
  std::uint64_t max_bytes_;
  std::string suffix_;  // keeps one process from deleting a chunk that another still needs
  std::atomic<std::uint64_t> stored_bytes_ = 0;
  std::mutex mutex_;
  std::set<std::string> names_;
};

// Throws unless the chunk matches its hash and fills the destination exactly.
void read_chunk(const std::filesystem::path& capture, const std::string& name, std::span<char> destination);

// Replaces a file of code/ with a compressed one, and returns that one's name.
std::string compress_code(const std::filesystem::path& capture, const std::string& name);
// A file of code/, which may be compressed.
std::shared_ptr<const Buffer> read_code(const std::filesystem::path& capture, const std::string& name);

}  // namespace regpress::capture
