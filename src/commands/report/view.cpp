#include "commands/report/views.hpp"

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "commands/common/listed_names.hpp"
#include "commands/common/phrases.hpp"
#include "model/counts.hpp"
#include "model/kernel_name.hpp"
#include "target/target.hpp"

namespace regpress {
namespace {

using Kind = Column::Kind;

template <typename T>
Cell figure(const std::optional<T>& value) {
  if (!value) return {"?", Tone::faint};
  return {with_separators(*value), *value == 0 ? Tone::faint : Tone::plain};
}

Cell range(const std::optional<Range<std::int64_t>>& span) {
  if (!span) return {"?", Tone::faint};
  return span->min == span->max ? figure(std::optional(span->min))
                                : Cell{with_separators(span->min) + "–" + with_separators(span->max)};
}

Cell stack_cell(const Row& row) {
  if (row.group) return range(row.group->stack_bytes);
  const Cell cell = figure(row.kernel.stack_bytes);
  return row.kernel.stack_is_bounded == false ? Cell{"≥" + cell.text, Tone::caution} : cell;
}

Cell spills_cell(const Row& row) {
  const Spills& spills = row.kernel.spills;
  if (!row.spills()) return {spills.to_memory ? "no" : "?", Tone::faint};
  if (row.group) return {fmt::format("{} of {}", row.group->spilling, row.group->count), Tone::caution};
  if (spills.store_bytes) return {bytes_text(*spills.store_bytes), Tone::caution};
  return {spills.vector_registers ? counted(*spills.vector_registers, "reg") : "yes", Tone::caution};
}

Cell block_cell(const Row& row) {
  if (!row.occupancy) return {"?", Tone::faint};
  const Cell cell = row.group ? range(row.group->block) : figure(std::optional(row.occupancy->block));
  return row.occupancy->block_origin == BlockOrigin::assumed ? Cell{"~" + cell.text, Tone::faint} : cell;
}

Cell occupancy_cell(const Row& row) {
  if (!row.occupancy) return {"?", Tone::faint};
  if (row.fails()) return {row.group ? fmt::format("{} fail", row.group->failing) : "fails", Tone::bad};
  const auto span = row.group ? row.group->percent : std::nullopt;
  if (span && span->min < span->max) return {fmt::format("{:.0f}–{:.0f}%", span->min, span->max)};
  return {percent_text(*row.occupancy), row.occupancy->is_upper_bound() ? Tone::caution : Tone::plain};
}

Cell limit_cell(const Row& row) {
  if (!row.occupancy || row.occupancy->waves == row.occupancy->max_waves) return {};
  if (row.occupancy->block_fault == BlockFault::over_cluster_limit) return {"cluster size"};
  if (row.occupancy->block_fault != BlockFault::none) return {"block size"};
  constexpr std::array<std::string_view, all_resources.size()> names = {
      "regs", "SGPRs", "shared", "warps", "blocks", "barriers", "tensor mem", "virtual res"};
  std::vector<std::string_view> binding;
  for (const Resource resource : all_resources) {
    if (row.occupancy->limiters.has(resource)) binding.push_back(names.at(static_cast<std::size_t>(resource)));
  }
  return {fmt::format("{}", fmt::join(binding, "+"))};
}

Cell step_cell(const Row& row) {
  if (!row.occupancy) return {};
  if (row.occupancy->block_fault == BlockFault::over_axis_limit)
    return {fmt::format("fits {} along z", row.gpu->limits.max_block_z)};
  if (!row.occupancy->next_step)
    return {row.fails() && row.occupancy->max_block > 0 ? fmt::format("fits a block of {}", row.occupancy->max_block)
                                                        : ""};
  const Step& step = *row.occupancy->next_step;
  std::vector<std::string> budgets;
  if (row.kernel.registers > step.registers) budgets.push_back(fmt::format("{} regs", step.registers));
  if (row.kernel.scalar_registers.value_or(0) > step.scalar_registers.value_or(0))
    budgets.push_back(fmt::format("{} SGPRs", step.scalar_registers.value_or(0)));
  if (row.total_shared_bytes() > step.shared_bytes) budgets.push_back(bytes_text(step.shared_bytes));
  return {fmt::format("{} at {}", row.fails() ? "fits" : percent_text(step.percent), fmt::join(budgets, ", "))};
}

Cell spare_cell(const Row& row) {
  return row.occupancy && row.occupancy->free_registers ? figure(row.occupancy->free_registers) : Cell{};
}

std::function<Cell(const Row&)> name_cells(const std::vector<Row>& rows) {
  return [names = listed_names(rows)](const Row& row) -> Cell {
    return {row.group && row.group->count > 1 ? row.group->name : names.at(row.kernel.name.get())};
  };
}

template <typename Property>
bool varies(const std::vector<Row>& rows, Property property) {
  return std::ranges::any_of(rows, [&](const Row& row) { return property(row) != property(rows.front()); });
}

// A column of what a capture knows.
std::function<Cell(const Row&)> launch_cells(std::string (*text)(const CapturedLaunch&)) {
  return [text](const Row& row) {
    return row.kernel.declared.captured ? Cell{text(*row.kernel.declared.captured)} : Cell{};
  };
}

std::string launches_text(const CapturedLaunch& launch) {
  return with_separators(static_cast<std::int64_t>(launch.launches));
}

std::string grid_text(const CapturedLaunch& launch) {
  return extent_text(launch.grid) + (launch.shapes > 1 ? "*" : "");
}

Table kernel_table(const std::vector<Row>& rows) {
  Table table{.rows = std::vector<std::vector<Cell>>(rows.size())};
  const auto add = [&](Column column, const std::function<Cell(const Row&)>& cell) {
    table.columns.push_back(std::move(column));
    for (std::size_t at = 0; at < rows.size(); ++at) table.rows[at].push_back(cell(rows[at]));
  };
  const auto target = [](const Row& row) { return row.kernel.module->target_id(); };
  const auto file = [](const Row& row) { return std::filesystem::path(row.kernel.module->file).filename().string(); };
  const bool is_grouped = rows.front().group != nullptr;

  add({"Kernel", Kind::kernel_name}, name_cells(rows));
  const bool is_captured =
      !is_grouped && std::ranges::any_of(rows, [](const Row& it) { return it.kernel.declared.captured != nullptr; });
  if (is_captured) {
    add({"GPU time"}, launch_cells([](const CapturedLaunch& it) { return share_text(it.share); }));
    add({"Launches", Kind::figure, 6}, launch_cells(launches_text));
  }
  if (is_grouped) add({"Count"}, [](const Row& row) { return figure(std::optional(row.group->count)); });
  if (!is_grouped && varies(rows, file))
    add({"File", Kind::words, 8}, [&](const Row& row) { return Cell{file(row), Tone::faint}; });
  if (varies(rows, target)) add({"Target", Kind::words}, [&](const Row& row) { return Cell{target(row)}; });
  add({"Regs"}, [](const Row& row) { return row.group ? range(row.group->registers) : figure(row.kernel.registers); });
  if (!is_grouped &&
      std::ranges::any_of(rows, [](const Row& row) { return row.kernel.scalar_registers.has_value(); })) {
    add({"SGPRs", Kind::figure, 7}, [](const Row& row) {
      return row.target().traits.has_scalar_registers ? figure(row.kernel.scalar_registers) : Cell{};
    });
  }
  add({"Shared", Kind::figure, 3},
      [](const Row& row) { return row.group ? range(row.group->shared_bytes) : figure(row.total_shared_bytes()); });
  add({"Stack", Kind::figure, 4}, stack_cell);
  add({"Spills"}, spills_cell);
  if (is_captured) add({"Grid", Kind::figure, 2}, launch_cells(grid_text));
  add({"Block", Kind::figure, 1}, block_cell);
  add({"Occupancy"}, occupancy_cell);
  if (is_grouped) return table;
  add({"Spare", Kind::figure, 6}, spare_cell);
  add({"Limit", Kind::words, 5}, limit_cell);
  add({"Next step", Kind::words, 2}, step_cell);
  return table;
}

std::string summary_line(const Report& report) {
  const Summary& summary = report.summary;
  constexpr std::size_t most_named = 3;
  std::string line = counted(summary.kernels, "kernel");
  if (!summary.targets.empty()) {
    line += summary.targets.size() > most_named ? fmt::format(" for {} targets", summary.targets.size())
                                                : fmt::format(" for {}", fmt::join(summary.targets, ", "));
  }
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, std::string_view one, std::string_view many) {
    if (count > 0) parts.push_back(fmt::format("{} {}", with_separators(count), count == 1 ? one : many));
  };
  add(summary.failing, "cannot launch", "cannot launch");
  add(summary.spilling, "spills", "spill");
  if (summary.spilling + summary.spills_unknown == 0) parts.emplace_back("none spills");
  add(summary.spills_unknown, "may spill", "may spill");
  add(summary.register_limited, "is limited by registers", "are limited by registers");
  add(summary.provisional, "is provisional until the device link", "are provisional until the device link");
  return fmt::format(
      "{}: {}.{}", line, fmt::join(parts, ", "),
      summary.median_percent ? fmt::format(" Median occupancy {}.", percent_text(*summary.median_percent)) : "");
}

std::vector<Cell> footnotes(const Report& report) {
  const Summary& summary = report.summary;
  std::vector<Cell> notes = {{summary_line(report), Tone::strong}};
  if (summary.filtered_out > 0)
    notes.push_back(
        {fmt::format("The filters leave out {} more.", with_separators(summary.filtered_out)), Tone::faint});
  if (summary.rows > std::ssize(report.rows)) {
    notes.push_back(
        {fmt::format("These are {} of {}; --top 0 shows all.", report.rows.size(), counted(summary.rows, "row")),
         Tone::faint});
  }
  if (std::ranges::any_of(report.rows, [](const Row& it) {
        return !it.group && it.kernel.declared.captured && it.kernel.declared.captured->shapes > 1;
      }))
    notes.push_back({"* marks a kernel that was also launched with other shapes.", Tone::faint});
  if (std::ranges::any_of(report.rows, [](const Row& it) {
        return it.kernel.declared.captured && it.kernel.declared.captured->untimed_launches > 0;
      }))
    notes.push_back({sampled_shares_note, Tone::faint});
  if (summary.assumed_blocks > 0)
    notes.push_back({"~ marks an assumed block size; --block sets it. Shared and Stack are in bytes.", Tone::faint});
  if (summary.upper_bounds > 0) {
    notes.push_back(
        {"≤ marks an upper bound: dynamic shared memory (--dynamic-shared sets it) or tensor memory is not known.",
         Tone::faint});
  }
  for (const Row& row : report.rows) {
    if (row.kernel.static_shared_limit && !row.group)
      notes.push_back(
          {fmt::format("{}: {}.", without_signature(row.kernel.name->shown()), static_shared_text(row)), Tone::bad});
  }
  if (std::ranges::any_of(report.rows,
                          [](const Row& it) { return it.occupancy && it.occupancy->needs_cluster_opt_in; }))
    notes.push_back({"Some clusters are too large to be portable: their launches must opt in.", Tone::faint});
  return notes;
}

}  // namespace

