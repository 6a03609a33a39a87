#include "commands/predict/command.hpp"

#include "base/text.hpp"
#include "commands/occupancy/command.hpp"
#include "commands/page/command.hpp"
#include "commands/predict/views.hpp"
#include "commands/report/command.hpp"

namespace regpress {
namespace {

struct Settings {
  PredictOptions options;
  PlainKernel kernel;
  OccupancyOptions figures;
  std::string plain_flag;  // the first that was given of those for plain numbers
};

// "100", "17=100" or "0x1a0=100"
TripCount trips_from(std::string_view text) {
  constexpr double most = 1e12;
  const auto count = after(text, "=");
  TripCount trips{.trips = number_from(count.value_or(text), 0, most)};
  if (!count) return trips;
  std::string_view where = before(text, "=");
  where.remove_prefix(where.find_last_of(":+") + 1);
  if (!where.starts_with("0x")) {
    trips.line = count_from(where, 1);
  } else if (trips.address = parse_integer<std::uint32_t>(where.substr(2), 16); !trips.address) {
    throw Error("'{}' is not an address such as 0x1a0", where);
  }
  return trips;
}

Flags own_flags(PredictOptions& options) {
  return {{"--bandwidth", "GB/S", "The memory's peak, in place of the table's",
           [&](Text rate) { options.machine.bandwidth_gbs = number_from(rate, 0.1, 1e6); }},
          {"--calibration", "FILE", "Use the figures that `regpress calibrate` saved",
           [&](Text file) { options.machine.calibration = file; }},
          source_root_flag(options.source_roots)};
}

Flags plain_flags(Settings& settings) {
  constexpr double most = 1e9;
  PlainKernel& kernel = settings.kernel;
  Flags flags =
      Flags{{"--items", "N", "Without an input: work-items in the launch",
             [&](Text size) { kernel.items = volume(grid_from(size)); }},
            {"--alu", "N", "ALU instructions, or VLIW bundles, of each",
             [&](Text count) { kernel.alu = number_from(count, 0, most); }},
            {"--fetch", "N", "Fetches of each", [&](Text count) { kernel.fetches = number_from(count, 0, most); }},
            {"--bytes-in", "N", "Bytes that each reads",
             [&](Text count) { kernel.bytes_in = number_from(count, 0, most); }},
            {"--bytes-out", "N", "Bytes that each writes",
             [&](Text count) { kernel.bytes_out = number_from(count, 0, most); }},
            {"--in-flight", "N", "Fetches that are issued before the first is needed (default: 4)",
             [&](Text count) { kernel.loads_in_flight = number_from(count, 1, 1024); }},
            {"--ilp", "N", "ALU instructions in a row that are independent (default: 1)",
             [&](Text count) { kernel.independent_instructions = number_from(count, 1, 1024); }}} +
      figure_flags(settings.figures);
  for (Flag& flag : flags) {
    flag.is_required = false;
    flag.take = [&settings, name = flag.names, take = flag.take](Text value) {
      if (settings.plain_flag.empty()) settings.plain_flag = name;
      take(value);
    };
  }
  return flags;
}

int run_plain(Settings& settings, Sink& sink) {
  const Query& query = settings.options.report.query;
  if (!query.inputs.empty())
    throw Error("{} is for plain numbers; with an input, they come from its code", settings.plain_flag);
  if (settings.kernel.items == 0) throw Error("plain numbers need --items, the work-items in the launch");
  if (settings.options.workload.grid || !settings.options.workload.trips.empty())
    throw Error("--grid and --trips need an input; plain numbers take --items");
  if (!settings.options.workload.arguments.empty()) throw Error("--arg needs an input");
  settings.figures.gpu = query.gpu;
  settings.figures.launch = query.launch;
  const PredictedRow row = predict(settings.kernel, settings.figures, settings.options.machine);
  if (sink.format() == Format::html) {
    write_html(sink.output(), plain_prediction_page(row, query.launch));
  } else {
    sink.write(row, plain_predict_document, write_prediction);
  }
  return sink.finish();
}

int run(Settings& settings, Sink& sink) {
  if (!settings.plain_flag.empty()) return run_plain(settings, sink);
  constexpr std::size_t screenfuls = 3;
  settle_selection(settings.options.report, sink, screenfuls);
  if (sink.format() == Format::html) return run_page(settings.options, "predict", sink);
  const PredictReport result = predict(settings.options);
  sink.write(result, predict_document, write_predictions);
  return sink.finish(result.diagnostics, !result.rows.empty() || result.diagnostics.errors.empty());
}

}  // namespace

Flags workload_flags(Workload& workload) {
  return {
      {"--grid", "N", "Blocks in the launch: 4096 or 64x64",
       [&](Text size) {
         workload.grid = grid_from(size);
         workload.grid_has_shape = gives_shape(size);
       }},
      {"--trips", "LINE=N", "Rounds of the loop there; without LINE, of all that are not known",
       [&](Text text) { workload.trips.push_back(trips_from(text)); }},
      {"--arg", "NAME=VALUE", "The value of a parameter, by its name or its position from 0; may be repeated",
       [&](Text text) {
         if (before(text, "=").empty() || after(text, "=").value_or("").empty())
           throw Error("'{}' is not of the form NAME=VALUE", text);
         workload.arguments[std::string(before(text, "="))] = after(text, "=").value_or("");
       }},
  };
}

CommandSpec predict_command() {
  const auto settings = std::make_shared<Settings>();
  ReportOptions& report = settings->options.report;
  return {.name = "predict",
          .summary = "The bottleneck, and whether more occupancy would pay, without running anything",
          .examples =
              "  regpress predict stencil.cu --gpu h100 --block 32x8 --grid 128x512 --trips 40=100\n"
              "  regpress predict app.capture\n"
              "  regpress predict --gpu hd4870 --items 65536 --alu 16 --fetch 4 --bytes-in 64 --bytes-out 16",
          .formats = {Format::text, Format::json, Format::markdown, Format::html},
          .flags = query_flags(report.query) + workload_flags(settings->options.workload) +
                   own_flags(settings->options) + selection_flags(report) + plain_flags(*settings),
          .take_rest = rest_as_compiler_flags(report.query),
          .run = [settings](Sink& sink) { return run(*settings, sink); }};
}

}  // namespace regpress
