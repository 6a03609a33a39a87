// Temporary files and child processes must not outlive the process. Destructors do not run when a signal ends it, so
// the signal handler works from this list.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>

namespace regpress {

struct CleanupList {
  std::set<std::filesystem::path> paths;
  std::set<pid_t> processes;  // negative for a whole group
  pid_t first_to_stop = 0;    // the first signal ends only this process, so that its results can still be saved
  // When that process ended. A signal that is sent to both may end it before the signal is seen here.
  std::optional<std::chrono::steady_clock::time_point> stopped_at;
  // While the first is set, the first Ctrl-C only sets the second, so that a search can give its best so far.
  bool can_finish_early = false;
  bool is_asked_to_finish = false;
};

// Guards the list. The clean-up waits for this lock and never releases it.
class CleanupLock {
 public:
  CleanupLock();
  CleanupList* operator->() const { return list_; }

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  CleanupList* list_;
};

// For a program's main function, before it starts a thread. The library itself leaves signals alone. A closed pipe and
// a file over its size limit become errors of the write.
void clean_up_on_signals();

}  // namespace regpress
