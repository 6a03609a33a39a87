// Counts and sizes as people type them, in flags and in files. Each parser throws with what it expected.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/extent.hpp"

namespace regpress {

int count_from(std::string_view text, int least, int most = 1 << 24);
double number_from(std::string_view text, double least, double most);
// "256" or "16x16"
Extent block_from(std::string_view text);
Extent grid_from(std::string_view text);
// True for "256x1". A bare "256" may stand for any shape.
bool gives_shape(std::string_view text);
// "4096", "48K" or "48KiB"
std::int64_t bytes_from(std::string_view text);
// "500M" or "16G"
std::uint64_t large_bytes_from(std::string_view text);
std::size_t index_among(std::string_view text, std::span<const std::string_view> choices);

}  // namespace regpress
