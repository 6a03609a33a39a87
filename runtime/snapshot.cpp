#include "runtime/snapshot.hpp"

#include <bit>
#include <mutex>
#include <set>

#include "base/parallel.hpp"
#include "base/vectors.hpp"
#include "runtime/arrays.hpp"

namespace regpress::runtime {
namespace {

using capture::chunk_bytes;
using capture::Region;

// The range of an allocation that is saved for one pointer into it. A framework's pool holds many unrelated buffers
// whose ends are unknown, but a launch can touch no more than the memory delivers in its time.
Allocation reach_of(DeviceAddress pointer, const Allocation& allocation, const SnapshotRoots& roots) {
  constexpr std::uint64_t small_bytes = 64 << 20;
  constexpr std::uint64_t huge_bytes = std::uint64_t{16} << 30;
  constexpr std::uint64_t untimed_reach = 1 << 30;
  constexpr double fastest_bytes_per_us = 8e6;
  const std::uint64_t offset = pointer - allocation.start;
  const bool is_huge = allocation.bytes >= huge_bytes;
  const bool is_pool = is_huge || (allocation.bytes > small_bytes && offset >= chunk_bytes && roots.longest_us);
  if (!is_pool || roots.saves_whole_allocations) return allocation;
  const std::uint64_t reach =
      roots.longest_us ? std::max(small_bytes, static_cast<std::uint64_t>(*roots.longest_us * fastest_bytes_per_us))
                       : untimed_reach;
  // A stencil reads a little below its pointer. A smaller allocation may be one array, with a pointer to its middle.
  const std::uint64_t first =
      (offset - std::min(offset, is_huge ? chunk_bytes / 8 : reach)) / chunk_bytes * chunk_bytes;
  return {allocation.start + first, std::min(allocation.bytes, round_up(offset + reach, chunk_bytes)) - first};
}

// Asks the driver about pointers into memory that no watched call allocated, such as a variable's.
void add_unseen_allocations(Bytes parameters, Allocations& allocations) {
  constexpr DeviceAddress lowest_pointer = 1ULL << 32U;
  for_each_word(parameters, [&](DeviceAddress word) {
    int type = 0;
    Allocation found;
    if (word < lowest_pointer || allocations.holding(word) ||
        try_driver("cuPointerGetAttribute", &type, cuda::memory_type_attribute, word) != 0 ||
        try_driver("cuMemGetAddressRange_v2", &found.start, &found.bytes, word) != 0)
      return;
    if (type == cuda::host_memory) found.kind = Allocation::Kind::host;
    allocations.add(found);
  });
}

// The chunks of allocations that pointers lead to. Safe to share between threads.
class ReachedChunks {
 public:
  explicit ReachedChunks(const SnapshotRoots& roots) : roots_(&roots), hull_(roots.allocations.hull()) {}

  void follow_pointers(Bytes bytes) {
    std::set<std::pair<DeviceAddress, DeviceAddress>> ranges;
    for_each_word(bytes, [&](DeviceAddress word) {
      const auto allocation = word - hull_.start <= hull_.bytes ? roots_->allocations.holding(word) : std::nullopt;
      if (!allocation) return;
      const Allocation range = reach_of(word, *allocation, *roots_);
      ranges.emplace(range.start, range.end());
    });
    const std::scoped_lock lock(mutex_);
    for (const auto& [start, end] : ranges) {
      for (DeviceAddress at = start; at < end; at += chunk_bytes) {
        if (names_.try_emplace(at).second) unsaved_.push_back({at, capture::chunk_size(end, at)});
      }
    }
  }

  std::vector<Allocation> take_unsaved() { return std::exchange(unsaved_, {}); }
  void set_name(DeviceAddress chunk, std::string name) { names_.at(chunk) = std::move(name); }

  // One for each run of neighbouring chunks of an allocation.
  [[nodiscard]] std::vector<Region> regions() const {
    std::vector<Region> runs;
    for (const auto& [at, name] : names_) {
      const Allocation allocation = roots_->allocations.holding(at).value_or(Allocation{});
      if (at == allocation.start || runs.empty() || runs.back().address + runs.back().bytes != at)
        runs.push_back({.address = at, .is_host = allocation.kind == Allocation::Kind::host});
      runs.back().bytes += capture::chunk_size(allocation.end(), at);
      runs.back().chunks.push_back(name);
      runs.back().is_partial = runs.back().bytes < allocation.bytes;
    }
    return runs;
  }

