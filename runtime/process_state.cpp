#include "runtime/process_state.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "runtime/nvtx.hpp"

namespace regpress::runtime {
namespace {

// A job is in its steady state once this much has run with no new kernel and no new snapshot.
bool has_recorded_enough(const ProcessState::Guarded& state) {
  constexpr double steady_us = 1e6;
  constexpr std::uint64_t steady_launches = 50'000;
  const LaunchLog& log = state.log;
  return std::ranges::any_of(log.kernels(), [](const LoggedKernel& it) { return it.tried_shapes > 0; }) &&
         (log.total_us() - state.last_news_us >= steady_us ||
          log.settled_launches() - state.last_news_launches >= steady_launches);
}

}  // namespace

ProcessState::ProcessState(capture::Settings given)
    : settings(std::move(given)),
      code(settings.folder),
      chunks(settings.folder, settings.max_bytes),
      file_(settings.folder / (capture::random_name() + ".process")) {}

std::string ProcessState::exclusion_of(const capture::CapturedKernel& kernel) const {
  const auto matches = [&](const std::string& glob) { return ::fnmatch(glob.c_str(), kernel.symbol.c_str(), 0) == 0; };
  if (is_collective(kernel.library))
    return fmt::format("it is a kernel of {}, which waits for its peers, so it was left alone", kernel.library);
  if (waits_for_host(kernel.symbol)) return "it waits for the host, so it was left alone";
  if (!kernel.obstacle.empty()) return kernel.obstacle;
  if (settings.max_bytes == 0) return "it was only timed";
  if (!settings.symbol_patterns.empty())
    return std::ranges::any_of(settings.symbol_patterns, matches) ? "" : "--kernel left it out of the capture";
  return kernel.library.empty() ? ""
                                : fmt::format("it is part of {}; --kernel records it all the same", kernel.library);
}

std::shared_ptr<const KnownFunction> ProcessState::function_for(const LaunchCall& call) {
  const std::pair key(call.function, call.context);
  auto known = locked([&](Guarded& state) { return state.functions[key]; });
  if (known && (call.symbol == nullptr || known->info.kernel.symbol == call.symbol)) return known;
  FunctionInfo info = query_function(call, code);
  const std::vector<std::string> binaries =
      info.kernel.library.empty() || !settings.symbol_patterns.empty() ? loaded_binaries() : std::vector<std::string>();
  return locked([&](Guarded& state) {
    capture::Manifest& manifest = state.manifest;
    if (manifest.gpu.empty()) std::tie(manifest.gpu, manifest.architecture) = std::tie(info.gpu, info.architecture);
    if (info.architecture != manifest.architecture) info.kernel.obstacle = capture::other_gpu_obstacle(info.gpu);
    for (const std::string& file : binaries) {
      if (std::ranges::find(manifest.loaded_binaries, file) == manifest.loaded_binaries.end())
        manifest.loaded_binaries.push_back(file);
    }
    LoggedKernel& logged = state.log.add_kernel(info.kernel);
    if (logged.shapes.empty()) {
      logged.exclusion = exclusion_of(logged.kernel);
      logged.waits_for_host = waits_for_host(logged.kernel.symbol);
      state.note_news();
    }
    return state.functions[key] = std::make_shared<const KnownFunction>(KnownFunction{std::move(info), &logged});
  });
}

bool ProcessState::is_in_phase(Guarded& state) const {
  return ++state.calls > settings.skipped_launches && (settings.range.empty() || is_in_named_range());
}

void ProcessState::add_error(const std::string& message) {
  locked([&](Guarded& state) {
    std::vector<std::string>& errors = state.manifest.errors;
    if (std::ranges::find(errors, message) == errors.end()) errors.push_back(message);
  });
}

std::set<std::string> ProcessState::save(bool is_complete) {
  const std::scoped_lock lock(save_mutex_);
  capture::Manifest manifest = locked([](Guarded& state) {
    capture::Manifest copy = state.manifest;
    copy.kernels = state.log.captured_kernels();
    return copy;
  });
  // After the copy, so that each cubin that it names is written.
  if (const std::string failure = failure_of([&] { code.save(); }); !failure.empty()) {
    add_error(failure);
    manifest.errors.push_back(failure);
  }
  is_final_ |= is_complete;
  manifest.is_complete = is_final_ && !manifest.was_stopped;
  capture::write_manifest(file_, manifest);
  return manifest.chunks();
}

void ProcessState::tick() {
  const auto [events, is_done] = locked([&](Guarded& state) {
    const bool stops = settings.stops_when_done && !state.manifest.was_stopped && has_recorded_enough(state);
    state.manifest.was_stopped |= stops;
    return std::pair(state.calls + state.log.settled_launches(), stops);
  });
  const Clock::time_point start = Clock::now();
  if (!is_done && (events == saved_events_ || start < next_save_)) return;
  saved_events_ = events;
  save(false);
  // A manifest with very many shapes takes long to copy, and the program's launches wait meanwhile.
  constexpr int idle_ratio = 100;
  next_save_ = start + (idle_ratio * (Clock::now() - start));
  if (is_done) ::kill(::getpid(), SIGTERM);
}

}  // namespace regpress::runtime
