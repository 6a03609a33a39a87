#include "base/cleanup.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

namespace regpress {
namespace {

using Clock = std::chrono::steady_clock;

// How long one request to stop may take to reach every process, on a busy machine.
constexpr std::chrono::seconds delivery_time{2};

struct Registry {
  std::recursive_mutex mutex;
  CleanupList leftovers;
};

// Never destroyed: a signal may come while the process exits.
Registry& registry() {
  static auto* const only = new Registry;
  return *only;
}

// A process that is still dying could write into a folder that is being removed.
void end_processes(const std::set<pid_t>& processes, int signal) {
  // The user's own program, which alone has no group, may want to handle the signal itself.
  for (const pid_t process : processes) ::kill(process, process < 0 ? SIGKILL : signal);
  const auto lives = [](pid_t process) { return ::kill(process, 0) == 0; };
  for (int tries = 0; tries < 200 && std::ranges::any_of(processes, lives); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

// Gives a signal to the watched program or to the search, if one of them takes it.
bool passes_on(int signal, bool is_from_terminal) {
  const CleanupLock leftovers;
  if (const pid_t process = std::exchange(leftovers->first_to_stop, 0)) {
    // The terminal signals its whole group, and a second Ctrl-C would cut the program's own handler short.
    if (!is_from_terminal) ::kill(process, signal);
    return true;
  }
  const auto stopped_at = std::exchange(leftovers->stopped_at, std::nullopt);
  if (stopped_at && Clock::now() < *stopped_at + delivery_time) return true;
  if (signal != SIGINT || !std::exchange(leftovers->can_finish_early, false)) return false;
  leftovers->is_asked_to_finish = true;
  return true;
}

int fatal_signal(const sigset_t& signals) {
  for (Clock::time_point echoes_until;;) {
    siginfo_t origin{};
    const int signal = ::sigwaitinfo(&signals, &origin);
    const bool is_from_terminal = origin.si_code == SI_KERNEL;
    // `timeout` sends its signal twice: to its child, and to its group.
    if (signal <= 0 || (!is_from_terminal && Clock::now() < echoes_until)) continue;
    if (!passes_on(signal, is_from_terminal)) return signal;
    echoes_until = Clock::now() + delivery_time;
  }
}

void await_signal(sigset_t signals) {
  const int signal = fatal_signal(signals);
  const CleanupLock leftovers;
  end_processes(leftovers->processes, signal);
  std::error_code ignored;
  for (const std::filesystem::path& path : leftovers->paths) std::filesystem::remove_all(path, ignored);
  // A shell stops its loop only for a child that died of the signal.
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  static_cast<void>(std::raise(signal));
  ::_exit(128 + signal);
}

}  // namespace

CleanupLock::CleanupLock() : lock_(registry().mutex), list_(&registry().leftovers) {}

void clean_up_on_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, say, one is meant to be ignored.
    struct sigaction inherited{};
    if (::sigaction(signal, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) ::sigaddset(&signals, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(await_signal, signals).detach();
}

}  // namespace regpress
