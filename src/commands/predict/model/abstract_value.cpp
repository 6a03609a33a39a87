#include "commands/predict/model/abstract_value.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace regpress {
namespace {

using Rule = Formula::Rule;
using Word = std::uint32_t;
using Inputs = std::array<const AbstractValue*, 3>;

std::int64_t widened(Word word, bool is_signed) {
  return is_signed ? std::int64_t{static_cast<std::int32_t>(word)} : word;
}

Word apply_truth_table(std::uint8_t table, Word a, Word b, Word c) {
  Word result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if (((table >> row) & 1U) != 0)
      result |= ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) & ((row & 1U) != 0 ? c : ~c);
  }
  return result;
}

Word truncated(float value) { return value >= 0 && value < 0x1p32F ? static_cast<Word>(value) : 0; }

float rounded(float value, Formula::Rounding mode) {
  using enum Formula::Rounding;
  return mode == down      ? std::floor(value)
         : mode == up      ? std::ceil(value)
         : mode == nearest ? std::nearbyint(value)
                           : std::trunc(value);
}

Word float_result(const Formula& formula, Word first, Word second, Word third) {
  const auto a = std::bit_cast<float>(first);
  const auto b = std::bit_cast<float>(second);
  const auto word = [](float value) { return std::bit_cast<Word>(value); };
  const auto truth = [&] { return Comparison{a < b ? -1 : a > b ? 1 : 0, formula.table}.holds() ? ~Word{0} : 0; };
  const auto whole = [&] { return rounded(a, static_cast<Formula::Rounding>(formula.table)); };
  switch (formula.rule) {
    case Rule::float_multiply_add:
      return word(std::fma(a, b, std::bit_cast<float>(third)));
    case Rule::float_compare:
      return truth() & third;
    case Rule::float_compare_or:
      return truth() | third;
    case Rule::float_minimum:
      return word(std::fmin(a, b));
    case Rule::float_maximum:
      return word(std::fmax(a, b));
    case Rule::from_integer:
      return word(static_cast<float>(widened(first, formula.is_signed)));
    case Rule::reciprocal_root:
      return word(1 / std::sqrt(a));
    case Rule::round:
      return word(whole());
    default:
      return std::abs(a) < 0x1p31F ? static_cast<Word>(static_cast<std::int64_t>(whole())) : 0;
  }
}

// Passes the operation to `visit` as a function of three words, which keeps the switch out of the loop over the
// threads.
template <typename Visitor>
void visit_operation(const Formula& formula, Visitor visit) {
  const auto wide = [&](Word word) { return widened(word, formula.is_signed); };
  const auto truth = [&](Word a, Word b) {
    return Comparison{wide(a) - wide(b), formula.table}.holds() ? ~Word{0} : 0;
  };
  const auto product = [&](Word a, Word b) {
    return static_cast<std::uint64_t>(wide(a)) * static_cast<std::uint64_t>(wide(b));
  };
  switch (formula.rule) {
    case Rule::none:
    case Rule::copy:
      return visit([](Word a, Word, Word) { return a; });
    case Rule::add:
      return visit([](Word a, Word b, Word c) { return a + b + c; });
    case Rule::multiply_add:
      return visit([](Word a, Word b, Word c) { return (a * b) + c; });
    case Rule::multiply_high:
      return visit([&](Word a, Word b, Word c) { return (product(a, b) >> 32U) + c; });
    case Rule::shift_add:
      return visit([](Word a, Word b, Word c) { return (std::uint64_t{a} << (b & 63U)) + c; });
    case Rule::add_shift:
      return visit([](Word a, Word b, Word c) { return (a + b) << (c & 31U); });
    case Rule::shift_right_add:
      return visit([&](Word a, Word b, Word c) { return (wide(a) >> (b & 63U)) + c; });
    case Rule::bits:
      return visit([&](Word a, Word b, Word c) { return apply_truth_table(formula.table, a, b, c); });
    case Rule::bit_field:
      return visit([](Word a, Word b, Word c) { return (a >> (b & 31U)) & ((1ULL << (c & 63U)) - 1); });
    case Rule::minimum:
      return visit([&](Word a, Word b, Word) { return std::min(wide(a), wide(b)); });
    case Rule::maximum:
      return visit([&](Word a, Word b, Word) { return std::max(wide(a), wide(b)); });
    case Rule::absolute:
      return visit([](Word a, Word, Word) { return std::abs(widened(a, true)); });
    case Rule::compare:
      return visit([&](Word a, Word b, Word c) { return truth(a, b) & c; });
    case Rule::compare_or:
      return visit([&](Word a, Word b, Word c) { return truth(a, b) | c; });
    case Rule::select:
      return visit([](Word a, Word b, Word c) { return c != 0 ? a : b; });
    case Rule::to_float:
      return visit([](Word a, Word, Word) { return std::bit_cast<Word>(static_cast<float>(a)); });
    case Rule::reciprocal:
      return visit([](Word a, Word, Word) { return std::bit_cast<Word>(1 / std::bit_cast<float>(a)); });
    case Rule::to_integer:
      return visit([](Word a, Word, Word) { return truncated(std::bit_cast<float>(a)); });
    default:
      return visit([&](Word a, Word b, Word c) { return float_result(formula, a, b, c); });
  }
}

