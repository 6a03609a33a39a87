// value@NAME=N: specialises the kernel for one value of a parameter, a member, a __constant__ or an axis of gridDim.
#include <algorithm>
#include <charconv>

#include "commands/tune/knobs/all.hpp"
#include "commands/tune/steady_values.hpp"

namespace regpress::knobs {
namespace {

bool is_float_literal(std::string_view text) {
  if (text.ends_with('f')) text.remove_suffix(1);
  double value = 0;
  return text.find_first_of(".e") != std::string_view::npos &&
         std::from_chars(text.begin(), text.end(), value).ptr == text.end();
}

bool parse(const KnobTerm& term, Change& change) {
  if (!term.name().starts_with("value@")) return false;
  const auto integer = parse_integer<std::int64_t>(term.value());
  if (!integer && !is_float_literal(term.value())) throw Error("'{}' needs a number", term.text);
  change.values[std::string(after(term.name(), "@").value_or(""))] =
      integer ? std::to_string(*integer) : std::string(term.value());
  return true;
}

void print(const Change& change, Words& terms) {
  for (const auto& [name, value] : change.values) terms.push_back(fmt::format("value@{}={}", name, value));
}

// All at once, since a bound and a stride often pay only together. The search then drops those that do not pay.
// A floating-point constant may change the rounding, so the integers are also tried alone.
void propose(const TunableKernel& tunable, Changes& changes) {
  constexpr std::size_t most_values = 12;
  if (!tunable.source || !tunable.source->definition) return;
  Change change;
  for (const auto& [name, value] : tunable.assumed.values) {
    if (tunable.source->has_value_named(name)) change.values[name] = std::to_string(value);
  }
  const std::vector<SteadyValue> steady = steady_values(*tunable.source, tunable.launches);
  for (const bool are_floating : {false, true}) {
    for (const SteadyValue& it : steady) {
      if (it.is_floating == are_floating && change.values.size() < most_values)
        change.values.try_emplace(it.name, it.literal);
    }
    if (change.values.empty()) continue;
    changes.push_back(change);
    if (tunable.launches.only_block) changes.push_back(combined(change, {.exact_block = tunable.launches.only_block}));
  }
}

}  // namespace

const Knob values = {
    .kind = KnobKind::source, .print_rank = 75, .search_rank = 90, .parse = parse, .print = print, .propose = propose};

}  // namespace regpress::knobs
