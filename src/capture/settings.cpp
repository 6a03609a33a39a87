#include "capture/settings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace regpress::capture {

Settings Settings::from_environment() {
  const auto text = [](const char* name) { return environment(name).value_or(""); };
  const auto count = [&](const char* name) { return parse_integer<std::uint64_t>(text(name)).value_or(0); };
  const std::string symbols = text("REGPRESS_CAPTURE_SYMBOLS");
  const std::vector<std::string_view> patterns = split_lines(symbols);
  return {.folder = text("REGPRESS_CAPTURE_FOLDER"),
          .max_bytes = count("REGPRESS_CAPTURE_BYTES"),
          .symbol_patterns = {patterns.begin(), patterns.end()},
          .least_share = parse_number(text("REGPRESS_CAPTURE_SHARE")).value_or(0),
          .skipped_launches = count("REGPRESS_CAPTURE_SKIP"),
          .range = text("REGPRESS_CAPTURE_RANGE"),
          .stops_when_done = count("REGPRESS_CAPTURE_STOP") != 0,
          .saves_whole_allocations = count("REGPRESS_CAPTURE_WHOLE") != 0,
          .times_all = count("REGPRESS_CAPTURE_TIME_ALL") != 0};
}

std::vector<std::string> Settings::to_environment() const {
  return {"REGPRESS_CAPTURE_FOLDER=" + folder.string(),
          fmt::format("REGPRESS_CAPTURE_BYTES={}", max_bytes),
          fmt::format("REGPRESS_CAPTURE_SYMBOLS={}", fmt::join(symbol_patterns, "\n")),
          fmt::format("REGPRESS_CAPTURE_SHARE={}", least_share),
          fmt::format("REGPRESS_CAPTURE_SKIP={}", skipped_launches),
          "REGPRESS_CAPTURE_RANGE=" + range,
          fmt::format("REGPRESS_CAPTURE_STOP={:d}", stops_when_done),
          fmt::format("REGPRESS_CAPTURE_WHOLE={:d}", saves_whole_allocations),
          fmt::format("REGPRESS_CAPTURE_TIME_ALL={:d}", times_all)};
}

std::chrono::milliseconds patience() {
  const double seconds = parse_number(environment("REGPRESS_PATIENCE").value_or("5")).value_or(0);
  if (seconds > 0 && seconds < 1e6) return std::chrono::milliseconds(std::lround(1000 * seconds));
  throw Error("REGPRESS_PATIENCE is not a number of seconds");
}

}  // namespace regpress::capture
