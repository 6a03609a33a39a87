#include "commands/predict/model/function_summary.hpp"

#include <algorithm>
#include <utility>

#include "commands/predict/model/abstract_interpreter.hpp"

namespace regpress {
namespace {

// A branch that may leave a loop, as seen in one iteration.
struct ExitTest {
  std::optional<Comparison> exit_condition;
  bool is_exact = false;
  std::uint32_t inputs = 0;
};

struct Iteration {
  std::map<std::pair<Index, Index>, AbstractState> exits;
  std::map<Index, ExitTest> tests;
};

// The first iteration in which the comparison holds, if its difference is an affine induction variable with this step.
std::optional<double> first_iteration_where(const Comparison& first, std::int64_t step) {
  if (first.holds()) return 1;
  if (step == 0) return std::nullopt;
  const std::int64_t crossing = -first.difference / step;
  for (std::int64_t iteration = std::max<std::int64_t>(1, crossing); iteration <= crossing + 1; ++iteration) {
    if (Comparison{first.difference + (iteration * step), first.true_when}.holds()) return iteration + 1;
  }
  return std::nullopt;
}

class FunctionInterpreter {
 public:
  FunctionInterpreter(const FunctionPressure& function, const KernelCode& code, const ThreadSample& sample)
      : function_(&function),
        interpreter_(code, sample),
        entry_states_(function.graph.blocks().size()),
        trip_growth_(function.graph.loops().size()),
        summary_{.branches = std::vector<BranchSummary>(entry_states_.size()),
                 .loops = std::vector<LoopSummary>(trip_growth_.size())},
        fuel_(base_fuel + (fuel_per_instruction * std::ssize(function.function->instructions))) {
    entry_states_.front() = interpreter_.entry_state(function.function == &code.functions.front());
  }

  FunctionSummary run() {
    walk(no_index);
    // In a triangular nest the inner trip count grows with each outer iteration, so its average is used.
    for (auto loop = static_cast<Index>(summary_.loops.size()); loop-- > 0;) {
      const Index parent = graph().loops()[loop].parent;
      auto& trips = summary_.loops[loop].trips;
      if (!trips || parent == no_index || trip_growth_[loop] == 0) continue;
      const auto around = summary_.loops[parent].trips;
      trips = around ? std::optional(std::max(1.0, *trips + (trip_growth_[loop] * (*around - 1) / 2))) : std::nullopt;
    }
    return std::move(summary_);
  }

 private:
  static constexpr std::int64_t base_fuel = 20000;
  static constexpr std::int64_t fuel_per_instruction = 8;

  struct ActiveLoop {
    Index loop = no_index;
    std::vector<Iteration> iterations;
  };

  [[nodiscard]] const FlowGraph& graph() const { return function_->graph; }
  [[nodiscard]] const RegisterSet& live_at(Index block) const {
    static const RegisterSet all = ~RegisterSet();
    return function_->liveness ? function_->liveness->live_in(block) : all;
  }

  // no_index while every active loop is in its first iteration, a loop if it alone is in its second, and otherwise
  // empty.
  [[nodiscard]] std::optional<Index> repeating_loop() const {
    Index found = no_index;
    for (const ActiveLoop& active : active_loops_) {
      if (active.iterations.size() == 1) continue;
      if (active.iterations.size() > 2 || found != no_index) return std::nullopt;
      found = active.loop;
    }
    return found;
  }

  void walk(Index loop) {
    for (const Index block : graph().members(loop)) {
      if (!entry_states_[block]) continue;
      graph().loop_of(block) == loop ? run_block(block) : run_loop(graph().loop_of(block));
    }
  }

  void propagate(Index from, Index to, AbstractState state) {
    if (!active_loops_.empty() && !graph().contains(active_loops_.back().loop, to)) {
      active_loops_.back().iterations.back().exits.emplace(std::pair(from, to), std::move(state));
    } else if (auto& entry = entry_states_[to]) {
      interpreter_.join(*entry, state, live_at(to));
    } else {
      entry = std::move(state);
    }
  }

