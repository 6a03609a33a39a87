#include "commands/edits/trials.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "commands/edits/rewrite_search.hpp"
#include "commands/explain/findings.hpp"
#include "commands/tune/bank_layouts.hpp"
#include "commands/tune/counterpart.hpp"
#include "commands/tune/goals.hpp"
#include "commands/tune/hand_over.hpp"
#include "commands/tune/legality.hpp"
#include "commands/tune/triton/launch_edit.hpp"

namespace regpress {
namespace {

constexpr std::string_view unrolling_id = "unrolling";
constexpr std::string_view idle_value_id = "idle-value";
constexpr std::string_view early_addresses_id = "early-addresses";

// An edit of a PTX file replaces the one stretch in which the two texts differ.
Patch ptx_patch(const TunableKernel& tunable, const Change& change) {
  const std::string& text = *tunable.ptx;
  const std::string edited = with_directives(text, tunable.row.kernel.name->symbol, compiler_input(change).directives);
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(text, edited).in1 - text.begin());
  const auto last = std::mismatch(text.rbegin(), text.rend() - static_cast<std::ptrdiff_t>(start), edited.rbegin(),
                                  edited.rend() - static_cast<std::ptrdiff_t>(start));
  const auto end = static_cast<std::size_t>(last.first - text.rbegin());
  const std::string path = std::filesystem::absolute(tunable.row.kernel.module->file);
  return {{{path, {{start, text.size() - start - end, edited.substr(start, edited.size() - start - end)}}}},
          {{path, text}}};
}

// The variant is compared at the kernel's own block, which the user may not have given.
Row as_launched(Row variant, const Row& original) {
  if (variant.occupancy && original.occupancy) variant.occupancy->block_origin = original.occupancy->block_origin;
  return variant;
}

std::string objection_to(const Candidate& candidate, const TunableKernel& tunable, Aim aim) {
  if (!tunable.unit && !tunable.triton) return "only sources are patched, and not PTX";
  if (breaks_register_reallocation(tunable.row, candidate.variant.row))
    return "it changes the pool that setmaxnreg draws on, and warps wait for ever if that is too small";
  if (!candidate.is_legal()) return candidate.legality.objection;
  if (pays(aim, tunable, candidate)) return tunable.triton ? objection_to_launch_edit(candidate) : "";
  return aim == Aim::fewer_conflicts
             ? "it costs occupancy, so only timing can tell whether it pays"
             : "it reaches no occupancy step by itself; tune can pair it with a register budget";
}

// For rewrites that pay although no single kind of holder stands out at the peak.
Finding finding_for_rewrites(const Change& change) {
  const Rewrite& first = *change.rewrites.begin();
  const bool only_recomputes = change.rewrites.rbegin()->kind == Rewrite::Kind::recompute;
  return {.id = std::string(only_recomputes ? early_addresses_id : idle_value_id),
          .title = only_recomputes ? "Values that derive from an index are computed far ahead of their use"
                                   : "Values that could wait elsewhere are held across the peak",
          .evidence = "Of the rewrites that were tried, these free enough registers.",
          .location = first.location};
}

EditTiming timing_of(const Variant& variant) {
  EditTiming timing{.verification = verification_ids.at(static_cast<std::size_t>(variant.verification)),
                    .remark = variant.remark};
  if (variant.time_us) timing.time_us = variant.time_us->value;
  if (const auto& it = variant.speedup)
    std::tie(timing.speedup, timing.low, timing.high) = std::tuple(it->value, it->low, it->high);
  return timing;
}

bool is_loop_change(const Change& change) {
  return change.unroll.size() == 1 && change.unroll.begin()->second != unroll_fully;
}

}  // namespace

KernelTrials::KernelTrials(Explanation& explanation, KernelSearch& search)
    : explanation_(&explanation), search_(&search) {
  std::vector<Finding> findings = explanation.findings;
  // The loop that matters is not always one whose copies show at the peak.
  if (registers_are_costly(tunable().row) && !tunable().is_triton() &&
      std::ranges::count(findings, "debug-build", &Finding::id) == 0)
    findings.push_back({.id = std::string(unrolling_id)});
  for (const Finding& finding : findings) {
    if (!has_edits(finding.id)) continue;
    const Proposal& proposal = proposals_[finding.id] = proposal_for(finding, explanation, tunable());
    for (const Change& change : proposal.changes) trials_[change];
  }
}

