#include "commands/tune/trial_build.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace regpress {
namespace {

constexpr std::size_t max_shown = 5;

bool starts_with_unit(std::string_view rest) {
  rest = rest.substr(std::min(rest.find_first_not_of(" (["), rest.size()));
  const std::string word = lower_case(leading_word(rest));
  return is_among(word,
                  "s ms us ns sec secs msec usec nsec second seconds milliseconds microseconds nanoseconds cycles") ||
         word.ends_with("flops") || rest.starts_with("µs") ||
         (!word.empty() && rest.substr(word.size()).starts_with("/s"));
}

// A bare number is a time only if it is a fraction that ends its line, as in "sorting took: 0.02".
bool is_bare_time(std::string_view words, std::string_view number, std::string_view rest) {
  if (!contains(number, ".") || !trim(rest).empty()) return false;
  const std::string label = lower_case(words.substr(0, words.find_last_not_of(" :=") + 1));
  return label.ends_with("took") || label.ends_with("elapsed");
}

// Timings are masked, since two runs may print the same time by chance.
std::string without_timings(std::string_view line) {
  std::string plain;
  while (!line.empty()) {
    std::size_t length = 1;
    while (is_digit(line[0]) && length < line.size() &&
           (is_digit(line[length]) || line[length] == '.' ||
            (line[length - 1] == 'e' && contains("+-", line.substr(length, 1))) ||
            (line[length] == 'e' && length + 1 < line.size() && !is_letter(line[length + 1]))))
      ++length;
    const std::string_view rest = line.substr(length);
    if (is_digit(line[0]) && (starts_with_unit(rest) || is_bare_time(plain, line.substr(0, length), rest))) {
      plain.erase(plain.find_last_not_of(' ') + 1).append(" #");
    } else {
      plain += line.substr(0, length);
    }
    line = rest;
  }
  return plain;
}

void show(std::vector<std::string>& lines, std::string_view line) {
  if (lines.size() < max_shown) lines.emplace_back(line);
}

using Lines = std::vector<std::string_view>;

// Where the runs differ in their number of lines, only the lines that both plain runs have can be looked for.
void compare_as_sets(const Lines& first, const Lines& second, const Lines& after, ProgramCheck& check) {
  const auto set_of = [](const Lines& lines) {
    std::multiset<std::string> all;
    for (const std::string_view line : lines) all.insert(without_timings(line));
    return all;
  };
  const auto take = [](std::multiset<std::string>& from, std::string_view line) {
    return !from.extract(without_timings(line)).empty();
  };
  std::multiset<std::string> in_second = set_of(second);
  std::multiset<std::string> in_after = set_of(after);
  std::size_t varying = 0;
  for (const std::string_view line : first) {
    if (!take(in_second, line)) {
      ++varying;
    } else if (!take(in_after, line)) {
      show(check.removed_lines, line);
    }
  }
  varying = std::max(varying, in_second.size());
  check.varying_lines += static_cast<int>(varying);
  if (in_after.size() <= varying || (first.size() != second.size() && check.removed_lines.empty())) return;
  for (const std::string& line : in_after) show(check.added_lines, line);
}

}  // namespace

void compare_output(std::string_view first, std::string_view second, std::string_view after, ProgramCheck& check) {
  const std::array runs = {split_lines(first), split_lines(second), split_lines(after)};
  if (runs[0].size() != runs[1].size() || runs[0].size() != runs[2].size()) {
    compare_as_sets(runs[0], runs[1], runs[2], check);
    return;
  }
  for (std::size_t at = 0; at < runs[0].size(); ++at) {
    if (runs[0][at] == runs[1][at] && runs[0][at] == runs[2][at]) continue;
    const std::string plain = without_timings(runs[0][at]);
    if (plain != without_timings(runs[1][at]) || plain == without_timings(runs[2][at])) {
      ++check.varying_lines;
    } else {
      show(check.removed_lines, runs[0][at]);
      show(check.added_lines, runs[2][at]);
    }
  }
}

}  // namespace regpress