  void record_access(Index at, const AbstractState& state) {
    const auto loop = repeating_loop();
    const Instruction& instruction = function_->function->instructions[at];
    const auto known = summary_.accesses.find(at);
    if (!loop) return;
    const AbstractValue address = interpreter_.address_of(instruction, state);
    if (known != summary_.accesses.end()) {
      if (*loop != no_index)
        known->second.strides[*loop] = static_cast<std::int32_t>(address.words[0] - known->second.address.words[0]);
      return;
    }
    const AbstractValue guard = interpreter_.condition_of(instruction, state);
    summary_.accesses[at] = {
        address, guard.certainty == Certainty::exact ? state.reaching & guard.true_threads() : state.reaching,
        state.reaching};
    if (instruction.async_role == AsyncRole::bulk_copy) summary_.accesses[at].expect = last_expect_;
  }

  void record_expected_bytes(Index first, Index at, const AbstractState& state) {
    const std::vector<Instruction>& all = function_->function->instructions;
    last_expect_ = at;
    if (all[at].sources.empty()) return;
    Operand source = all[at].sources.back();
    // The number is often set under a guard that picks one thread, which the sample may not resolve.
    for (Index earlier = at; earlier-- > first;) {
      const Instruction& it = all[earlier];
      if (it.results.empty() || it.results.front().first != source.first) continue;
      if (it.formula.rule == Formula::Rule::copy && it.formula.operands[0].width == 0) source = it.formula.operands[0];
      break;
    }
    const AbstractValue bytes = interpreter_.value_of(source, state);
    if (bytes.certainty == Certainty::exact) summary_.expected_bytes.try_emplace(at, bytes.words[0]);
  }

  void run_block(Index index) {
    const BasicBlock& block = graph().blocks()[index];
    AbstractState state = std::exchange(entry_states_[index], std::nullopt).value_or(AbstractState{});
    for (Index at = block.first; at < block.end; ++at) {
      const Instruction& instruction = function_->function->instructions[at];
      if (instruction.accesses_memory() && instruction.space != AddressSpace::constant) record_access(at, state);
      if (instruction.async_role == AsyncRole::expect) record_expected_bytes(block.first, at, state);
      if (instruction.flow == Flow::call) {
        for (const Register reg : function_->def_use[at].defs) state.registers[reg] = 0;
      }
      interpreter_.execute(instruction, state);
    }
    fuel_ -= block.end - block.first;
    const Instruction& last = function_->function->instructions[block.end - 1];
    if (last.flow == Flow::next || last.flow == Flow::call || last.targets.size() > 1) {
      for (const Index next : block.successors) propagate(index, next, state);
    } else {
      branch(index, interpreter_.condition_of(last, state), last.flow == Flow::end, state);
    }
  }

  void branch(Index index, const AbstractValue& condition, bool ends, const AbstractState& state) {
    const std::vector<Index>& successors = graph().blocks()[index].successors;
    // A loop's first iteration is often untypical, so the second overwrites it.
    if (repeating_loop() == no_index || repeating_loop() == graph().loop_of(index))
      summary_.branches[index] = {condition.certainty, condition.true_threads()};
    const auto exit = std::ranges::find_if(successors, [&](Index to) { return graph().is_exit_edge(index, to); });
    if (!active_loops_.empty() && (exit != successors.end() || ends)) {
      const bool leaves_if_true = ends || exit == successors.begin();
      const auto& comparison = condition.comparison;
      active_loops_.back().iterations.back().tests[index] = {
          comparison && !leaves_if_true ? comparison->negated() : comparison, condition.certainty == Certainty::exact,
          condition.inputs};
    }
    for (std::size_t edge = 0; edge < successors.size(); ++edge) {
      AbstractState onward = state;
      if (condition.certainty == Certainty::exact && exit == successors.end())
        onward.reaching &= edge == 0 && !ends ? condition.true_threads() : ~condition.true_threads();
      if (onward.reaching.any()) propagate(index, successors[edge], std::move(onward));
    }
  }

