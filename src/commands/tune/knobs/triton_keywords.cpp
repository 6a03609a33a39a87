// num_warps=N, num_stages=N and size@NAME=N: keywords of a Triton launch. worker_num_regs@N=N: of a Gluon kernel.
#include <algorithm>

#include "analysis/partitions.hpp"
#include "commands/tune/knobs/all.hpp"
#include "commands/tune/triton/gluon.hpp"
#include "commands/tune/triton/source.hpp"

namespace regpress::knobs {
namespace {

bool parse(const KnobTerm& term, Change& change) {
  if (term.name().starts_with(worker_registers_prefix)) {
    const int worker = term.number(term.name().substr(worker_registers_prefix.size()), 0, 31);
    change.keywords[worker_registers_key(worker)] =
        term.number(term.value(), fewest_group_registers, most_group_registers);
    return true;
  }
  const bool is_size = term.name().starts_with("size@");
  if (!is_size && !is_among(term.name(), "num_warps num_stages")) return false;
  const std::string_view name = after(term.name(), "@").value_or(term.name());
  change.keywords[std::string(name)] = term.number(term.value(), 1, is_size ? 1 << 20 : 32);
  return true;
}

void print(const Change& change, Words& terms) {
  for (const auto& [name, value] : change.keywords)
    terms.push_back(fmt::format("{}{}={}", is_block_size(name) ? "size@" : "", name, value));
}

// Each thread keeps its number of elements, or gets half or twice as many.
void propose_sizes(const TunableKernel& tunable, Changes& changes) {
  const TritonIr& ir = tunable.triton->ir;
  const Resizing& resizing = tunable.triton->resizing;
  for (const auto& [sizes, text] : resizing.other_irs) {
    double scale = 1;
    for (const auto& [name, size] : sizes) scale *= static_cast<double>(size) / resizing.sizes.at(name);
    for (const double factor : {0.5, 1.0, 2.0}) {
      if (factor < 1 && tunable.row.spills()) continue;
      const int warps = std::clamp(static_cast<int>(ir.warps * scale * factor), 1,
                                   tunable.row.gpu->limits.max_block_threads / ir.lanes);
      changes.push_back({.keywords = sizes});
      if (warps != ir.warps) changes.back().keywords["num_warps"] = warps;
    }
  }
}

// Every pair of the two, since the best depth of the pipeline depends on the warps. Far fewer warps only spill.
void propose(const TunableKernel& tunable, Changes& changes) {
  constexpr int most_stages = 5;
  if (!tunable.triton) return;
  const TritonSource& source = *tunable.triton;
  if (source.ir.is_gluon) {
    append(changes, better_splits(tunable));
    return;
  }
  const int fewest = std::max(1, source.ir.warps / (tunable.row.spills() ? 1 : 4));
  for (int warps = fewest; warps * source.ir.lanes <= tunable.row.gpu->limits.max_block_threads; warps *= 2) {
    Change change;
    if (warps != source.ir.warps) change.keywords["num_warps"] = warps;
    changes.push_back(change);
    for (int stages = 1; source.ir.has_loop && !source.inductor && stages <= most_stages; ++stages) {
      if (stages != source.stages) changes.push_back(combined(change, {.keywords = {{"num_stages", stages}}}));
    }
  }
  if (source.resizing.knows_grid()) propose_sizes(tunable, changes);
}

}  // namespace

const Knob triton_keywords = {
    .kind = KnobKind::source, .print_rank = 5, .search_rank = 5, .parse = parse, .print = print, .propose = propose};

}  // namespace regpress::knobs
