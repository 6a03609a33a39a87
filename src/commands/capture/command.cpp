#include "commands/capture/command.hpp"

#include "commands/capture/views.hpp"

namespace regpress {

Flags phase_flags(CaptureOptions& options) {
  capture::Settings& settings = options.settings;
  return {
      {"--skip", "N", "Leave out the first N launches of each process",
       [&](Text count) { settings.skipped_launches = count_from(count, 0); }},
      {"--nvtx", "GLOB", "Take only the launches inside NVTX ranges of this name",
       [&](Text glob) { settings.range = glob; }},
      {"--time-all", "", "Time every launch, even where that slows the program",
       [&](Text) { settings.times_all = true; }},
  };
}

Flags recording_flags(CaptureOptions& options) {
  capture::Settings& settings = options.settings;
  return phase_flags(options) +
         Flags{{"--stop-when-done", "", "End the program once it launches nothing new",
                [&](Text) { settings.stops_when_done = true; }},
               {"--whole-allocations", "", "Save all of a memory pool, and not only what a launch can reach",
                [&](Text) { settings.saves_whole_allocations = true; }},
               {"--max-size", "SIZE", "The most that each process may save to disk (default: 16G)",
                [&](Text size) { settings.max_bytes = large_bytes_from(size); }}};
}

Flags replay_flags(ReplayOptions& options) {
  static constexpr std::array<std::string_view, 2> cache_states = {"cold", "warm"};
  return {
      choice_flag("--cache", "STATE", "L2 before each timed launch: cold (the default) or warm", cache_states,
                  [&](std::size_t state) { options.keeps_cache_warm = state == 1; }),
      {"--tolerance", "FRACTION", "Accept output this near to the original's (default: none)",
       [&](Text number) { options.tolerance = number_from(number, 0, 1); }},
  };
}

CommandSpec capture_command() {
  const auto options = std::make_shared<CaptureOptions>();
  return {.name = "capture",
          .summary = "Record the launches of an unmodified CUDA program, as an input to every command",
          .examples =
              "  regpress capture -o app.capture --run ./app 1024\n"
              "  regpress capture -o train.capture --skip 5000 --stop-when-done --run ./app",
          .formats = {Format::text, Format::json, Format::markdown},
          .flags =
              Flags{{"-o,--output", "FOLDER", "Where the capture goes",
                     [options](Text folder) { options->folder = folder; }, true},
                    {"-k,--kernel", "GLOB", "Record the memory of only these kernels",
                     [options](Text glob) { options->kernel_patterns.push_back(glob); }},
                    {"--count", "",
                     "Replay each launch to count its blocks and accesses; without --run, in the capture that is there",
                     [options](Text) { options->counts = true; }}} +
              recording_flags(*options),
          .take_program = [options](const Words& words) { options->command = words; },
          .run =
              [options](Sink& sink) {
                options->progress = sink.progress();
                options->outlives_program = true;
                const CaptureReport report = capture_program(*options);
                sink.write(report, capture_document, write_capture);
                return sink.finish(report.diagnostics);
              }};
}

}  // namespace regpress
