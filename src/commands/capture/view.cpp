#include "commands/capture/views.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "commands/common/phrases.hpp"
#include "model/kernel_name.hpp"
#include "toolchain/process.hpp"

namespace regpress {
namespace {

using Kind = Column::Kind;

std::string recording_text(const CaptureRow& kernel) {
  if (kernel.bytes_touched) return fmt::format("counted: {} touched", bytes_text(*kernel.bytes_touched));
  const auto least_exact = std::ranges::max(kernel.shapes, {}, &LaunchShape::reproduction).reproduction;
  return fmt::format("{}{}", kernel.has_ptx || kernel.has_source ? "yes" : "without PTX",
                     least_exact == capture::Reproduction::varies ? ", but its output varies"
                     : least_exact == capture::Reproduction::near ? ", equal up to rounding"
                                                                  : "");
}

// Kernels that share a reason share a line.
std::vector<Cell> obstacle_notes(const std::vector<CaptureRow>& kernels) {
  constexpr std::size_t most_named = 3;
  std::vector<std::pair<std::string, Words>> groups;
  for (const CaptureRow& kernel : kernels) {
    if (kernel.obstacle.empty()) continue;
    auto group = std::ranges::find(groups, kernel.obstacle, &std::pair<std::string, Words>::first);
    if (group == groups.end()) group = groups.insert(group, {kernel.obstacle, {}});
    group->second.emplace_back(without_template_arguments(without_signature(kernel.name)));
  }
  std::vector<Cell> notes;
  for (auto& [obstacle, names] : groups) {
    const std::string others = names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "";
    names.resize(std::min(names.size(), most_named));
    notes.push_back({fmt::format("{}{}: {}.", fmt::join(names, ", "), others, obstacle), Tone::caution});
  }
  return notes;
}

}  // namespace

std::string shape_text(const LaunchShape& shape) {
  return fmt::format("{} block{} of {}", extent_text(shape.grid), volume(shape.grid) == 1 ? "" : "s",
                     extent_text(shape.block));
}

void write_capture(Page& page, const CaptureReport& report) {
  page.heading(report.folder, fmt::format("{} · {}", report.gpu, bytes_text(report.bytes)));
  Table table{.columns = {{"Kernel", Kind::kernel_name},
                          {"GPU time"},
                          {"Launches"},
                          {"Median", Kind::figure, 1},
                          {"Shape", Kind::words, 2},
                          {"Recorded", Kind::words}}};
  std::vector<CaptureRow> own;
  std::vector<LibraryShare> libraries;
  for (const CaptureRow& kernel : report.kernels) {
    if (!kernel.library.empty() && !kernel.obstacle.empty()) {
      add_library_kernel(libraries, kernel.library, kernel.share);
      continue;
    }
    own.push_back(kernel);
    std::uint64_t launches = 0;
    for (const LaunchShape& shape : kernel.shapes) launches += shape.launches;
    const LaunchShape& usual = *std::ranges::max_element(kernel.shapes, {}, &LaunchShape::launches);
    const std::optional<double> median = usual.median_us;
    const std::string name(without_signature(kernel.name));
    table.rows.push_back(
        {{name},
         {share_text(kernel.share)},
         {with_separators(static_cast<std::int64_t>(launches))},
         {median ? time_text(*median) : "?"},
         {shape_text(usual) + (kernel.shapes.size() > 1 ? fmt::format(", and {} more", kernel.shapes.size() - 1) : "")},
         kernel.obstacle.empty() ? Cell{recording_text(kernel)} : Cell{"no", Tone::caution}});
  }
  if (!own.empty()) page.table(std::move(table));
  std::vector<Cell> notes;
  if (!libraries.empty()) notes.push_back({libraries_text(libraries) + " They were not recorded."});
  std::ranges::move(obstacle_notes(own), std::back_inserter(notes));
  if (std::ranges::any_of(report.kernels, [](const CaptureRow& it) {
        return std::ranges::max(it.shapes, {}, &LaunchShape::untimed_launches).untimed_launches > 0;
      }))
    notes.push_back({sampled_shares_note, Tone::faint});
  if (report.was_stopped) notes.push_back({"The program was stopped once it launched nothing new.", Tone::faint});
  page.notes(notes);
}

}  // namespace regpress
