#include "runtime/launch_log.hpp"

#include <algorithm>
#include <ranges>

namespace regpress::runtime {
namespace {

void add_sample(LoggedShape& logged, double microseconds) {
  constexpr std::size_t max_samples = 2048;
  constexpr std::uint64_t recent_launches = 128;
  logged.recent_us +=
      (microseconds - logged.recent_us) / static_cast<double>(std::min(logged.timed + 1, recent_launches));
  if (logged.timed++ % logged.stride != 0) return;
  logged.samples.push_back(microseconds);
  if (logged.samples.size() < max_samples) return;
  for (std::size_t at = 0; at < max_samples / 2; ++at) logged.samples[at] = logged.samples[2 * at];
  logged.samples.resize(max_samples / 2);
  logged.stride *= 2;
}

const char* why_unsaved(const LoggedShape& logged) {
  if (logged.calls > 0) return "none of its launches could be saved in time";
  if (logged.shape.launches == 0) return "it was not launched while launches were being recorded";
  return "only its times were seen: it is launched by a conditional node, by a late update of its graph or by a kernel";
}

}  // namespace

std::optional<double> LoggedShape::median_us() const {
  if (samples.empty()) return std::nullopt;
  std::vector<double> sorted = samples;
  const auto middle = sorted.begin() + ((std::ssize(sorted) - 1) / 2);
  std::ranges::nth_element(sorted, middle);
  return *middle;
}

LoggedShape& LoggedKernel::shape_for(const capture::Shape& shape) {
  LoggedShape*& entry = by_configuration[shape.configuration()];
  if (entry == nullptr) entry = &shapes.emplace_back(LoggedShape{.index = shapes.size(), .shape = shape});
  return *entry;
}

LoggedKernel& LaunchLog::add_kernel(const capture::CapturedKernel& kernel) {
  for (auto [entry, end] = by_symbol_.equal_range(kernel.symbol); entry != end; ++entry) {
    const capture::CapturedKernel& known = entry->second->kernel;
    if (known.cubin == kernel.cubin && known.obstacle == kernel.obstacle) return *entry->second;
  }
  LoggedKernel& added = kernels_.emplace_back(LoggedKernel{.index = kernels_.size(), .kernel = kernel});
  by_symbol_.emplace(kernel.symbol, &added);
  return added;
}

LoggedLaunch LaunchLog::add_launch(std::uint32_t correlation_id, LoggedLaunch launch, bool is_in_phase) {
  ++(is_in_phase ? launch.shape->shape.launches : launch.shape->shape.skipped_launches);
  if (is_in_phase) {
    ++launch.kernel->calls;
    launch.ordinal = ++launch.shape->calls;
  }
  return in_flight_[correlation_id] = launch;
}

void LaunchLog::remove_failed_launch(std::uint32_t correlation_id) {
  const auto entry = in_flight_.extract(correlation_id);
  if (!entry) return;
  capture::Shape& shape = entry.mapped().shape->shape;
  --(entry.mapped().ordinal > 0 ? shape.launches : shape.skipped_launches);
}

void LaunchLog::add_graph_launch(std::uint32_t correlation_id, bool is_in_phase) {
  if (graph_phases_.empty() || graph_phases_.rbegin()->second != is_in_phase)
    graph_phases_[correlation_id] = is_in_phase;
}

// The record names neither the module nor the cluster, so it goes to a shape that is known to match it.
LoggedLaunch LaunchLog::launch_in_graph(const cupti::KernelActivity& activity) {
  const capture::Shape shape{
      .grid = activity.grid, .block = activity.block, .dynamic_shared_bytes = activity.dynamic_shared};
  capture::Shape last_match = shape;
  last_match.cluster.fill(UINT32_MAX);
  LoggedLaunch launch;
  for (auto [entry, end] = by_symbol_.equal_range(activity.name); entry != end && launch.shape == nullptr; ++entry) {
    launch.kernel = entry->second;
    const auto next = launch.kernel->by_configuration.upper_bound(last_match.configuration());
    if (next == launch.kernel->by_configuration.begin()) continue;
    const capture::Shape& known = std::prev(next)->second->shape;
    if (known.grid == shape.grid && known.block == shape.block &&
        known.dynamic_shared_bytes == shape.dynamic_shared_bytes)
      launch.shape = std::prev(next)->second;
  }
  if (launch.kernel == nullptr)
    launch.kernel = &add_kernel({.symbol = activity.name, .obstacle = "the host was not seen to launch it"});
  if (launch.shape == nullptr) launch.shape = &launch.kernel->shape_for(shape);
  // The parameters of a graph's kernels are not compared.
  launch.shape->shape.add_variation(launch.shape->first_parameters, "");
  const auto later = graph_phases_.upper_bound(activity.correlation_id);
  const bool is_in_phase = later == graph_phases_.begin() || std::prev(later)->second;
  ++(is_in_phase ? launch.shape->shape.launches : launch.shape->shape.skipped_launches);
  launch.ordinal = is_in_phase ? UINT64_MAX : 0;
  return launch;
}

void LaunchLog::add_time(const cupti::KernelActivity& activity) {
  const auto entry = in_flight_.extract(activity.correlation_id);
  if (!entry && activity.name == nullptr) return;
  const LoggedLaunch launch = entry ? entry.mapped() : launch_in_graph(activity);
  has_unseen_launches_ |= !entry;
  if (const auto untimed = last_untimed_.find(launch.stream);
      untimed != last_untimed_.end() && untimed->second < activity.correlation_id)
    last_untimed_.erase(untimed);
  ++settled_launches_;
  const double microseconds = static_cast<double>(activity.end - activity.start) / 1000;
  launch.shape->longest_us = std::max(launch.shape->longest_us, microseconds);
  if (launch.ordinal == 0) return;
  add_sample(*launch.shape, microseconds);
  if (launch.ordinal == launch.shape->attempted_call) launch.shape->attempted_us = microseconds;
  if (launch.ordinal == launch.shape->shape.recorded_launch) launch.shape->shape.recorded_us = microseconds;
  add_to_totals(launch, microseconds);
}

void LaunchLog::add_to_totals(const LoggedLaunch& launch, double microseconds) {
  launch.shape->shape.total_us = launch.shape->shape.total_us.value_or(0) + microseconds;
  launch.kernel->total_us += microseconds;
  total_us_ += microseconds;
}

bool LaunchLog::needs_time(const LoggedLaunch& launch) const {
  constexpr std::uint64_t least_samples = 16;
  // A wait for the queue must know of the long kernels in it.
  constexpr double long_us = 10'000;
  const LoggedShape& shape = *launch.shape;
  return has_unseen_launches_ || launch.kernel->waits_for_host || shape.longest_us == 0 || shape.recent_us > long_us ||
         (launch.ordinal > 0 && shape.timed < least_samples);
}

void LaunchLog::add_untimed(std::uint32_t correlation_id) {
  const auto entry = in_flight_.extract(correlation_id);
  if (!entry) return;
  const LoggedLaunch& launch = entry.mapped();
  last_untimed_[launch.stream] = correlation_id;
  ++settled_launches_;
  if (launch.ordinal == 0) return;
  ++launch.shape->shape.untimed_launches;
  add_to_totals(launch, launch.shape->recent_us);
}

double LaunchLog::queued_us() const {
  double total = 0;
  for (const auto& [id, launch] : in_flight_) total += launch.shape->longest_us;
  return total;
}

bool LaunchLog::has_launch_outside(Handle stream) const {
  return last_untimed_.size() > last_untimed_.count(stream) ||
         std::ranges::any_of(in_flight_, [&](const auto& entry) { return entry.second.stream != stream; });
}

bool LaunchLog::has_launch_waiting_for_host() const {
  return std::ranges::any_of(in_flight_, [](const auto& entry) { return entry.second.kernel->waits_for_host; });
}

std::vector<capture::CapturedKernel> LaunchLog::captured_kernels() const {
  std::vector<capture::CapturedKernel> kernels;
  for (const LoggedKernel& logged : kernels_) {
    capture::CapturedKernel& kernel = kernels.emplace_back(logged.kernel);
    // A kernel is logged a moment before its first shape, and a manifest has no kernel without one.
    if (logged.shapes.empty()) kernel.shapes.push_back({.grid = {1, 1, 1}, .block = {1, 1, 1}});
    for (const LoggedShape& it : logged.shapes) {
      capture::Shape& shape = kernel.shapes.emplace_back(it.shape);
      shape.median_us = it.median_us();
      if (shape.recorded_launch > 0 || !shape.obstacle.empty()) continue;
      shape.obstacle = logged.exclusion.empty() ? why_unsaved(it) : logged.exclusion;
    }
  }
  return kernels;
}

}  // namespace regpress::runtime
