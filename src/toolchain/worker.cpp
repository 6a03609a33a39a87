#include "toolchain/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>

#include "base/cleanup.hpp"
#include "base/error.hpp"

namespace regpress {

Worker::Worker(const Words& words) {
  // A socket, since a write to it need not raise SIGPIPE when the worker has died.
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot make a socket: {}", system_message());
  socket_ = Descriptor(ends[0]);
  const Descriptor child_end(ends[1]);
  const Descriptor null_device(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  process_ = start_process({.words = words}, {child_end.number(), child_end.number(), null_device.number()});
}

Worker::~Worker() {
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  static_cast<void>(wait_for_exit(process_));
}

void Worker::send(std::string_view line) { send_bytes(std::string(line) + "\n"); }

void Worker::send_bytes(std::string_view bytes) {
  while (!bytes.empty() && !has_ended_) {
    const ssize_t count = ::send(socket_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    has_ended_ = count < 0 && errno != EINTR;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

bool Worker::read_more(std::chrono::milliseconds timeout) {
  pollfd waiting{.fd = socket_.number(), .events = POLLIN};
  const int ready = ::poll(&waiting, 1, static_cast<int>(std::min<std::int64_t>(timeout.count(), INT32_MAX)));
  if (ready <= 0) return ready < 0 && errno == EINTR;
  std::array<char, 16384> chunk{};
  const ssize_t count = ::read(socket_.number(), chunk.data(), chunk.size());
  has_ended_ = count <= 0;
  if (!has_ended_) pending_.append(chunk.data(), static_cast<std::size_t>(count));
  return !has_ended_;
}

std::optional<std::string> Worker::receive_bytes(std::size_t count, std::chrono::milliseconds timeout) {
  while (pending_.size() < count) {
    if (!read_more(timeout)) return std::nullopt;
  }
  std::string bytes = pending_.substr(0, count);
  pending_.erase(0, count);
  return bytes;
}

std::optional<std::string> Worker::receive(std::chrono::milliseconds timeout) {
  while (pending_.find('\n') == std::string::npos) {
    if (!read_more(timeout)) return std::nullopt;
  }
  std::string line = pending_.substr(0, pending_.find('\n'));
  pending_.erase(0, line.size() + 1);
  return line;
}

int Worker::stop() {
  if (!has_ended_) ::kill(process_, SIGKILL);
  return wait_for_exit(std::exchange(process_, 0));
}

int run_attached(const Words& words, const Words& variables, bool takes_first_signal) {
  const pid_t program = start_process({.words = words, .variables = variables, .keeps_terminal = true},
                                      {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO});
  if (takes_first_signal) CleanupLock()->first_to_stop = program;
  const int status = wait_for_exit(program);
  const CleanupLock leftovers;
  if (std::exchange(leftovers->first_to_stop, 0) != 0) leftovers->stopped_at = std::chrono::steady_clock::now();
  return status;
}

}  // namespace regpress
