// Counts and times a process's launches. It calls nothing that can wait, so its owner may hold a lock around it.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "capture/manifest.hpp"
#include "runtime/cupti.hpp"

namespace regpress::runtime {

struct LoggedShape {
  std::size_t index = 0;
  capture::Shape shape;
  std::uint64_t timed = 0;
  double recent_us = 0;         // a moving mean, which stands in for each launch without a time
  double longest_us = 0;        // also of the launches outside the phase
  std::vector<double> samples;  // every `stride`th time, so that a long job needs little memory
  std::uint64_t stride = 1;
  std::string first_parameters;

  std::uint64_t calls = 0;  // that launched it, alone or in a graph
  std::uint64_t next_attempt = 1;
  bool was_tried = false;
  std::optional<std::uint64_t> saved_bytes;  // empty without a snapshot
  std::uint64_t attempted_call = 0;
  std::optional<double> attempted_us;  // its time may come before its snapshot is finished

  [[nodiscard]] std::optional<double> median_us() const;
};

struct LoggedKernel {
  std::size_t index = 0;
  capture::CapturedKernel kernel;  // without shapes
  std::deque<LoggedShape> shapes;
  std::map<decltype(capture::Shape().configuration()), LoggedShape*> by_configuration;
  std::string exclusion;  // why none of its launches is to be recorded
  double total_us = 0;
  std::uint64_t calls = 0;
  int tried_shapes = 0;
  std::uint64_t saved_bytes = 0;
  bool waits_for_host = false;
  bool has_waited_for_times = false;
  bool has_asked_for_source = false;

  LoggedShape& shape_for(const capture::Shape& shape);
};

struct LoggedLaunch {
  LoggedKernel* kernel = nullptr;
  LoggedShape* shape = nullptr;
  std::uint64_t ordinal = 0;  // among the calls of its shape, from 1; 0 outside the selected phase
  Handle stream = nullptr;
};

class LaunchLog {
 public:
  // Returns the entry that has this symbol, cubin and obstacle, if there is one.
  LoggedKernel& add_kernel(const capture::CapturedKernel& kernel);

  LoggedLaunch add_launch(std::uint32_t correlation_id, LoggedLaunch launch, bool is_in_phase);
  void remove_failed_launch(std::uint32_t correlation_id);
  // A graph's kernels are counted when CUPTI reports their times.
  void add_graph_launch(std::uint32_t correlation_id, bool is_in_phase);
  void add_time(const cupti::KernelActivity& activity);
  // False if the times that its shape has had can stand in for its own.
  [[nodiscard]] bool needs_time(const LoggedLaunch& launch) const;
  void add_untimed(std::uint32_t correlation_id);

  [[nodiscard]] const std::deque<LoggedKernel>& kernels() const { return kernels_; }
  [[nodiscard]] double total_us() const { return total_us_; }
  // Those that have their time, or will get none.
  [[nodiscard]] std::uint64_t settled_launches() const { return settled_launches_; }
  // How long the launches that have no time yet should take, as far as their shapes have been timed.
  [[nodiscard]] double queued_us() const;
  [[nodiscard]] bool has_launch_outside(Handle stream) const;
  [[nodiscard]] bool has_launch_waiting_for_host() const;

  [[nodiscard]] std::vector<capture::CapturedKernel> captured_kernels() const;

 private:
  LoggedLaunch launch_in_graph(const cupti::KernelActivity& activity);
  void add_to_totals(const LoggedLaunch& launch, double microseconds);

  std::deque<LoggedKernel> kernels_;
  std::multimap<std::string, LoggedKernel*, std::less<>> by_symbol_;
  std::map<std::uint32_t, LoggedLaunch> in_flight_;  // by correlation id
  std::map<std::uint32_t, bool> graph_phases_;       // whether graph launches are in the phase, from this id on
  std::map<Handle, std::uint32_t> last_untimed_;     // on each stream, until a later launch is seen to end
  bool has_unseen_launches_ = false;                 // which only their times show
  double total_us_ = 0;
  std::uint64_t settled_launches_ = 0;
};

}  // namespace regpress::runtime
