// Which variants a timed search compiles next. `ranked` has those that are timed so far, the fastest first.
#pragma once

#include "commands/tune/variant_set.hpp"

namespace regpress {

// A smaller speed-up is not worth an edit.
inline constexpr double min_gain = 1.01;

// The search follows what can go into a patch, and tries flags on top of that at its end.
std::vector<Candidate*> without_flags(std::vector<Candidate*> ranked);

// The first requests. They use PTX where that gives the same code, since it compiles faster.
void request_single_knobs(VariantSet& variants, bool defers_tight_budgets = false);
// Those that were deferred, unless the looser ones have shown them to be of no use.
void request_tight_budgets(VariantSet& variants);

// Combines the leader and the best budgets with each knob that did no harm, and the leader with other budgets.
void request_neighbours(VariantSet& variants, const std::vector<Candidate*>& ranked);
// Unrolling often pays only together with a looser budget, which a search of one knob at a time would miss.
void request_unrolling_with_registers(VariantSet& variants);

// Backward elimination: the leader is tried without each of its values, and then without all that did not pay.
void request_without_each_value(VariantSet& variants, const Change& leader);
void request_with_paying_values(VariantSet& variants, const Change& leader);

void request_flags(VariantSet& variants, const std::vector<Candidate*>& ranked);
// The user gets a source edit, so the leaders that came from PTX are compiled again from the source.
void request_from_source(VariantSet& variants, const std::vector<Candidate*>& ranked);

}  // namespace regpress