// Adding a uniform value keeps the stride between lanes, however uncertain that value is. Multiplying by it does not.
Certainty stride_certainty_of(Rule rule, const Inputs& inputs, Certainty value) {
  const auto& [a, b, c] = inputs;
  const Certainty summed = std::max({a->stride_certainty, b->stride_certainty, c->stride_certainty});
  if (rule == Rule::copy || rule == Rule::add || rule == Rule::add_shift) return summed;
  if (rule == Rule::multiply_add || rule == Rule::shift_add)
    return std::max({summed, a->is_divergent ? b->certainty : summed, b->is_divergent ? a->certainty : summed});
  return a->is_divergent || b->is_divergent || c->is_divergent ? value : summed;
}

std::uint32_t provenance_of(Rule rule, const Inputs& inputs) {
  if (rule == Rule::multiply_add || rule == Rule::shift_add) return inputs[2]->provenance;
  return rule == Rule::copy || rule == Rule::add || rule == Rule::select
             ? std::max({inputs[0]->provenance, inputs[1]->provenance, inputs[2]->provenance})
             : 0;
}

std::optional<Comparison> comparison_of(const Formula& formula, const Inputs& inputs, Word result) {
  if (formula.rule == Rule::compare || formula.rule == Rule::compare_or)
    return Comparison{widened(inputs[0]->words[0], formula.is_signed) - widened(inputs[1]->words[0], formula.is_signed),
                      formula.table};
  if (formula.rule != Rule::copy && formula.rule != Rule::bits) return std::nullopt;
  for (const AbstractValue* const input : inputs) {
    if (const auto& passed = input->comparison) return passed->holds() == (result != 0) ? *passed : passed->negated();
  }
  return std::nullopt;
}

}  // namespace

ThreadMask AbstractValue::true_threads() const {
  ThreadMask threads;
  for (std::size_t thread = 0; thread < max_sampled_threads; ++thread) threads[thread] = words[thread] != 0;
  return threads;
}

ThreadSample::ThreadSample(const LaunchContext& context) : context_(&context) {
  constexpr std::int64_t max_warps = 16;
  // A block in the middle of the grid meets no boundary condition.
  const Extent middle = {(context.grid[0] - 1) / 2, (context.grid[1] - 1) / 2, (context.grid[2] - 1) / 2};
  for (std::int64_t lane = 0; lane < std::min<std::int64_t>(context.warp_size, volume(context.block)); ++lane)
    threads_.push_back({lane, middle});
  lanes_ = threads_.size();
  const auto warps = static_cast<std::int64_t>(context.warps_per_block());
  const std::int64_t sampled = std::min(warps, max_warps);
  for (std::int64_t warp = 1; warp < sampled; ++warp)
    threads_.push_back({(warp == 1 ? 1 : warp * (warps - 1) / (sampled - 1)) * context.warp_size, middle});
  block_threads_ = threads_.size();
  for (std::size_t axis = 0; axis < middle.size(); ++axis) {
    const std::int64_t last = context.grid.at(axis) - 1;
    for (const std::int64_t position : std::set{std::int64_t{0}, last / 3, std::min(last, middle.at(axis) + 1), last}) {
      if (position != middle.at(axis)) threads_.emplace_back(Thread{0, middle}).block.at(axis) = position;
    }
  }
}

