#include "commands/explain/explain.hpp"

#include <algorithm>

#include "analysis/explanation.hpp"
#include "commands/common/analyse_kernels.hpp"
#include "commands/explain/findings.hpp"
#include "commands/explain/tiles.hpp"
#include "commands/predict/model/prediction.hpp"
#include "load/triton.hpp"
#include "target/rates.hpp"

namespace regpress {
namespace {

std::vector<Finding> findings_without_code(const Row& row) try {
  const Explanation none;
  return findings_for(Symptoms(row, none, nullptr));
} catch (const Error&) {
  // The image is damaged, and a warning says so already.
  return {};
}

}  // namespace

Explanation explained(const KernelAnalysis& analysis, const ExplainOptions& options) {
  const Row& row = analysis.row;
  if (!row.target().traits.has_register_liveness)
    throw Error("explain does not follow TeraScale's registers; predict reads its code");
  Explanation explanation = explanation_of(analysis, options.with_listing);
  if (const auto ir = triton_ir_beside(row.kernel.module->file)) add_tiles(explanation, *ir, analysis);
  Symptoms symptoms(row, explanation, &analysis);
  explanation.findings = findings_for(symptoms);
  // The performance model is slow, so it runs only if there is something to rank, or to find.
  const bool needs_model =
      !explanation.findings.empty() || !explanation.spills.empty() || uses_shared_memory(analysis.code);
  if (!row.occupancy || row.fails() || !needs_model) return explanation;
  const LaunchContext context = launch_context_for(row, &analysis.code, options.report.query.launch, {}, rates_of(row));
  const ThreadSample sample(context);
  Profile profile = profile_of(analysis, sample);
  if (profile.is_counted) {
    explanation.spills = spill_sites(
        analysis, [&](std::size_t function, Index block) { return profile.functions[function].frequency[block]; });
  }
  Payoffs payoffs = payoffs_of(profile, context);
  payoffs.without_bank_conflicts =
      symptoms.bank_conflicts.emplace(bank_conflicts_in(profile, analysis, sample)).speedup;
  explanation.findings = findings_for(symptoms, payoffs);
  return explanation;
}

ExplainReport explain(const ExplainOptions& options) {
  ReportOptions selection = options.report;
  selection.query.with_lines = selection.query.with_remarks = true;
  Report figures = report(selection);
  ExplainReport result{.rows = std::vector<ExplainedRow>(figures.rows.size()),
                       .kernels = figures.summary.rows,
                       .builds = std::move(figures.builds),
                       .diagnostics = std::move(figures.diagnostics)};
  for_each_analysis(figures.rows, selection.query, options.source_roots, result.diagnostics,
                    [&](std::size_t at, const KernelAnalysis& analysis) {
                      result.rows[at].explanation = explained(analysis, options);
                    });
  for (std::size_t at = 0; at < figures.rows.size(); ++at) {
    auto& [row, explanation, findings] = result.rows[at];
    row = std::move(figures.rows[at]);
    if (explanation && std::ranges::any_of(explanation->calls, &CallSite::is_recursive))
      row.kernel.stack_is_bounded = false;
    if (!explanation) findings = findings_without_code(row);
  }
  return result;
}

}  // namespace regpress
