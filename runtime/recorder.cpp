#include "runtime/recorder.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/python_source.hpp"
#include "runtime/snapshot_policy.hpp"

namespace regpress::runtime {
namespace {

using Guarded = ProcessState::Guarded;
using namespace std::chrono_literals;

void set_saved_bytes(const LoggedLaunch& launch, std::uint64_t bytes) {
  launch.kernel->saved_bytes += bytes - launch.shape->saved_bytes.value_or(0);
  launch.shape->saved_bytes = bytes;
}

// Whether the newer launch of a graph records all that the older one would.
bool supersedes(const capture::GraphLaunch& newer, const capture::GraphLaunch& older) {
  return std::ranges::all_of(older.steps, [&](const capture::GraphStep& step) {
    return !step.is_wanted || std::ranges::any_of(newer.steps, [&](const capture::GraphStep& it) {
      return it.is_wanted && it.kernel == step.kernel && it.shape == step.shape;
    });
  });
}

}  // namespace

std::shared_ptr<Recorder::Attempt>& Recorder::pending_attempt() {
  // Never destroyed, because the destructors of a program's static objects may launch kernels.
  thread_local auto* const attempt = new std::shared_ptr<Attempt>;
  return *attempt;
}

void Recorder::before_launch(const LaunchCall& call) {
  const bool is_captured = is_being_captured(call.stream);
  const auto function = process_->function_for(call);
  // A stream that is being captured only adds the launch to a graph.
  const bool is_recordable = !is_captured && process_->settings.max_bytes > 0 && function->info.kernel.library.empty();
  const std::string parameters = is_recordable ? function->info.parameters_of(call) : "";
  bool needs_time = false;
  const std::optional<LoggedLaunch> due = process_->locked([&](Guarded& state) -> std::optional<LoggedLaunch> {
    LoggedShape& shape = function->logged->shape_for(call.shape);
    if (is_captured) return std::nullopt;
    if (is_recordable)
      shape.shape.aliased_launches =
          shape.shape.aliased_launches.value_or(0) + (state.allocations.has_aliases(parameters) ? 1 : 0);
    if (shape.first_parameters.empty()) shape.first_parameters = parameters;
    shape.shape.add_variation(shape.first_parameters, parameters);
    const LoggedLaunch launch =
        state.log.add_launch(call.correlation_id, {.kernel = function->logged, .shape = &shape, .stream = call.stream},
                             process_->is_in_phase(state));
    needs_time = state.log.needs_time(launch);
    return is_due(launch) ? std::optional(launch) : std::nullopt;
  });
  is_captured ? process_->timing.forbid_pauses() : process_->timing.enter(needs_time || due);
  if (!due) return;
  const auto attempt =
      std::make_shared<Attempt>(Attempt{.launches = {*due}, .context = call.context, .stream = call.stream});
  begin(attempt, [&] {
    attempt->roots.parameters = function->info.parameters_of(call);
    attempt->roots.variables = variables_of(function->info.module, *function->info.code);
  });
}

void Recorder::choose(Attempt& attempt) {
  // Kernels that the user has named are all wanted.
  const double least_share = process_->settings.symbol_patterns.empty() ? process_->settings.least_share : 0;
  std::vector<LoggedLaunch> undecided = std::exchange(attempt.launches, {});
  while (!undecided.empty()) {
    process_->locked([&](Guarded& state) {
      std::erase_if(undecided, [&](const LoggedLaunch& launch) {
        if (!state.manifest.errors.empty()) {
          launch.kernel->exclusion = "recording had stopped after an error";
          return true;
        }
        const Decision decision = decide(launch, state.log, least_share);
        if (decision == Decision::record) attempt.launches.push_back(launch);
        return decision != Decision::time_first;
      });
    });
    if (!undecided.empty() && drain(attempt.stream)) process_->flusher.flush_now();
  }
}

void Recorder::begin(const std::shared_ptr<Attempt>& attempt, const std::function<void()>& find_roots) {
  if (is_taken_.exchange(true)) return;
  const std::string failure = failure_of([&] {
    // To hold the thread now would spoil the program's own measurement. The launch stays due.
    const auto is_blocked = [](Guarded& state) { return state.log.has_launch_waiting_for_host(); };
    if (process_->locked(is_blocked)) process_->flusher.flush_now();
    if (process_->locked(is_blocked)) return;
    choose(*attempt);
    if (attempt->launches.empty()) return;
    if (!drain(attempt->stream)) throw Error("earlier work on its stream did not end while the program was held");
    process_->flusher.flush_now();
    // Kernels on other streams may share its memory, so they get a moment to end.
    const auto is_alone = [&](Guarded& state) { return !state.log.has_launch_outside(attempt->stream); };
    for (const auto limit = Clock::now() + 200ms; !process_->locked(is_alone) && Clock::now() < limit;) {
      std::this_thread::sleep_for(1ms);
      process_->flusher.flush_now();
    }
    const RelaxedCaptureMode mode;
    find_roots();
    process_->locked([&](Guarded& state) {
      SnapshotRoots& roots = attempt->roots;
      std::tie(roots.allocations, roots.textures) = std::tie(state.allocations, state.textures);
      roots.saves_whole_allocations = process_->settings.saves_whole_allocations;
      const LoggedShape& shape = *attempt->launches.front().shape;
      if (attempt->steps.empty() && shape.longest_us > 0) roots.longest_us = shape.longest_us;
    });
    run_or_stop([attempt, &chunks = process_->chunks](const std::function<void()>& on_progress) {
      attempt->snapshot = SnapshotTaker(attempt->context, chunks, on_progress).before_launch(attempt->roots);
    });
    pending_attempt() = attempt;
  });
  if (!failure.empty()) abandon(*attempt, failure);
  if (!pending_attempt()) is_taken_ = false;
}

void Recorder::after_launch(std::uint32_t correlation_id, bool has_succeeded) {
  if (process_->timing.leave() || !has_succeeded) {
    process_->locked([&](Guarded& state) {
      has_succeeded ? state.log.add_untimed(correlation_id) : state.log.remove_failed_launch(correlation_id);
    });
  }
  const std::shared_ptr<Attempt> attempt = std::exchange(pending_attempt(), nullptr);
  if (!attempt) return;
  const std::string failure = has_succeeded ? failure_of([&] { finish(attempt); }) : "the driver refused its launch";
  if (!failure.empty()) abandon(*attempt, failure);
  // Also after a failure, to delete the chunks that it left.
  failure_of(
      [&] { run_or_stop([process = process_](const auto&) { process->chunks.keep_only(process->save(false)); }); });
  is_taken_ = false;
}

void Recorder::finish(const std::shared_ptr<Attempt>& attempt) {
  bool has_ended = false;
  if (const std::string fault = failure_of([&] { has_ended = drain(attempt->stream); }); !fault.empty())
    throw Error("the program's own launch failed: {}", fault);
  if (!has_ended) {
    const std::string reason =
        "it did not end while the program was held, so it was left alone: it waits for a peer, or runs for longer than "
        "REGPRESS_PATIENCE allows";
    process_->locked([&](Guarded&) {
      for (const LoggedLaunch& launch : attempt->launches) launch.kernel->exclusion = reason;
    });
    throw Error("{}", reason);
  }
  run_or_stop([attempt, &chunks = process_->chunks](const std::function<void()>& on_progress) {
    SnapshotTaker(attempt->context, chunks, on_progress).after_launch(attempt->snapshot.regions);
  });
  process_->flusher.flush_now();
  commit(*attempt);
  const std::string architecture = process_->locked([](Guarded& state) { return state.manifest.architecture; });
  for (const LoggedLaunch& launch : attempt->launches) {
    // Only the thread that has the recorder comes here.
    if (!std::exchange(launch.kernel->has_asked_for_source, true))
      failure_of([&] { ask_python_for_source(process_->settings.folder, launch.kernel->kernel, architecture); });
  }
}

void Recorder::commit(Attempt& attempt) {
  process_->locked([&](Guarded& state) {
    state.note_news();
    auto& [regions, textures] = attempt.snapshot;
    for (const LoggedLaunch& launch : attempt.launches)
      set_saved_bytes(launch, capture::bytes_in(regions) / attempt.launches.size());
    if (!attempt.steps.empty()) {
      capture::GraphLaunch graph{std::move(attempt.steps), std::move(regions), std::move(textures)};
      std::erase_if(state.manifest.graphs, [&](const capture::GraphLaunch& it) { return supersedes(graph, it); });
      state.manifest.graphs.push_back(std::move(graph));
      return;
    }
    LoggedShape& logged = *attempt.launches.front().shape;
    logged.shape.recorded_launch = logged.attempted_call;
    logged.shape.recorded_us = logged.attempted_us;
    logged.shape.parameters = attempt.roots.parameters;
    logged.shape.regions = std::move(regions);
    logged.shape.textures = std::move(textures);
  });
}

void Recorder::abandon(const Attempt& attempt, const std::string& reason) {
  process_->locked([&](Guarded&) {
    for (const LoggedLaunch& launch : attempt.launches) {
      launch.shape->next_attempt = UINT64_MAX;
      if (!launch.shape->saved_bytes) launch.shape->shape.obstacle = reason;
    }
  });
}

// A long queue is no stall, so the wait lasts while kernels keep ending. But those may be another stream's.
bool Recorder::drain(Handle stream) {
  constexpr int max_extensions = 12;
  constexpr int max_halvings = 4;
  const Clock::duration patience = capture::patience() / (1 << std::min<int>(timeouts_, max_halvings));
  const auto progress = [&] { return process_->locked([](Guarded& state) { return state.log.settled_launches(); }); };
  const std::chrono::duration<double, std::micro> queued(
      process_->locked([](Guarded& state) { return state.log.queued_us(); }));
  Clock::time_point deadline = Clock::now() + patience + std::chrono::duration_cast<Clock::duration>(2 * queued);
  std::uint64_t seen = progress();
  int extensions = 0;
  const bool has_ended = wait_for_stream(stream, [&] {
    if (Clock::now() >= deadline && std::exchange(seen, progress()) != seen && ++extensions < max_extensions)
      deadline = Clock::now() + patience;
    return deadline;
  });
  if (!has_ended) ++timeouts_;
  return has_ended;
}

void Recorder::run_or_stop(WatchedWork work) {
  if (process_->locked([](Guarded& state) { return state.has_stalled; })) throw Error("recording had stopped");
  if (run_watched(std::move(work), std::max<Clock::duration>(capture::patience(), 5s))) return;
  process_->locked([](Guarded& state) { state.has_stalled = true; });
  process_->add_error("a snapshot made no progress, so recording was stopped and the program went on");
  throw Error("its snapshot made no progress");
}

}  // namespace regpress::runtime