std::string share_text(std::optional<double> share) { return share ? percent_text(100 * *share) : "?"; }

std::string extent_text(const Extent& extent) {
  return fmt::to_string(fmt::join(extent.begin(), extent.begin() + (extent[2] > 1 ? 3 : extent[1] > 1 ? 2 : 1), "x"));
}

std::string libraries_text(const std::vector<LibraryShare>& libraries) {
  std::optional<double> total;
  std::vector<std::string> parts;
  for (const LibraryShare& it : libraries) {
    if (it.share) total = total.value_or(0) + *it.share;
    parts.push_back(fmt::format("{} {} in {}", it.name, share_text(it.share), counted(it.kernels, "kernel")));
  }
  return fmt::format("Libraries take {} of the GPU time: {}.", share_text(total), fmt::join(parts, ", "));
}

void write_report(Page& page, const Report& report) {
  const Summary& summary = report.summary;
  if (report.rows.empty()) {
    if (summary.filtered_out > 0)
      page.notes({{fmt::format("None of {} passes the filters.", counted(summary.filtered_out, "kernel"))}});
  } else if (summary.kernels == 1) {
    write_card(page, report.rows.front());
  } else {
    page.table(kernel_table(report.rows));
    page.notes(footnotes(report));
    write_builds(page, report.builds);
  }
  if (!summary.libraries.empty()) page.notes({{libraries_text(summary.libraries) + " --kernel '*' lists them."}});
}

}  // namespace regpress
