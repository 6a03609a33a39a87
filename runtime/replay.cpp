#include "runtime/replay.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "capture/chunks.hpp"
#include "capture/layout.hpp"
#include "runtime/arrays.hpp"

namespace regpress::runtime {

Replay::Replay(std::filesystem::path capture, const capture::CapturedKernel& kernel, const capture::Shape& shape)
    : capture_(std::move(capture)), kernel_(&kernel), shape_(&shape), textures_(shape.textures, shape.regions) {
  constexpr std::size_t min_flush_bytes = 128 << 20;
  // Writing this buffer flushes L2. It also keeps the GPU busy until the launch is queued, which hides launch latency.
  flush_bytes_ = std::max(min_flush_bytes, std::size_t{2} * device_attribute(cuda::l2_size_attribute));
  flush_buffer_ = allocate(flush_bytes_);
  for (const capture::Region& region : capture::buffers_of(shape)) {
    buffers_.push_back({.region = region, .before = allocate(region.bytes)});
    upload(capture_, region, buffers_.back().before);
  }

  load(std::string(original), capture_ / "code" / kernel.cubin, kernel.symbol, {});
}

void Replay::run_original() {
  const Variant& variant = variants_.begin()->second;
  restore(variant, Restore::everything);
  launch(variant, 0);
  driver("cuCtxSynchronize");
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    Buffer& buffer = buffers_[at];
    if (variant.addresses[at] != 0 &&
        comparer_.compare(buffer.before, variant.addresses[at], buffer.region.bytes).words > 0)
      buffer.after = duplicate(variant.addresses[at], buffer.region.bytes);
  }
}

void Replay::load(const std::string& name, const std::filesystem::path& cubin, const std::string& symbol,
                  const std::map<std::string, std::string>& variables) {
  Variant variant{.sizes = {shape_->grid, shape_->block, shape_->dynamic_shared_bytes},
                  .parameters = shape_->parameters};
  driver("cuModuleLoad", &variant.module, cubin.c_str());
  variant.function = function_of(variant.module, symbol);
  for (Buffer& buffer : buffers_) {
    const capture::Region& region = buffer.region;
    DeviceAddress& address = variant.addresses.emplace_back(textures_.address_of(region));
    DeviceAddress& source = variant.sources.emplace_back(buffer.before);
    if (region.name.empty()) continue;
    // Each module has its own copies of the variables.
    const std::string name_in_module = variables.contains(region.name) ? variables.at(region.name) : region.name;
    std::size_t bytes = 0;
    if (try_driver("cuModuleGetGlobal_v2", &address, &bytes, variant.module, name_in_module.c_str()) != 0 ||
        bytes != region.bytes) {
      address = 0;
      continue;
    }
    const bool is_as_captured = comparer_.compare(buffer.before, address, bytes).words == 0;
    if (name == original) buffer.has_initial_value = is_as_captured;
    // If the program never changed the variable, a variant's own initial value counts as part of its code.
    if (buffer.has_initial_value && !is_as_captured) source = duplicate(address, bytes);
    driver("cuMemcpyDtoD_v2", address, source, bytes);
  }
  variants_[name] = std::move(variant);
}

void Replay::append_parameter(const std::string& name, std::uint32_t value) {
  std::string& parameters = variants_.at(name).parameters;
  parameters.resize(round_up(parameters.size(), sizeof value));
  parameters += bytes_of(value);
}

void Replay::restore(const Variant& variant, Restore which) {
  if (const Variant* const dirty = std::exchange(last_mismatched_, nullptr)) restore(*dirty, Restore::everything);
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    if (variant.addresses[at] == 0 || (which == Restore::outputs && buffers_[at].after == 0)) continue;
    driver("cuMemcpyDtoDAsync_v2", variant.addresses[at], variant.sources[at], buffers_[at].region.bytes, nullptr);
    textures_.fill_array(buffers_[at].region);
  }
}

DeviceAddress Replay::expected(const Variant& variant, std::size_t buffer) const {
  return buffers_[buffer].after != 0 ? buffers_[buffer].after : variant.sources[buffer];
}

void Replay::launch(const Variant& variant, std::uint32_t shared_padding) const {
  LaunchSizes sizes = variant.sizes;
  sizes.dynamic_shared_bytes += shared_padding;
  launch_captured(variant.function, *kernel_, *shape_, variant.parameters, sizes, timer_);
  textures_.read_surfaces();
}

std::map<std::size_t, Difference> Replay::compare_with_program() const {
  const Variant& variant = variants_.at(std::string(original));
  std::map<std::size_t, Difference> differences;
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const Buffer& buffer = buffers_[at];
    if (buffer.after == 0 && buffer.region.result == buffer.region.chunks) continue;
    const Difference difference = difference_from_program(capture_, buffer.region, expected(variant, at), comparer_);
    if (difference.words > 0) differences[at] = difference;
  }
  return differences;
}

