#include "commands/tune/hand_over.hpp"

#include <algorithm>

#include "commands/tune/cupy.hpp"
#include "commands/tune/edit/attribute_edit.hpp"
#include "commands/tune/legality.hpp"
#include "commands/tune/numba.hpp"
#include "commands/tune/translation_units.hpp"
#include "commands/tune/triton/launch_edit.hpp"

namespace regpress {
namespace {

using NoteKind = EditNote::Kind;

std::vector<EditNote> notes_for(const TunableKernel& tunable, const Candidate& candidate, bool is_plain_ptx) {
  if (tunable.triton) return candidate.notes;
  if (tunable.is_triton())
    return {{fmt::format("maxnreg={} among the arguments of the launch", candidate.change.register_cap.value_or(0))}};
  if (is_numba(tunable) && has_numba_keywords(candidate.change)) return numba_notes(candidate.change);
  if (tunable.cupy && tunable.cupy->is_generated) return generated_cupy_notes(candidate.change);
  if (!is_plain_ptx) return candidate.variant.is_from_source ? candidate.notes : notes_without_source(candidate.change);
  std::vector<EditNote> notes;
  for (const auto& directive : compiler_input(candidate.change).directives) {
    const bool is_bound = directive.first == PtxDirective::reqntid || directive.first == PtxDirective::maxntid;
    notes.push_back({text_of(directive) + " on the entry", is_bound ? NoteKind::bounds
                                                           : directive.first == PtxDirective::pragma
                                                               ? NoteKind::shared_spills
                                                               : NoteKind::plain});
  }
  return notes;
}

// If the largest block shrinks, the bounds are to blame; without bounds, every edit is.
EditClass class_of(const EditNote& note, const std::vector<EditNote>& all, const Legality& legality) {
  if (note.kind == NoteKind::assumption) return EditClass::silent;
  const bool has_bounds = std::ranges::find(all, NoteKind::bounds, &EditNote::kind) != all.end();
  const bool narrows_block = legality.narrows_block && (note.kind == NoteKind::bounds || !has_bounds);
  return narrows_block || note.kind == NoteKind::shared_spills || note.kind == NoteKind::layout ||
                 note.kind == NoteKind::trap
             ? EditClass::loud
             : EditClass::safe;
}

void copy_variants(KernelSearch& search, Diagnostics& diagnostics) {
  const VariantSet& variants = *search.variants;
  TunedKernel& result = search.result;
  result.original = variants.candidates.front().variant;
  for (auto candidate = variants.candidates.begin() + 1; candidate != variants.candidates.end(); ++candidate)
    result.variants.push_back(candidate->variant);
  std::ranges::stable_sort(result.variants, {}, [](const Variant& it) {
    return std::tuple(-it.speedup_or_zero(), -it.predicted_speedup.value_or(0), it.row.kernel.registers);
  });
  result.duplicates = variants.duplicates;
  result.failures = variants.failures;
  result.untried = variants.untried;
  if (variants.untried > 0)
    diagnostics.warn(result.original.row.kernel.name->demangled,
                     fmt::format("the search was cut short, with {} not tried", counted(variants.untried, "variant")));
  result.has_source = variants.tunable.source.has_value();
  if (const auto& triton = variants.tunable.triton) result.untried_sizes = triton->untried_sizes;
  result.keeps_register_pool = variants.setmaxnreg_rejections > 0;
  if (const Candidate* const best = search.choice.best) {
    result.best = best->variant;
    if (!best->is_original && result.is_reached != false) result.hand_over = hand_over_for(variants.tunable, *best);
  }
  if (const Candidate* const withheld = search.choice.withheld)
    result.withheld = {withheld->variant, hand_over_for(variants.tunable, *withheld)};
  if (variants.failures > 0 && result.variants.empty() && variants.duplicates == 0 &&
      variants.setmaxnreg_rejections == 0)
    diagnostics.fail(result.original.row.kernel.name->demangled,
                     "no variant compiles, such as " + variants.first_failure);
}

void note_patch(KernelSearch& search, const std::optional<Candidate>& patched, const std::string& objection) {
  TunedKernel& result = search.result;
  if (patched) {
    result.patched = {patched->variant, hand_over_for(search.variants->tunable, *patched)};
    result.patched->hand_over.is_in_patch = true;
    search.patched_change = patched->change;
  }
  if (!result.hand_over) return;
  const Candidate& best = *search.choice.best;
  result.hand_over->is_in_patch = patched && patched->change == best.change;
  if (best.variant.verification == Verification::unverified) {
    result.hand_over->remark = "not in the patch: its output could not be verified";
  } else if (!result.hand_over->is_in_patch && result.hand_over->flags.empty() && !objection.empty()) {
    result.hand_over->remark = "not in the patch: " + objection;
  }
}

void patch_triton_launch(KernelSearch& search, Patch& patch) {
  const TunableKernel& tunable = search.variants->tunable;
  if (!tunable.triton || !search.result.hand_over) return;
  const Candidate& best = *search.choice.best;
  std::string objection = objection_to_launch_edit(best);
  if (objection.empty()) objection = failure_of([&] { add_launch_edit(patch, tunable, best.change); });
  note_patch(search, objection.empty() ? std::optional(best) : std::nullopt, objection);
}

// Kernels may share a string, so each gets the objection to it.
void patch_cupy_strings(std::span<KernelSearch* const> searches, Patch& patch) {
  std::map<std::string, std::string> objections;
  for (KernelSearch* const search : searches) {
    const auto& cupy = search->variants->tunable.cupy;
    if (!cupy) continue;
    std::string& objection = objections[cupy->source.name];
    objection += failure_of([&] { move_into_python(patch, *cupy); });
    if (objection.empty() || !search->result.patched) continue;
    search->result.patched.reset();
    note_patch(*search, std::nullopt, objection);
  }
}

}  // namespace

HandOver hand_over_for(const TunableKernel& tunable, const Candidate& candidate) {
  const CompilerInput input = compiler_input(candidate.change);
  const bool is_plain_ptx = !tunable.unit && tunable.row.kernel.module->build;
  HandOver hand_over{
      .flags = is_plain_ptx ? input.ptxas_flags : input.flags,
      .edit_class = candidate.legality.edit_class,
      .promises = candidate.legality.promises,
      .is_recompiled = candidate.variant.is_from_source || (is_plain_ptx && !tunable.is_triton() && !is_numba(tunable)),
      .remark = candidate.legality.objection};
  const std::vector<EditNote> notes = notes_for(tunable, candidate, is_plain_ptx);
  for (const EditNote& note : notes) {
    hand_over.edits.push_back(
        {note.text, tunable.triton ? candidate.legality.edit_class : class_of(note, notes, candidate.legality)});
    hand_over.edit_class = std::max(hand_over.edit_class, hand_over.edits.back().edit_class);
  }
  if (tunable.cupy && tunable.cupy->is_generated) hand_over.flags.clear();
  if (candidate.change == Change{}) hand_over.remark = "only assemble it again, with this ptxas for this GPU";
  if (!hand_over.flags.empty() && hand_over.remark.empty() && candidate.variant.is_from_source) {
    hand_over.remark = "not in the patch: it needs its flags";
    if (!candidate.side_effects.empty())
      hand_over.remark +=
          fmt::format(", which also change {}", counted(std::ssize(candidate.side_effects), "other kernel"));
  }
  return hand_over;
}

HandOver untried_hand_over(const Change& change, const Target& target) {
  HandOver hand_over{.edit_class = change.max_threads ? EditClass::loud : EditClass::safe};
  for (const std::string& attribute : attributes_for(change, target.tuning().dialect(false)))
    hand_over.edits.push_back({attribute + " on the kernel", hand_over.edit_class});
  if (change.max_threads) hand_over.promises = {block_promise(*change.max_threads)};
  return hand_over;
}

void hand_over_results(TuningSession& session) {
  Diagnostics& diagnostics = session.report.diagnostics;
  std::vector<KernelSearch*> tuned;
  std::set<std::string> files;
  for (KernelSearch& search : session.searches) {
    if (!search.variants) continue;
    copy_variants(search, diagnostics);
    tuned.push_back(&search);
    for (const Candidate* const offer : search.choice.offers) {
      for (const auto& [path, text] :
           edits_for(std::array{search.variants->tunable.edit_for(offer->change)}).patch.texts)
        files.insert(path);
    }
  }
  if (session.input.progress) session.input.progress("Checking the patch", 0, 0);
  std::ranges::move(other_affected_units(session.sources, session.units, files, session.input),
                    std::back_inserter(session.units));
  const ChosenPatch chosen = choose_patch(tuned, session.units, session.input.threads);
  for (std::size_t at = 0; at < tuned.size(); ++at) note_patch(*tuned[at], chosen.results[at], chosen.objections[at]);
  session.patch = chosen.patch;
  append(diagnostics.warnings, chosen.warnings);
  std::ranges::stable_sort(tuned, std::greater(), &KernelSearch::priority);
  for (KernelSearch* const search : tuned) patch_triton_launch(*search, session.patch);
  patch_cupy_strings(tuned, session.patch);
  std::set<std::filesystem::path> seen;
  for (const auto& unit : session.units) {
    if (unit->is_touched_by(session.patch) && seen.insert(unit->job.real_file()).second &&
        contains(unit->job.text, "OccupancyMax"))
      diagnostics.warn(unit->job.name,
                       "it sizes launches by their occupancy, so with the patch it may launch other "
                       "shapes; --build checks its output");
  }
  for (const KernelSearch& search : session.searches) session.report.kernels.push_back(search.result);
}

}  // namespace regpress