 private:
  const SnapshotRoots* roots_;
  Allocation hull_;
  std::mutex mutex_;
  std::map<DeviceAddress, std::string> names_;
  std::vector<Allocation> unsaved_;
};

// Handles are small numbers, which data is full of. So they are sought only among parameters and variables.
std::vector<capture::Texture> textures_among(Bytes words, const LiveTextures& live) {
  std::set<std::uint64_t> values;
  for_each_word(words, [&](std::uint64_t word) { values.insert(word); });
  std::vector<capture::Texture> named;
  for (const auto& [key, texture] : live) {
    if (values.contains(texture.handle)) named.push_back(texture);
  }
  return named;
}

// A kernel that writes a variable through its address changes the replay's copy of that memory, not the variable.
bool is_also_saved_by_address(const Region& variable, const std::vector<Region>& regions) {
  return !variable.name.empty() && std::ranges::any_of(regions, [&](const Region& it) {
    return it.is_allocation() && variable.address - it.address < it.bytes;
  });
}

}  // namespace

SnapshotTaker::SnapshotTaker(Handle context, capture::ChunkWriter& chunks, std::function<void()> on_progress)
    : context_(context), chunks_(&chunks), on_progress_(std::move(on_progress)) {
  driver("cuCtxSetCurrent", context_);
  driver("cuStreamCreate", &stream_, cuda::non_blocking_stream);
}

SnapshotTaker::~SnapshotTaker() {
  failure_of([&] { driver("cuStreamDestroy_v2", stream_); });
}

std::vector<std::string> SnapshotTaker::save(const std::vector<Allocation>& pieces, const Inspector& inspect) {
  constexpr unsigned max_threads = 16;
  std::vector<std::string> names(pieces.size());
  parallel_for(pieces.size(), std::min(max_threads, usable_cores()), [&](std::size_t at) {
    thread_local std::string staging;
    staging.resize(pieces[at].bytes);
    const RelaxedCaptureMode mode;
    driver("cuCtxSetCurrent", context_);
    driver("cuMemcpyAsync", std::bit_cast<DeviceAddress>(staging.data()), pieces[at].start, staging.size(), stream_);
    driver("cuStreamSynchronize", stream_);
    names[at] = chunks_->put(staging);
    if (inspect) inspect(staging);
    on_progress_();
  });
  return names;
}

std::vector<std::string> SnapshotTaker::save(const Region& region, const Inspector& inspect) {
  std::vector<Allocation> pieces;
  for (std::uint64_t at = 0; at < region.bytes; at += chunk_bytes)
    pieces.push_back({region.address + at, capture::chunk_size(region.bytes, at)});
  if (region.array.empty()) return save(pieces, inspect);
  std::string rows(region.bytes, '\0');
  const Copy copy = copy_from_array(region, std::bit_cast<Handle>(region.address),
                                    {.memory_type = cuda::host_memory, .host = rows.data()});
  driver("cuMemcpy3DAsync_v2", &copy, stream_);
  driver("cuStreamSynchronize", stream_);
  std::vector<std::string> names;
  for (const Allocation& piece : pieces) {
    names.push_back(chunks_->put(Bytes(rows).substr(piece.start - region.address, piece.bytes)));
    on_progress_();
  }
  return names;
}

Snapshot SnapshotTaker::before_launch(SnapshotRoots roots) {
  constexpr std::size_t max_handle_table_bytes = 64 << 10;
  add_unseen_allocations(roots.parameters, roots.allocations);
  ReachedChunks reached(roots);
  reached.follow_pointers(roots.parameters);
  std::string handles = roots.parameters;
  Snapshot snapshot{.regions = roots.variables};
  for (Region& variable : snapshot.regions) {
    variable.chunks = save(variable, [&](Bytes bytes) {
      reached.follow_pointers(bytes);
      if (variable.bytes > max_handle_table_bytes) return;
      handles.resize(round_up(handles.size(), sizeof(std::uint64_t)));
      handles += bytes;
    });
  }
  std::set<std::uint64_t> arrays;
  for (const capture::Texture& texture : textures_among(handles, roots.textures)) {
    const ResourceDescriptor resource = resource_of(texture);
    // The number may be no handle at all, so a texture that cannot be saved is left to the check of the replay.
    if (resource.type == cuda::array_resource && !arrays.contains(resource.memory)) {
      if (!failure_of([&] { snapshot.regions.push_back(region_of_array(resource.memory)); }).empty()) continue;
      arrays.insert(resource.memory);
      snapshot.regions.back().chunks = save(snapshot.regions.back(), {});
    } else if (resource.type != cuda::array_resource) {
      if (resource.type == cuda::mipmapped_resource || !roots.allocations.holding(resource.memory)) continue;
      reached.follow_pointers(bytes_of(resource.memory));
    }
    snapshot.textures.push_back(texture);
  }
  // Breadth-first search: each pass saves the chunks that the pass before it reached.
  for (auto pieces = reached.take_unsaved(); !pieces.empty(); pieces = reached.take_unsaved()) {
    const std::vector<std::string> names = save(pieces, [&](Bytes bytes) { reached.follow_pointers(bytes); });
    for (std::size_t at = 0; at < pieces.size(); ++at) reached.set_name(pieces[at].start, names[at]);
  }
  append(snapshot.regions, reached.regions());
  return snapshot;
}

void SnapshotTaker::after_launch(std::vector<Region>& regions) {
  for (Region& region : regions) {
    if (!is_also_saved_by_address(region, regions)) region.result = save(region, {});
  }
}

}  // namespace regpress::runtime