std::map<std::size_t, Difference> Replay::check(const std::string& name) {
  const Variant& variant = variants_.at(name);
  restore(variant, Restore::outputs);
  launch(variant, 0);
  driver("cuCtxSynchronize");
  std::map<std::size_t, Difference> differences;
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const DeviceAddress actual = variant.addresses[at];
    if (actual == 0 && buffers_[at].after == 0) continue;
    const Difference difference = actual == 0
                                      ? Difference{1, HUGE_VAL, HUGE_VAL}
                                      : comparer_.compare(expected(variant, at), actual, buffers_[at].region.bytes);
    if (difference.words > 0) differences[at] = difference;
  }
  if (!differences.empty()) last_mismatched_ = &variant;
  return differences;
}

capture::Mismatch Replay::describe(std::size_t buffer, capture::ElementType type) const {
  if (last_mismatched_ == nullptr) throw Error("no check has found a difference");
  const Variant& variant = *last_mismatched_;
  const std::uint64_t end = buffers_.at(buffer).region.bytes;
  // A variable that the new code lacks stays as it was.
  const DeviceAddress actual = variant.addresses[buffer] != 0 ? variant.addresses[buffer] : variant.sources[buffer];
  capture::Mismatch mismatch;
  for (std::uint64_t at = 0; at < end; at += capture::chunk_bytes)
    mismatch.add(type, at, download(variant.sources[buffer], at, end), download(expected(variant, buffer), at, end),
                 download(actual, at, end));
  return mismatch;
}

void Replay::poison(std::size_t index) {
  // Reads as NaN in every floating type, and as -1 in an integer, which seldom does harm as an index or a count.
  constexpr std::uint8_t poison_byte = 0xff;
  Buffer& buffer = buffers_.at(index);
  const Variant& variant = variants_.at(std::string(original));
  const std::uint64_t end = buffer.region.bytes;
  if (buffer.region.chunks.empty()) {
    driver("cuMemsetD8_v2", buffer.before, poison_byte, end);
  } else if (variant.addresses[index] != 0) {
    // A run on a buffer full of poison shows which bytes the original writes.
    restore(variant, Restore::outputs);
    driver("cuMemsetD8_v2", variant.addresses[index], poison_byte, end);
    launch(variant, 0);
    for (std::uint64_t at = 0; at < end; at += capture::chunk_bytes) {
      const std::string written = download(variant.addresses[index], at, end);
      if (written.find_first_not_of(static_cast<char>(poison_byte)) == std::string::npos) continue;
      if (buffer.after == 0) buffer.after = duplicate(buffer.before, end);
      std::string chunk = download(buffer.before, at, end);
      std::ranges::transform(chunk, written, chunk.begin(), [](char before, char after) {
        return after == static_cast<char>(poison_byte) ? before : static_cast<char>(poison_byte);
      });
      driver("cuMemcpyHtoD_v2", buffer.before + at, chunk.data(), chunk.size());
    }
  }
  restore(variant, Restore::everything);
}

void Replay::unpoison(std::size_t buffer) {
  upload(capture_, buffers_.at(buffer).region, buffers_[buffer].before);
  restore(variants_.at(std::string(original)), Restore::everything);
}

std::vector<std::uint64_t> Replay::count(const std::string& name, const std::string& variable, std::size_t copies) {
  const Variant& variant = variants_.at(name);
  DeviceAddress address = 0;
  std::size_t bytes = 0;
  driver("cuModuleGetGlobal_v2", &address, &bytes, variant.module, variable.c_str());
  restore(variant, Restore::outputs);
  launch(variant, 0);
  std::vector<std::uint64_t> counters(bytes / sizeof(std::uint64_t));
  driver("cuMemcpyDtoH_v2", counters.data(), address, bytes);
  std::vector<std::uint64_t> sums(counters.size() / copies);
  for (std::size_t at = 0; at < sums.size() * copies; ++at) sums[at % sums.size()] += counters[at];
  return sums;
}

double Replay::time(const std::string& name, std::uint32_t shared_padding, bool flushes_cache) {
  const Variant& variant = variants_.at(name);
  if (!flushes_cache) {
    restore(variant, Restore::outputs);
    launch(variant, shared_padding);
  }
  restore(variant, Restore::outputs);
  if (flushes_cache) driver("cuMemsetD32Async", flush_buffer_, 0U, flush_bytes_ / 4, nullptr);
  launch(variant, shared_padding);
  return timer_.microseconds();
}

}  // namespace regpress::runtime