void KernelTrials::build(const Change& change, Trial& trial) const try {
  trial.is_done = true;
  Candidate candidate = build_variant(tunable(), change, tunable().unit != nullptr);
  candidate.legality = legality_of(candidate, tunable());
  trial.candidate = std::make_unique<Candidate>(std::move(candidate));
} catch (const std::runtime_error& error) {
  const bool is_written = tunable().source && tunable().obstacle_to(change).empty();
  trial.failure = is_written ? "the edit does not compile: " + first_error(error.what()) : error.what();
}

bool KernelTrials::passes_replay(Trial& trial) const {
  if (!search_->measure) return true;
  Variant& variant = trial.candidate->variant;
  if (!trial.objection_of_replay) {
    // A launch that cannot be replayed says nothing against the edit, but does not let it be applied.
    const std::string failure = failure_of([&] { trial.objection_of_replay = search_->measure(*trial.candidate); });
    if (!failure.empty()) {
      variant.verification = Verification::unverified;
      trial.objection_of_replay = variant.remark = failure;
    }
  }
  return trial.objection_of_replay == "" || variant.verification == Verification::unverified;
}

void KernelTrials::compile(std::deque<KernelTrials>& kernels, unsigned threads, const Progress& progress) {
  std::vector<std::function<void()>> tasks;
  for (KernelTrials& kernel : kernels) {
    for (auto& entry : kernel.trials_) {
      if (!entry.second.is_done) tasks.emplace_back([&kernel, &entry] { kernel.build(entry.first, entry.second); });
    }
  }
  parallel_for(tasks.size(), threads, progress, "Trying edits", [&](std::size_t at) { tasks[at](); });
}

void KernelTrials::try_rewrites() {
  std::vector<Finding>& findings = explanation_->findings;
  const auto has = [&](std::string_view id) { return std::ranges::count(findings, id, &Finding::id) > 0; };
  FoundRewrites found{.obstacle = "rewrites are tried only in an optimised build"};
  if (!has("debug-build")) {
    found = search_rewrites(tunable(), [&](const Change& change) {
      Trial& trial = trials_[change];
      if (!trial.is_done) build(change, trial);
      return trial.candidate.get();
    });
  }
  for (const std::string_view id : {idle_value_id, early_addresses_id}) {
    proposals_[std::string(id)] = {.changes = found.change ? Changes{*found.change} : Changes{},
                                   .obstacle = found.obstacle,
                                   .is_whole_fix = false};
  }
  if (found.change && !has(idle_value_id) && !has(early_addresses_id))
    findings.push_back(finding_for_rewrites(*found.change));
}

// Among changes with the same effect, the mildest is best: the one that unrolls most.
KernelTrials::Trial* KernelTrials::best_of(const Proposal& proposal) {
  const auto rank = [&](const Candidate& it) {
    const Row& row = it.variant.row;
    const int factor = is_loop_change(it.change) ? it.change.unroll.begin()->second : 0;
    // Triton's changes come in order of their mildness, and more occupancy is no reason for a larger one.
    const double percent =
        it.is_from_triton && proposal.aim != Aim::fewer_registers ? 0 : row.occupancy.value_or(Occupancy{}).percent;
    const auto registers = it.is_from_triton ? std::nullopt : row.kernel.registers;
    const bool does_pay = pays(proposal.aim, tunable(), it);
    const bool is_offered = it.is_legal() && !(it.is_from_triton && breaks_register_reallocation(tunable().row, row));
    return std::tuple(!does_pay, !helps(proposal.aim, tunable(), it), !is_offered, scratch_of(row), -percent,
                      !it.side_effects.empty(), it.change.rewrites.size(), does_pay ? -factor : 0,
                      layout_cost(tunable(), it), registers);
  };
  Trial* best = nullptr;
  for (const Change& change : proposal.changes) {
    Trial& trial = trials_.at(change);
    if (trial.candidate && (best == nullptr || rank(*trial.candidate) < rank(*best->candidate))) best = &trial;
  }
  return best;
}

