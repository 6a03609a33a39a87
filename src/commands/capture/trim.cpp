// Drops from a snapshot what its launch does not read: the rest of a framework's pool, and the old contents of outputs.
#include <algorithm>

#include "base/parallel.hpp"
#include "capture/layout.hpp"
#include "commands/capture/finish.hpp"
#include "commands/capture/replayer.hpp"
#include "load/capture.hpp"
#include "target/cuda.hpp"
#include "target/tuning.hpp"

namespace regpress {
namespace {

using capture::Region;

// Marking a page costs an atomic for each store, which a long launch would make too many of.
bool is_worth_trimming(const capture::CapturedKernel& kernel, const capture::Shape& shape) {
  constexpr double longest_us = 20'000;
  constexpr std::uint64_t least_bytes = 32 << 20;
  return !kernel.ptx.empty() && shape.reproduction <= capture::Reproduction::near && !shape.is_cooperative &&
         shape.median_us.value_or(longest_us) < longest_us && capture::bytes_in(shape.regions) >= least_bytes;
}

PageUse page_use_of(const std::filesystem::path& folder, const capture::Manifest& manifest, std::size_t kernel,
                    std::size_t shape) {
  constexpr std::uint64_t block_registers = 64 << 10;
  constexpr std::uint64_t thread_registers = 248;
  const capture::CapturedKernel& captured = manifest.kernels[kernel];
  const auto threads = round_up<std::uint64_t>(capture::volume(captured.shapes[shape].block), 128);
  const std::uint64_t cap = std::min(thread_registers, block_registers / threads / 8 * 8);
  NameTable names;
  const Kernel marking = assemble_entry(read_captured(folder, manifest, captured, names).value_or(Kernel{}),
                                        {{PtxDirective::maxnreg, std::to_string(cap)}},
                                        {.text = page_marking_ptx(ptx_of(folder, captured), captured.symbol)});
  return {Replayer(folder, manifest, kernel, shape, {}).count({&marking}, counters_variable, 1)};
}

// Returns the name of the chunk after each page that lies whole inside it is filled with its byte, if it has one.
std::string blanked(const std::filesystem::path& folder, const std::string& name, capture::AddressRange range,
                    capture::ChunkWriter& chunks, const std::function<std::optional<char>(std::uint64_t)>& fill_of) {
  constexpr std::uint64_t page = PageUse::page_bytes;
  std::string bytes;
  for (std::uint64_t at = round_up(range.start, page); at + page <= range.end; at += page) {
    const std::optional<char> fill = fill_of(at);
    if (!fill) continue;
    if (bytes.empty()) {
      bytes.resize(range.end - range.start);
      capture::read_chunk(folder, name, bytes);
    }
    bytes.replace(at - range.start, page, page, *fill);
  }
  return bytes.empty() ? name : chunks.put(bytes);
}

}  // namespace

void blank_unread_pages(const std::filesystem::path& folder, Region& region, const PageUse& use,
                        capture::ChunkWriter& chunks) {
  if (!region.is_allocation() || region.result.size() != region.chunks.size()) return;
  const auto fill_after = [&](std::uint64_t page) { return use.entry(page) == 0 ? std::optional('\0') : std::nullopt; };
  // Like the poison of `verify`, this leaves NaN where a variant fails to write.
  const auto fill_before = [&](std::uint64_t page) {
    const bool is_overwritten = !use.is_read(page) && use.written_bytes(page) == PageUse::page_bytes;
    return is_overwritten ? std::optional('\xff') : fill_after(page);
  };
  parallel_for(region.chunks.size(), 0, [&](std::size_t at) {
    const std::uint64_t offset = at * capture::chunk_bytes;
    const capture::AddressRange range{region.address + offset,
                                      region.address + offset + capture::chunk_size(region.bytes, offset)};
    region.chunks[at] = blanked(folder, region.chunks[at], range, chunks, fill_before);
    region.result[at] = blanked(folder, region.result[at], range, chunks, fill_after);
  });
}

void trim_launches(const std::filesystem::path& folder, capture::Manifest& manifest, const Progress& progress) {
  capture::ChunkWriter chunks(folder, UINT64_MAX);
  capture::Manifest trimmed = manifest;
  // A launch that cannot be trimmed stays as it is, so its failures need no message.
  replay_each(folder, manifest, progress, "Finding the memory that is read", [&](std::size_t kernel, std::size_t at) {
    capture::Shape& shape = trimmed.kernels[kernel].shapes[at];
    const std::string failure = failure_of([&] {
      if (!is_worth_trimming(manifest.kernels[kernel], shape)) return;
      const PageUse use = page_use_of(folder, manifest, kernel, at);
      for (Region& region : shape.regions) blank_unread_pages(folder, region, use, chunks);
    });
    const std::vector<Region>& untrimmed = manifest.kernels[kernel].shapes[at].regions;
    if (!failure.empty() || std::ranges::equal(shape.regions, untrimmed, {}, &Region::chunks, &Region::chunks))
      shape.drop_recording(failure);
  });
  replay_each(folder, trimmed, progress, "Checking the smaller snapshots", [&](std::size_t kernel, std::size_t at) {
    failure_of([&] {
      capture::Shape& shape = manifest.kernels[kernel].shapes[at];
      if (Replayer(folder, trimmed, kernel, at, {}).confirm() <= shape.reproduction)
        shape.regions = trimmed.kernels[kernel].shapes[at].regions;
    });
  });
}

}  // namespace regpress
