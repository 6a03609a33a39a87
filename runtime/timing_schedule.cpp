#include "runtime/timing_schedule.hpp"

#include <utility>

#include "base/error.hpp"

namespace regpress::runtime {
namespace {

constexpr std::uint64_t window_launches = 1000;
constexpr std::uint64_t pause_launches = 19 * window_launches;
// Where launches come more slowly, timing them all costs the program under 2%.
constexpr std::chrono::milliseconds longest_window(250);

enum class CallState : std::uint8_t { none, timed, untimed };

CallState& call_of_thread() {
  thread_local CallState call = CallState::none;
  return call;
}

}  // namespace

void TimingSchedule::allow_pauses(std::function<bool(bool)> set_timing) {
  const std::scoped_lock lock(mutex_);
  set_timing_ = std::move(set_timing);
}

void TimingSchedule::forbid_pauses() {
  const std::scoped_lock lock(mutex_);
  start_window();
  set_timing_ = nullptr;
}

void TimingSchedule::start_window() {
  if (is_paused_ && !set_timing_(true)) throw Error("CUPTI did not resume timing, so later kernels have no times");
  is_paused_ = false;
  launches_ = 0;
  window_start_ = Clock::now();
}

void TimingSchedule::enter(bool needs_time) {
  const std::scoped_lock lock(mutex_);
  if (needs_time || (is_paused_ && launches_ >= pause_launches)) {
    start_window();
  } else if (!is_paused_ && launches_ >= window_launches) {
    const bool is_dense = Clock::now() - window_start_ < longest_window;
    start_window();
    // Another thread's launch may count on its time.
    is_paused_ = set_timing_ && is_dense && calls_under_way_ == 0 && set_timing_(false);
  }
  ++launches_;
  ++calls_under_way_;
  call_of_thread() = is_paused_ ? CallState::untimed : CallState::timed;
}

bool TimingSchedule::leave() {
  const CallState call = std::exchange(call_of_thread(), CallState::none);
  const std::scoped_lock lock(mutex_);
  if (call != CallState::none) --calls_under_way_;
  return call == CallState::untimed;
}

}  // namespace regpress::runtime
