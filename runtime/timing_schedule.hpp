// Decides which launches CUPTI times. Timing costs the launching thread some microseconds, so a program that launches
// known kernels in quick succession is timed only now and then.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>

#include "runtime/waiting.hpp"

namespace regpress::runtime {

class TimingSchedule {
 public:
  // `set_timing` returns false if CUPTI refuses. Without this call, every launch is timed.
  void allow_pauses(std::function<bool(bool)> set_timing);
  void forbid_pauses();

  // At the entry of a launch. One whose time is needed ends a pause.
  void enter(bool needs_time);
  // At the exit of any launch. Returns true if it will get no time.
  [[nodiscard]] bool leave();

 private:
  void start_window();

  std::mutex mutex_;
  std::function<bool(bool)> set_timing_;
  bool is_paused_ = false;
  std::uint64_t launches_ = 0;  // in this window or pause
  Clock::time_point window_start_;
  int calls_under_way_ = 0;
};

}  // namespace regpress::runtime
