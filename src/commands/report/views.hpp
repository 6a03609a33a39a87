// The result of `report` in each of its formats.
#pragma once

#include <functional>
#include <vector>

#include "base/output.hpp"
#include "commands/common/fields.hpp"
#include "commands/report/report.hpp"
#include "model/report.hpp"
#include "output/page.hpp"

namespace regpress {

// All the figures of one kernel.
struct Card {
  std::vector<Fact> verdict;           // starts with the occupancy, or with why there is none
  std::vector<std::string> residency;  // "32 of 64 warps per SM", "4 blocks per SM"
  std::vector<Fact> usage;
  std::optional<Cell> predict_hint;
  std::vector<Cell> notes;
};

Card card_of(const Row& row);
void write_card(Page& page, const Row& row);

void write_title(Page& page, const Row& row);
// Called before the first title, so that instances of one template get titles that differ.
template <typename Items, typename Projection>
void expect_titles(Page& page, const Items& items, Projection row_of) {
  std::vector<std::string> titles;
  for (const auto& item : items) {
    if (const auto& name = std::invoke(row_of, item).kernel.name) titles.push_back(name->shown());
  }
  page.expect_headings(titles);
}
// Shows each build's commands, or only the compilers if there are many builds.
void write_builds(Page& page, const std::vector<std::shared_ptr<const Build>>& builds);

inline constexpr const char* sampled_shares_note =
    "Launches came so quickly that only some were timed, so the shares are estimates; --time-all times each.";

std::string share_text(std::optional<double> share);
// "Libraries take 61% of the GPU time: cuBLAS 45% in 12 kernels, PyTorch 16% in 40 kernels."
std::string libraries_text(const std::vector<LibraryShare>& libraries);
// "16x16", without the trailing axes of size 1.
std::string extent_text(const Extent& extent);

// A card for one kernel, a table for many.
void write_report(Page& page, const Report& report);

// The first goes among another object's fields, and the second is an object of its own.
extern const Fields<Row> row_part;
extern const Fields<Row> row_fields;
extern const Fields<Build> build_fields;

extern const Fields<Report> report_document;
extern const Fields<Row> occupancy_document;

void write_csv(Output& output, std::span<const Row> rows, unsigned threads = 1);

// The text is sorted and has no paths or times, so the same kernels always give the same file. Throws if a row has no
// target.
void write_baseline(Output& output, const std::vector<Row>& rows);

}  // namespace regpress