std::vector<std::size_t> ThreadSample::along(std::size_t axis) const {
  std::vector<std::size_t> threads;
  for (std::size_t thread = block_threads_; thread < size(); ++thread) {
    if (threads_[thread].block.at(axis) != threads_[0].block.at(axis)) threads.push_back(thread);
  }
  return threads;
}

double ThreadSample::share_of_warps(const ThreadMask& threads) const {
  const std::size_t others =
      (threads << (max_sampled_threads - block_threads_) >> (max_sampled_threads - block_threads_ + lanes_)).count();
  const double warps = context_->warps_per_block();
  const double first = (threads << (max_sampled_threads - lanes_)).any() ? 1 : 0;
  return (first + (others == 0
                       ? 0
                       : (warps - 1) * static_cast<double>(others) / static_cast<double>(block_threads_ - lanes_))) /
         warps;
}

AbstractValue ThreadSample::uniform(std::uint32_t value, Certainty certainty) {
  AbstractValue result{.certainty = certainty};
  result.words.fill(value);
  return result;
}

AbstractValue ThreadSample::special_value(SpecialRegister special) const {
  if (special == SpecialRegister::other) return uniform(0, Certainty::assumed);
  const Extent& size = context_->block;
  const bool is_guessed = context_->shape_is_guessed || context_->grid_is_assumed;
  AbstractValue result{.certainty =
                           is_guessed && special >= SpecialRegister::block_x && special <= SpecialRegister::block_z
                               ? Certainty::assumed
                               : Certainty::exact};
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    const auto& [in_block, block] = threads_[thread];
    const std::int64_t x = in_block % size[0];
    const std::int64_t y = in_block / size[0] % size[1];
    const std::int64_t z = in_block / size[0] / size[1];
    const std::array<std::int64_t, 9> indices = {
        0, x, y, z, in_block % context_->warp_size, block[0], block[1], block[2], x + (y << 10) + (z << 20)};
    result.words[thread] = static_cast<Word>(indices.at(static_cast<std::size_t>(special)));
  }
  update_divergence(result);
  return result;
}

AbstractValue ThreadSample::unknown_value() const {
  AbstractValue result{.certainty = Certainty::data, .stride_certainty = Certainty::data, .is_divergent = true};
  const Extent& grid = context_->grid;
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
    const auto& [in_block, block] = threads_[thread];
    result.words[thread] = static_cast<Word>(
        in_block + (volume(context_->block) * (block[0] + (grid[0] * (block[1] + (grid[1] * block[2]))))));
  }
  return result;
}

void ThreadSample::update_divergence(AbstractValue& result) const {
  result.is_divergent =
      std::any_of(result.words.begin(), result.words.begin() + lanes_, [&](Word it) { return it != result.words[0]; });
}

AbstractValue ThreadSample::evaluate(const Formula& formula, const Inputs& inputs) const {
  AbstractValue result{.certainty = std::max({inputs[0]->certainty, inputs[1]->certainty, inputs[2]->certainty}),
                       .provenance = provenance_of(formula.rule, inputs),
                       .inputs = inputs[0]->inputs | inputs[1]->inputs | inputs[2]->inputs};
  visit_operation(formula, [&](auto rule) {
    for (std::size_t thread = 0; thread < threads_.size(); ++thread)
      result.words[thread] =
          static_cast<Word>(rule(inputs[0]->words[thread], inputs[1]->words[thread], inputs[2]->words[thread]));
  });
  update_divergence(result);
  result.stride_certainty = stride_certainty_of(formula.rule, inputs, result.certainty);
  result.comparison = comparison_of(formula, inputs, result.words[0]);
  return result;
}

}  // namespace regpress
