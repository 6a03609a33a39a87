// The transfer functions and the join of an abstract interpreter that runs machine code on sampled threads.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "analysis/liveness.hpp"
#include "commands/predict/model/abstract_value.hpp"

namespace regpress {

struct AbstractState {
  std::vector<std::uint32_t> registers;  // the id of the value in each register, and then in each spill slot
  ThreadMask reaching;                   // the threads that reach this point
};

class AbstractInterpreter {
 public:
  AbstractInterpreter(const KernelCode& code, const ThreadSample& sample);

  // The analysis is intraprocedural, so the arguments of a called function are unknown.
  AbstractState entry_state(bool is_kernel);
  void execute(const Instruction& instruction, AbstractState& state);

  AbstractValue value_of(const Operand& operand, const AbstractState& state);
  AbstractValue address_of(const Instruction& access, const AbstractState& state);
  // The instruction's guard, combined with its condition if it is a branch.
  AbstractValue condition_of(const Instruction& instruction, const AbstractState& state);

  void join(AbstractState& state, const AbstractState& other, const RegisterSet& live);
  // Extends the change from a loop's first iteration to its second linearly, to the state after the last. Without a
  // trip count, the values that change become assumed.
  void extrapolate(AbstractState& first, const AbstractState& second, std::optional<double> trips,
                   const RegisterSet& live);

 private:
  std::uint32_t store(const AbstractValue& value);
  std::uint32_t read(const Operand& operand, const AbstractState& state, int word = 0);
  const AbstractValue& input(const Operand& operand, Formula::Rule rule, const AbstractState& state);
  std::uint32_t evaluate(const Formula& formula, const AbstractState& state);
  [[nodiscard]] std::optional<AbstractValue> launch_size(std::int64_t offset) const;
  [[nodiscard]] AbstractValue parameter_value(std::int64_t offset) const;
  [[nodiscard]] AbstractValue loaded_value(const Instruction& load, const AbstractValue& address, int word) const;
  AbstractValue place_of_bulk_copy(const Instruction& copy, const AbstractState& state);
  std::uint32_t is_not_zero(std::uint32_t value);
  std::uint32_t high_word(const Formula& formula, const AbstractState& state, int word);
  void spill_or_reload(const Instruction& instruction, AbstractState& state);
  void write(const Instruction& instruction, Register reg, std::uint32_t value, AbstractState& state);

  const KernelCode* code_;
  const LaunchContext* context_;
  const ThreadSample* sample_;
  std::uint32_t assumed_parameter_;
  std::deque<AbstractValue> values_;  // by id; id 0 is the unknown value
  std::map<std::pair<Operand::Kind, std::int64_t>, std::uint32_t> constants_;
  std::map<std::pair<SpillStorage, std::int64_t>, std::size_t> slots_;  // by offset
};

}  // namespace regpress
