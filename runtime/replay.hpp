// Runs one captured launch again and again, with the original code or a variant.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "capture/difference.hpp"
#include "capture/manifest.hpp"
#include "runtime/replay_launch.hpp"
#include "runtime/replay_memory.hpp"
#include "runtime/replay_textures.hpp"

namespace regpress::runtime {

class Replay {
 public:
  // The launch's addresses must be mapped already.
  Replay(std::filesystem::path capture, const capture::CapturedKernel& kernel, const capture::Shape& shape);
  // Runs the original code once, for the reference output. This comes before every other call.
  void run_original();

  static constexpr std::string_view original = "original";

  // `variables` maps the capture's name of a variable to this cubin's, where the two differ.
  void load(const std::string& name, const std::filesystem::path& cubin, const std::string& symbol,
            const std::map<std::string, std::string>& variables);
  // From now on, the code is launched with these sizes.
  void reshape(const std::string& name, const LaunchSizes& sizes) { variants_.at(name).sizes = sizes; }
  // From now on, the code gets this number as one more parameter.
  void append_parameter(const std::string& name, std::uint32_t value);
  // Runs the code, and returns the buffers that differ from the reference, by their index in `capture::buffers_of`.
  std::map<std::size_t, Difference> check(const std::string& name);
  // The buffers in which the reference differs from what the program's own launch left.
  [[nodiscard]] std::map<std::size_t, Difference> compare_with_program() const;
  // Details of a buffer in which the last check found a difference.
  [[nodiscard]] capture::Mismatch describe(std::size_t buffer, capture::ElementType type) const;
  // A launch often finds its result in place from the launch before, so a missing write would go unseen. Poisoning
  // puts a pattern wherever the original writes, or all over a gap between allocations.
  void poison(std::size_t index);
  void unpoison(std::size_t buffer);
  // Returns microseconds. The padding is extra dynamic shared memory, which lowers the occupancy.
  double time(const std::string& name, std::uint32_t shared_padding, bool flushes_cache);
  // Runs instrumented code, and returns the counters in the variable, each summed over its copies.
  std::vector<std::uint64_t> count(const std::string& name, const std::string& variable, std::size_t copies);

 private:
  struct Buffer {
    capture::Region region;
    DeviceAddress before = 0;
    DeviceAddress after = 0;         // 0 if the original leaves the buffer unchanged
    bool has_initial_value = false;  // a variable that the program has not changed
  };
  struct Variant {
    Handle module = nullptr;
    Handle function = nullptr;
    LaunchSizes sizes;
    std::string parameters;
    std::vector<DeviceAddress> addresses;  // of the buffers; 0 for a variable that this module lacks
    std::vector<DeviceAddress> sources;    // what each buffer is restored from before a launch
  };

  enum class Restore : std::uint8_t { outputs, everything };

  void restore(const Variant& variant, Restore which);
  void launch(const Variant& variant, std::uint32_t shared_padding) const;
  [[nodiscard]] DeviceAddress expected(const Variant& variant, std::size_t buffer) const;

  std::filesystem::path capture_;
  const capture::CapturedKernel* kernel_;
  const capture::Shape* shape_;
  Comparer comparer_;
  ReplayTextures textures_;
  std::vector<Buffer> buffers_;
  std::map<std::string, Variant> variants_;
  const Variant* last_mismatched_ = nullptr;  // may have written where the original does not
  DeviceAddress flush_buffer_ = 0;
  std::size_t flush_bytes_ = 0;
  EventTimer timer_;
};

}  // namespace regpress::runtime