void KernelTrials::refine() {
  for (auto& [id, proposal] : proposals_) {
    const Trial* const best = best_of(proposal);
    if (best == nullptr || !is_loop_change(best->candidate->change) ||
        !pays(proposal.aim, tunable().row, best->candidate->variant.row))
      continue;
    for (const int factor : {2, 4})
      trials_[proposal.changes.emplace_back(
          Change{.unroll = {{best->candidate->change.unroll.begin()->first, factor}}})];
  }
}

std::shared_ptr<TriedEdit> KernelTrials::edit_of(Trial& trial, Aim aim) const {
  if (trial.edit) return trial.edit;
  const Candidate& candidate = *trial.candidate;
  const HandOver hand_over = hand_over_for(tunable(), candidate);
  Patch patch;
  std::string objection = objection_to(candidate, tunable(), aim);
  if (objection.empty()) objection = trial.objection_of_replay.value_or("");
  if (tunable().triton) {
    const std::string obstacle = failure_of([&] { add_launch_edit(patch, tunable(), candidate.change); });
    if (objection.empty()) objection = obstacle;
  } else {
    patch = tunable().unit ? edits_for(std::array{tunable().edit_for(candidate.change)}).patch
                           : ptx_patch(tunable(), candidate.change);
  }
  trial.edit = std::make_shared<TriedEdit>(
      TriedEdit{.change = text_of(candidate.change),
                .patch = patch.diff(),
                .after = as_launched(candidate.variant.row, tunable().row),
                .edit_class = edit_class_ids.at(static_cast<std::size_t>(hand_over.edit_class)),
                .promises = hand_over.promises,
                .objection = objection});
  if (trial.objection_of_replay) trial.edit->timing = timing_of(candidate.variant);
  if (const auto &before = tunable().bank_conflicts, &after = candidate.bank_conflicts; before && after)
    trial.edit->conflicts = {before->ways, after->ways, before->passes, after->passes_beside(*before)};
  for (const ClassifiedEdit& edit : hand_over.edits) trial.edit->edits.push_back(edit.text);
  return trial.edit;
}

bool KernelTrials::settle(Finding& finding, const Proposal& proposal) {
  Trial* const best = best_of(proposal);
  if (best == nullptr) {
    finding.obstacle = proposal.changes.empty() ? proposal.obstacle : trials_.at(proposal.changes.front()).failure;
    return true;
  }
  const Change& change = best->candidate->change;
  const bool does_help = helps(proposal.aim, tunable(), *best->candidate);
  if (!does_help && !proposal.is_whole_fix) {
    finding.obstacle = fmt::format("{} did not help", fmt::join(edit_of(*best, proposal.aim)->edits, " and "));
    return true;
  }
  const bool passes = !does_help || passes_replay(*best);
  finding.tried = edit_of(*best, proposal.aim);
  if (!does_help || !passes) return false;
  if (is_loop_change(change)) {
    const SourceLocation& loop = change.unroll.begin()->first;
    finding.fix = fmt::format("Unroll the loop on line {} less, and time both.", loop.line);
    if (finding.id == unrolling_id) finding.location = loop;
  }
  if (!change.rewrites.empty())
    finding.fix =
        "Make the rewrite below, and time it. It keeps every operation, but the compiler may fuse other "
        "multiplications and additions, so compare the output too.";
  if (finding.tried->objection.empty() && std::ranges::count(applicable_, best) == 0) applicable_.push_back(best);
  return true;
}

void KernelTrials::add_unforeseen_loop() {
  std::vector<Finding>& findings = explanation_->findings;
  const auto proposal = proposals_.find(std::string(unrolling_id));
  const Trial* const best = proposal == proposals_.end() ? nullptr : best_of(proposal->second);
  if (best == nullptr || best->edit || !pays(Aim::fewer_registers, tunable().row, best->candidate->variant.row)) return;
  Finding finding{.id = std::string(unrolling_id),
                  .title = "Unrolling multiplies the pressure",
                  .evidence = "Of the loops that were tried one by one, this one frees the most registers."};
  if (settle(finding, proposal->second)) findings.push_back(std::move(finding));
}