  // Finds the exit that ends the loop soonest, by extrapolating each induction variable from the last two iterations.
  static LoopSummary solve_trip_count(const std::vector<Iteration>& iterations) {
    LoopSummary best;
    const Iteration& previous = iterations[iterations.size() - std::min<std::size_t>(2, iterations.size())];
    for (const auto& [block, test] : iterations.back().tests) {
      const auto earlier = previous.tests.find(block);
      if (earlier == previous.tests.end() || !test.exit_condition || !earlier->second.exit_condition) continue;
      const Comparison before = earlier->second.exit_condition.value_or(Comparison{});
      const std::int64_t step = test.exit_condition->difference - before.difference;
      auto trips = test.is_exact ? first_iteration_where(before, step) : std::nullopt;
      if (trips) *trips += static_cast<double>(&previous - iterations.data());
      if (trips ? !best.trips || trips < best.trips : !best.trips && step != 0)
        best = {trips, block, std::abs(step), test.inputs};
    }
    return best;
  }

  // Two iterations settle an affine induction variable, but one that is halved or doubled must be followed to its end.
  [[nodiscard]] bool needs_another_iteration(const ActiveLoop& active, std::optional<double> before,
                                             std::optional<double> now) const {
    constexpr std::size_t max_iterations = 40;
    const std::size_t done = active.iterations.size();
    if (fuel_ <= 0 || done >= max_iterations) return false;
    const bool has_exact_test = std::ranges::any_of(
        active.iterations.back().tests, [](const auto& it) { return it.second.is_exact && it.second.exit_condition; });
    return done < 2 || (has_exact_test && (!now || *now > static_cast<double>(done)) && (done == 2 || before != now));
  }

  void run_loop(Index loop) {
    const Index header = graph().loops()[loop].header;
    const ThreadMask reaching = entry_states_[header].value_or(AbstractState{}).reaching;
    active_loops_.push_back({loop});
    LoopSummary solved;
    for (bool continues = true; continues;) {
      active_loops_.back().iterations.emplace_back();
      walk(loop);
      const auto before = std::exchange(solved, solve_trip_count(active_loops_.back().iterations)).trips;
      auto& again = entry_states_[header];
      continues = again && needs_another_iteration(active_loops_.back(), before, solved.trips);
      if (again) again->reaching = reaching;
    }
    entry_states_[header].reset();
    std::vector<Iteration> iterations = std::move(active_loops_.back().iterations);
    active_loops_.pop_back();
    record_trips(loop, solved);
    const bool has_ended = solved.trips == static_cast<double>(iterations.size());
    for (auto& [edge, state] : has_ended ? iterations.back().exits : iterations.front().exits) {
      if (!has_ended && iterations.size() > 1 && iterations[1].exits.contains(edge))
        interpreter_.extrapolate(state, iterations[1].exits[edge], solved.trips, live_at(edge.second));
      state.reaching = reaching;
      propagate(edge.first, edge.second, std::move(state));
    }
  }

  void record_trips(Index loop, const LoopSummary& solved) {
    LoopSummary& known = summary_.loops[loop];
    if (repeating_loop() == no_index || (repeating_loop() && known.exit == no_index)) {
      known = solved;
    } else if (repeating_loop() == graph().loops()[loop].parent && known.trips && solved.trips) {
      trip_growth_[loop] = *solved.trips - *known.trips;
    }
  }

  const FunctionPressure* function_;
  AbstractInterpreter interpreter_;
  std::vector<std::optional<AbstractState>> entry_states_;
  std::vector<double> trip_growth_;
  std::vector<ActiveLoop> active_loops_;
  FunctionSummary summary_;
  Index last_expect_ = no_index;
  std::int64_t fuel_;  // instructions left to interpret; once it runs out, each loop gets only one iteration
};

}  // namespace

FunctionSummary summary_of(const FunctionPressure& function, const KernelCode& code, const ThreadSample& sample) {
  if (function.function->instructions.empty()) return {};
  return FunctionInterpreter(function, code, sample).run();
}

}  // namespace regpress
