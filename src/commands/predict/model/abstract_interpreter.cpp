#include "commands/predict/model/abstract_interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/bytes.hpp"

namespace regpress {
namespace {

using Kind = Operand::Kind;
using Rule = Formula::Rule;

constexpr std::uint32_t unknown = 0;

// Each source of pointers has its own range of provenances.
constexpr std::uint32_t parameter_provenance = 8;
constexpr std::uint32_t parameter_block_provenance = (1U << 16U) - 1;
constexpr std::uint32_t constant_provenance = 1U << 16U;
constexpr std::uint32_t texture_provenance = 1U << 20U;
constexpr std::uint32_t loaded_provenance = 1U << 24U;

bool is_predicate(const Operand& operand) {
  return operand.width > 0 && file_of(operand.first) == RegisterFile::predicate;
}

int arity_of(Rule rule) {
  if (rule == Rule::minimum || rule == Rule::maximum || rule == Rule::float_minimum || rule == Rule::float_maximum)
    return 2;
  const bool converts = (rule >= Rule::to_float && rule <= Rule::to_integer) || rule >= Rule::from_integer;
  return rule == Rule::copy || rule == Rule::absolute || converts ? 1 : 3;
}

bool is_floating(Rule rule) { return rule >= Rule::float_multiply_add; }

bool is_dead(std::size_t reg, const RegisterSet& live) { return reg < live.size() && !live[reg]; }

}  // namespace

// An unknown parameter is usually a row length that the launch covers, or an aligned pointer. One number serves as
// both.
AbstractInterpreter::AbstractInterpreter(const KernelCode& code, const ThreadSample& sample)
    : code_(&code),
      context_(&sample.context()),
      sample_(&sample),
      assumed_parameter_(static_cast<std::uint32_t>(
          round_up<std::int64_t>(std::min<std::int64_t>(context_->block[0] * context_->grid[0], 1 << 26), 256))),
      values_{sample.unknown_value()} {}

std::uint32_t AbstractInterpreter::store(const AbstractValue& value) {
  values_.push_back(value);
  return static_cast<std::uint32_t>(values_.size() - 1);
}

AbstractState AbstractInterpreter::entry_state(bool is_kernel) {
  AbstractState state{std::vector<std::uint32_t>(RegisterSet().size(), unknown),
                      ~ThreadMask() >> (max_sampled_threads - sample_->size())};
  if (code_->stack_pointer) state.registers[*code_->stack_pointer] = read(immediate(0), state);
  if (!is_kernel) return state;
  std::fill_n(state.registers.begin() + register_in(RegisterFile::scalar, 0), registers_per_file,
              store(ThreadSample::uniform(0, Certainty::assumed)));
  if (code_->parameter_pointer) {
    AbstractValue pointer = ThreadSample::uniform(0);
    pointer.provenance = parameter_block_provenance;
    state.registers[*code_->parameter_pointer] = store(pointer);
  }
  for (const auto& [reg, special] : code_->initial_indices)
    state.registers[reg] = store(sample_->special_value(special));
  return state;
}

std::optional<AbstractValue> AbstractInterpreter::launch_size(std::int64_t offset) const {
  const auto size = [](const Extent& sizes, std::int64_t axis) {
    return axis < std::ssize(sizes) ? static_cast<std::uint32_t>(sizes.at(axis)) : 0;
  };
  const auto place_in = [&](const std::optional<std::int64_t>& start) {
    return start && offset >= *start && offset < *start + 12 ? std::optional(offset - *start) : std::nullopt;
  };
  if (const auto place = place_in(code_->block_size_offset))
    return ThreadSample::uniform(size(context_->block, *place / 4));
  // Three remainders follow the sizes, and are 0 in a grid of whole blocks.
  if (const auto place = place_in(code_->short_block_size_offset))
    return ThreadSample::uniform(size(context_->block, *place / 2) | (size(context_->block, (*place / 2) + 1) << 16U));
  const auto place = place_in(code_->grid_size_offset);
  if (!place) return std::nullopt;
  AbstractValue value = ThreadSample::uniform(size(context_->grid, *place / 4));
  value.inputs = grid_size_bit;
  return value;
}

AbstractValue AbstractInterpreter::parameter_value(std::int64_t offset) const {
  if (const auto size = launch_size(offset)) return *size;
  const auto parameter = std::ranges::find_if(
      code_->parameters, [&](const Parameter& it) { return offset >= it.offset && offset < it.offset + it.bytes; });
  if (parameter == code_->parameters.end()) return ThreadSample::uniform(0, Certainty::assumed);
  const std::map<std::int64_t, char>& known = context_->parameter_bytes;
  AbstractValue value = ThreadSample::uniform(assumed_parameter_, Certainty::assumed);
  value.inputs = parameter_bit(static_cast<std::size_t>(parameter - code_->parameters.begin()));
  if (known.contains(offset)) {
    std::uint32_t word = 0;
    for (auto byte = known.find(offset); byte != known.end() && byte->first < offset + 4; ++byte)
      word |= std::uint32_t{static_cast<std::uint8_t>(byte->second)} << (8 * (byte->first - offset));
    value = ThreadSample::uniform(word);
  }
  if (parameter->bytes >= 8 && offset % 8 == 0)
    value.provenance = static_cast<std::uint32_t>(offset) + parameter_provenance;
  return value;
}

std::uint32_t AbstractInterpreter::read(const Operand& operand, const AbstractState& state, int word) {
  if (operand.kind == Kind::registers)
    return std::cmp_less(word, operand.width) ? state.registers[operand.first + word] : unknown;
  const std::int64_t value = operand.kind == Kind::parameter_bank ? operand.value + (4L * word)
                             : word == 0                          ? operand.value
                                                                  : 0;
  const auto [entry, is_new] = constants_.try_emplace({operand.kind, value});
  if (!is_new) return entry->second;
  switch (operand.kind) {
    case Kind::immediate:
      return entry->second = store(ThreadSample::uniform(static_cast<std::uint32_t>(value)));
    case Kind::parameter_bank:
      return entry->second = store(parameter_value(value));
    case Kind::special:
      return entry->second = store(sample_->special_value(static_cast<SpecialRegister>(value)));
    default:
      break;
  }
  // The other constant banks hold a module's constants and the addresses of its variables.
  AbstractValue other = ThreadSample::uniform(value == 0 ? 0 : assumed_parameter_, Certainty::assumed);
  other.provenance = static_cast<std::uint32_t>(value) + constant_provenance;
  return entry->second = store(other);
}

const AbstractValue& AbstractInterpreter::input(const Operand& operand, Rule rule, const AbstractState& state) {
  const std::uint32_t plain = read(operand, state);
  if (!operand.is_negated || plain == unknown) return values_[plain];
  AbstractValue negated = values_[plain];
  const std::uint32_t carry = is_predicate(operand) || rule == Rule::bits ? 0 : 1;
  const bool is_float = is_floating(rule) && rule != Rule::from_integer && !is_predicate(operand);
  for (std::uint32_t& word : negated.words) word = is_float ? word ^ (1U << 31U) : ~word + carry;
  if (negated.comparison) negated.comparison = negated.comparison->negated();
  negated.provenance = 0;
  return values_[store(negated)];
}

std::uint32_t AbstractInterpreter::evaluate(const Formula& formula, const AbstractState& state) {
  const auto& [a, b, c] = formula.operands;
  if (formula.rule == Rule::none) return unknown;
  if (formula.rule == Rule::copy && !a.is_negated) return read(a, state);
  const auto is_exact = [&](const Operand& it) { return values_[read(it, state)].certainty == Certainty::exact; };
  if (is_floating(formula.rule) &&
      !std::ranges::all_of(std::span(formula.operands).first(arity_of(formula.rule)), is_exact))
    return unknown;
  const Operand unused = immediate(0);
  return store(sample_->evaluate(
      formula, {&input(a, formula.rule, state), &input(arity_of(formula.rule) > 1 ? b : unused, formula.rule, state),
                &input(arity_of(formula.rule) > 2 ? c : unused, formula.rule, state)}));
}

AbstractValue AbstractInterpreter::value_of(const Operand& operand, const AbstractState& state) {
  return values_[read(operand, state)];
}

// A tensor copy's first operand has its destination, its barrier and then its coordinates. A plain one has an address.
AbstractValue AbstractInterpreter::place_of_bulk_copy(const Instruction& copy, const AbstractState& state) {
  constexpr int first_coordinate = 2;
  if (copy.sources.size() < 2) return values_[unknown];
  const Operand& tile = copy.sources.front();
  if (tile.width <= first_coordinate) return value_of(copy.sources[1], state);
  const AbstractValue zero = ThreadSample::uniform(0);
  AbstractValue sum = zero;
  for (int word = first_coordinate; std::cmp_less(word, tile.width); ++word)
    sum = sample_->evaluate({Rule::add}, {&sum, &values_[read(tile, state, word)], &zero});
  return sum;
}

AbstractValue AbstractInterpreter::address_of(const Instruction& access, const AbstractState& state) {
  if (access.async_role == AsyncRole::bulk_copy) return place_of_bulk_copy(access, state);
  AbstractValue address = ThreadSample::uniform(static_cast<std::uint32_t>(access.access_offset));
  // An asynchronous copy to shared memory has two addresses, and the wide one is its source.
  const bool is_copy = access.operation == Operation::load && access.results.empty();
  for (const Operand& operand : access.sources) {
    const AbstractValue& part = values_[read(operand, state)];
    // A buffer descriptor holds the base address.
    if (!operand.is_address && operand.width == 4 && !is_per_thread(operand.first))
      address.provenance = std::max(address.provenance, part.provenance);
    if (!operand.is_address || (is_copy && operand.width == 1)) continue;
    const AbstractValue scale = ThreadSample::uniform(static_cast<std::uint32_t>(operand.value));
    address = sample_->evaluate({Rule::multiply_add}, {&part, &scale, &address});
    address.provenance = std::max(address.provenance, part.provenance);
  }
  const bool has_address = std::ranges::any_of(access.sources, &Operand::is_address);
  if (access.space != AddressSpace::texture && (has_address || access.space != AddressSpace::global)) return address;
  const AbstractValue size = ThreadSample::uniform(static_cast<std::uint32_t>(access.access_bytes));
  address.provenance = access.address + texture_provenance;
  return sample_->evaluate({Rule::multiply_add}, {&values_[unknown], &size, &address});
}

AbstractValue AbstractInterpreter::condition_of(const Instruction& instruction, const AbstractState& state) {
  const Formula always{Rule::copy, {immediate(-1)}};
  const AbstractValue& own = values_[evaluate(instruction.flow == Flow::branch ? instruction.formula : always, state)];
  if (!instruction.guard) return own;
  if (instruction.guard->width == 0) return ThreadSample::uniform(0);
  constexpr std::uint8_t a_and_b = 0xc0;  // as a three-input truth table
  const AbstractValue& guard = input(*instruction.guard, Rule::bits, state);
  return sample_->evaluate({.rule = Rule::bits, .table = a_and_b}, {&guard, &own, &own});
}

// A divergent load is assumed to give the index of its own element, and a uniform load to give a kernel parameter.
AbstractValue AbstractInterpreter::loaded_value(const Instruction& load, const AbstractValue& address, int word) const {
  if (address.provenance == parameter_block_provenance && !address.is_divergent) {
    AbstractValue parameter = parameter_value(address.words[0] + (4L * word));
    if (load.access_bytes == 2) parameter.words.fill(parameter.words[0] & UINT16_MAX);
    return parameter;
  }
  AbstractValue value = address;
  value.inputs = 0;
  value.certainty = Certainty::data;
  value.comparison.reset();
  value.provenance = 0;
  if (address.is_divergent) {
    value.stride_certainty = Certainty::data;
    for (std::uint32_t& it : value.words) it /= static_cast<std::uint32_t>(std::max(1, load.access_bytes));
    return value;
  }
  value.words.fill(assumed_parameter_);
  value.provenance = (address.provenance << 12U) + address.words[0] + (4 * word) + loaded_provenance;
  if (load.space != AddressSpace::constant) return value;
  // Older code of AMD loads the block size from the dispatch packet, as the low half of a word.
  constexpr std::uint32_t half = 1U << 16U;
  value.words.fill(round_up(assumed_parameter_, half) + static_cast<std::uint32_t>(context_->block[0]));
  value.certainty = Certainty::assumed;
  return value;
}

std::uint32_t AbstractInterpreter::high_word(const Formula& formula, const AbstractState& state, int word) {
  if (formula.rule == Rule::none) return unknown;
  if (formula.rule == Rule::copy) return read(formula.operands[0], state, word);
  // A division by a constant takes the high half of a product.
  const bool may_divide = formula.rule == Rule::multiply_add && formula.operands[2].kind == Kind::immediate;
  return may_divide ? evaluate({Rule::multiply_high, formula.operands, 0, formula.is_signed}, state)
                    : read(immediate(0), state);
}

void AbstractInterpreter::write(const Instruction& instruction, Register reg, std::uint32_t value,
                                AbstractState& state) {
  std::uint32_t& current = state.registers[reg];
  if (!instruction.guard || value == unknown) {
    current = value;
    return;
  }
  const AbstractValue condition = condition_of(instruction, state);
  // If the register was never written, its old value cannot matter where the guard is false.
  const bool keeps_old =
      current != unknown || (condition.certainty == Certainty::exact && condition.true_threads().none());
  current =
      keeps_old ? store(sample_->evaluate({Rule::select}, {&values_[value], &values_[current], &condition})) : value;
}

void AbstractInterpreter::spill_or_reload(const Instruction& instruction, AbstractState& state) {
  const auto& operands = instruction.is_reload ? instruction.results : instruction.sources;
  const auto data = std::ranges::find_if(
      operands, [](const Operand& it) { return it.width > 0 && !it.is_address && is_per_thread(it.first); });
  for (int word = 0; data != operands.end() && std::cmp_less(word, data->width); ++word) {
    const std::size_t slot = slots_
                                 .try_emplace({instruction.spill, instruction.access_offset + (4L * word)},
                                              RegisterSet().size() + slots_.size())
                                 .first->second;
    state.registers.resize(std::max(state.registers.size(), slot + 1));
    if (instruction.is_reload) {
      write(instruction, static_cast<Register>(data->first + word), state.registers[slot], state);
    } else {
      state.registers[slot] = state.registers[data->first + word];
    }
  }
}

std::uint32_t AbstractInterpreter::is_not_zero(std::uint32_t value) {
  const AbstractValue zero = ThreadSample::uniform(0);
  return store(sample_->evaluate({.rule = Rule::compare_or, .table = Formula::less | Formula::greater},
                                 {&values_[value], &zero, &zero}));
}

void AbstractInterpreter::execute(const Instruction& instruction, AbstractState& state) {
  if (instruction.spill != SpillStorage::none && instruction.accesses_memory()) {
    spill_or_reload(instruction, state);
    return;
  }
  if (instruction.results.empty()) return;
  std::uint32_t second = instruction.second_formula ? evaluate(*instruction.second_formula, state) : unknown;
  // A predicate result beside a numeric one is a carry, or says that a bitwise result is not zero.
  const auto number = std::ranges::find_if_not(instruction.results, is_predicate);
  const Operand& main = number == instruction.results.end() ? instruction.results.front() : *number;
  std::array<std::uint32_t, 16> words{};
  const auto width = static_cast<int>(std::min<std::size_t>(main.width, words.size()));
  if (instruction.operation == Operation::load && instruction.space != AddressSpace::local) {
    const AbstractValue address = address_of(instruction, state);
    for (int word = 0; word < (address.is_divergent ? 1 : width); ++word)
      words.at(word) = store(loaded_value(instruction, address, word));
  } else {
    words[0] = evaluate(instruction.formula, state);
    for (int word = 1; word < width; ++word) words.at(word) = high_word(instruction.formula, state, word);
  }
  const bool is_bitwise = instruction.formula.rule == Rule::bits && words[0] != unknown;
  if (is_bitwise && is_predicate(main) && !values_[words[0]].comparison) words[0] = is_not_zero(words[0]);
  if (is_bitwise && !is_predicate(main) && !instruction.second_formula && instruction.results.size() > 1)
    second = is_not_zero(words[0]);
  for_each_register(instruction.results, [&](Register reg, const Operand& operand) {
    write(instruction, reg, &operand == &main && reg - main.first < width ? words.at(reg - main.first) : second, state);
  });
}

void AbstractInterpreter::join(AbstractState& state, const AbstractState& other, const RegisterSet& live) {
  const bool overlaps = (state.reaching & other.reaching).any();
  state.registers.resize(std::max(state.registers.size(), other.registers.size()));
  for (std::size_t reg = 0; reg < other.registers.size(); ++reg) {
    std::uint32_t& current = state.registers[reg];
    if (current == other.registers[reg] || is_dead(reg, live) || other.registers[reg] == unknown) continue;
    if (current == unknown) {
      current = other.registers[reg];
      continue;
    }
    AbstractValue mixed = values_[current];
    const AbstractValue& theirs = values_[other.registers[reg]];
    mixed.inputs |= theirs.inputs;
    for (std::size_t thread = 0; thread < sample_->size(); ++thread) {
      if (!state.reaching[thread]) mixed.words[thread] = theirs.words[thread];
    }
    mixed.certainty = std::max({mixed.certainty, theirs.certainty,
                                overlaps && mixed.words != theirs.words ? Certainty::assumed : Certainty::exact});
    mixed.stride_certainty = std::max(mixed.stride_certainty, theirs.stride_certainty);
    sample_->update_divergence(mixed);
    current = store(mixed);
  }
  state.reaching |= other.reaching;
}

void AbstractInterpreter::extrapolate(AbstractState& first, const AbstractState& second, std::optional<double> trips,
                                      const RegisterSet& live) {
  const auto more = static_cast<std::uint32_t>(std::llround(trips.value_or(1) - 1));
  for (std::size_t reg = 0; reg < std::min(first.registers.size(), second.registers.size()); ++reg) {
    std::uint32_t& current = first.registers[reg];
    if (current == second.registers[reg] || is_dead(reg, live) || current == unknown) continue;
    AbstractValue last = values_[current];
    const AbstractValue& next = values_[second.registers[reg]];
    if (last.words == next.words && !last.comparison) continue;
    for (std::size_t thread = 0; thread < sample_->size(); ++thread)
      last.words[thread] += more * (next.words[thread] - last.words[thread]);
    last.certainty =
        std::max({last.certainty, next.certainty, trips && !last.comparison ? Certainty::exact : Certainty::assumed});
    current = store(last);
  }
}

}  // namespace regpress