void KernelTrials::judge(bool applies) {
  for (Finding& finding : std::exchange(explanation_->findings, {})) {
    const bool stays = !proposals_.contains(finding.id) || settle(finding, proposals_.at(finding.id));
    (stays ? explanation_->findings : explanation_->dismissed).push_back(std::move(finding));
  }
  add_unforeseen_loop();
  // What is known to help comes before what is only expected to.
  std::ranges::stable_partition(explanation_->findings,
                                [](const Finding& it) { return it.priority >= main_cause || it.tried; });
  if (!applies || applicable_.size() < 2) return;
  // Where two edits set one knob, the earlier finding's wins.
  for (const Trial* const trial : applicable_) {
    all_applicable_ = combined(trial->candidate->change, all_applicable_);
  }
  trials_[all_applicable_];
}

void KernelTrials::offer() {
  Choice& choice = search_->choice;
  for (const Trial* const trial : applicable_) {
    if (is_patchable(*trial->candidate)) choice.offers.push_back(trial->candidate.get());
  }
  if (tunable().triton && !applicable_.empty()) choice.best = applicable_.front()->candidate.get();
  if (choice.offers.empty()) return;
  if (const auto all = trials_.find(all_applicable_); all != trials_.end() && all->second.candidate) {
    const Candidate& together = *all->second.candidate;
    const Row& first = choice.offers.front()->variant.row;
    const bool adds_to_first =
        pays(Aim::fewer_registers, first, together.variant.row) ||
        pays(Aim::less_scratch, first, together.variant.row) ||
        (choice.offers.front()->change.layouts.empty() && pays(Aim::fewer_conflicts, tunable(), together));
    if (adds_to_first && !breaks_register_reallocation(tunable().row, together.variant.row) &&
        passes_replay(all->second) && is_patchable(together))
      choice.offers.insert(choice.offers.begin(), &together);
  }
  choice.best = choice.offers.front();
}

void KernelTrials::note_patch(bool is_written) {
  const TunedKernel& result = search_->result;
  for (const Trial* const trial : applicable_) {
    const Change& patched = search_->patched_change;
    const bool is_in_patch = result.patched && combined(patched, trial->candidate->change) == patched;
    trial->edit->is_applied = is_in_patch && is_written;
    if (is_in_patch) continue;
    const std::string_view remark = result.hand_over ? std::string_view(result.hand_over->remark) : "";
    trial->edit->objection =
        after(remark, "not in the patch: ").value_or("it adds nothing to the edit that was applied");
  }
}

std::shared_ptr<TriedEdit> optimised_build(const TunableKernel& tunable) {
  if (!tunable.unit) throw Error("it needs the source");
  TranslationUnit unit = *tunable.unit;
  Words dropped;
  for (std::string& flag : std::exchange(unit.job.flags, {})) {
    const bool is_for_ptxas = !unit.job.flags.empty() && unit.job.flags.back() == "-Xptxas";
    if (!is_among(flag, is_for_ptxas ? "-g -O0" : "-G --device-debug -O0 -Xptxas=-O0 -Xptxas=-g")) {
      unit.job.flags.push_back(std::move(flag));
      continue;
    }
    dropped.push_back(is_for_ptxas ? "-Xptxas " + flag : flag);
    if (is_for_ptxas) unit.job.flags.pop_back();
  }
  if (dropped.empty()) throw Error("the flag that turns optimisation off was not found");
  const std::vector<Kernel> kernels = build_patched(unit, {});
  const Kernel* const own = counterpart_of(*tunable.row.kernel.name, kernels);
  if (own == nullptr) throw Error("the optimised build has no kernel of this name");
  return std::make_shared<TriedEdit>(
      TriedEdit{.edits = {fmt::format("a build without {}", fmt::join(dropped, " "))},
                .after = as_launched(candidate_from(tunable, *own, {}).variant.row, tunable.row),
                .edit_class = edit_class_ids.front(),
                .objection = "compiler flags are yours to change"});
}

}  // namespace regpress
