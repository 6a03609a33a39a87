#include "base/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace regpress {

namespace {

std::optional<Extent> dimensions_from(std::string_view text, std::int64_t most) {
  std::string sizes = lower_case(text);
  std::ranges::replace(sizes, ',', 'x');
  const auto axes = split(sizes, 'x');
  Extent dimensions = {1, 1, 1};
  if (axes.empty() || axes.size() > dimensions.size()) return std::nullopt;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::int64_t size = parse_integer<std::int64_t>(axes[axis]).value_or(0);
    if (size < 1 || size > most / (dimensions[0] * dimensions[1])) return std::nullopt;
    dimensions.at(axis) = size;
  }
  return dimensions;
}

}  // namespace

int count_from(std::string_view text, int least, int most) {
  const auto value = parse_integer(text);
  if (!value || *value < least || *value > most) {
    throw Error("'{}' is not a whole number from {} to {}", text, least, with_separators(most));
  }
  return *value;
}

double number_from(std::string_view text, double least, double most) {
  const auto value = parse_number(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (value && *value >= least && *value <= most) return *value;
  throw Error("'{}' is not a number from {:g} to {:g}", text, least, most);
}

Extent block_from(std::string_view text) {
  if (const auto sizes = dimensions_from(text, 1 << 24)) return *sizes;
  throw Error("'{}' is not a block size such as 256 or 16x16", text);
}

Extent grid_from(std::string_view text) {
  if (const auto sizes = dimensions_from(text, std::int64_t{1} << 40)) return *sizes;
  throw Error("'{}' is not a count from 1 to 2^40, such as 4096 or 64x64", text);
}

bool gives_shape(std::string_view text) { return text.find_first_of("xX,") != std::string_view::npos; }

std::int64_t bytes_from(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = lower_case(trim(text.substr(digits)));
  const bool is_kib = unit == "k" || unit == "kb" || unit == "kib";
  const auto value = parse_integer(text.substr(0, digits));
  if (!value || (!is_kib && !unit.empty() && unit != "b")) throw Error("'{}' is not a size such as 4096 or 48K", text);
  return std::int64_t{*value} * (is_kib ? 1024 : 1);
}

std::uint64_t large_bytes_from(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::size_t power = digits == text.size() ? 0 : std::string_view("bkmg").find(lower_case(text)[digits]);
  const auto value = parse_integer<std::uint32_t>(text.substr(0, digits));
  if (!value || power == std::string_view::npos) throw Error("'{}' is not a size such as 500M or 16G", text);
  return std::uint64_t{*value} << (10 * power);
}

std::size_t index_among(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) throw Error("'{}' is not one of {}", text, fmt::join(choices, ", "));
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace regpress
