// All that is known of the watched process. Nothing that can wait is called while its lock is held.
#pragma once

#include <mutex>

#include "capture/chunks.hpp"
#include "capture/settings.hpp"
#include "runtime/flusher.hpp"
#include "runtime/graphs.hpp"
#include "runtime/snapshot.hpp"
#include "runtime/timing_schedule.hpp"

namespace regpress::runtime {

class ProcessState {
 public:
  struct Guarded {
    LaunchLog log;
    Allocations allocations;
    LiveTextures textures;
    capture::Manifest manifest;                                                           // without kernels
    std::map<std::pair<Handle, Handle>, std::shared_ptr<const KnownFunction>> functions;  // by handle and context
    std::uint64_t calls = 0;                                                              // that launched something
    bool has_stalled = false;  // a snapshot's thread may still be running
    // The log's totals when a kernel was last new or recorded.
    double last_news_us = 0;
    std::uint64_t last_news_launches = 0;

    void note_news() { std::tie(last_news_us, last_news_launches) = std::pair(log.total_us(), log.settled_launches()); }
  };

  explicit ProcessState(capture::Settings given);

  template <typename Work>
  decltype(auto) locked(Work work) {
    const std::scoped_lock lock(mutex_);
    return work(guarded_);
  }

  std::shared_ptr<const KnownFunction> function_for(const LaunchCall& call);
  // Counts the call.
  [[nodiscard]] bool is_in_phase(Guarded& state) const;
  // Ends all recording. Launches are still counted and timed.
  void add_error(const std::string& message);

  // Writes this process's manifest, and returns the chunks that it needs. Only background threads call this.
  std::set<std::string> save(bool is_complete);
  // Saves now and then, and ends the program under --stop-when-done.
  void tick();

  const capture::Settings settings;
  CodeStore code;
  capture::ChunkWriter chunks;
  Flusher flusher;
  TimingSchedule timing;

 private:
  [[nodiscard]] std::string exclusion_of(const capture::CapturedKernel& kernel) const;

  std::mutex mutex_;
  Guarded guarded_;

  std::mutex save_mutex_;
  std::filesystem::path file_;
  bool is_final_ = false;
  Clock::time_point next_save_;
  std::uint64_t saved_events_ = 0;
};

}  // namespace regpress::runtime
