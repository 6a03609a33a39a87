#include "commands/predict/model/warp_work.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace regpress {
namespace {

// When each group of asynchronous operations ends. Groups end in their order.
class AsyncGroups {
 public:
  void add(double end) { open_ = std::max(open_, end); }
  void commit() { ends_.push_back(open_); }
  // Returns when all but the latest groups have ended.
  double wait(std::size_t latest) {
    double end = 0;
    for (; ends_.size() > latest; ends_.pop_front()) end = ends_.front();
    return end;
  }
  double wait_for_oldest() { return ends_.empty() ? 0 : wait(ends_.size() - 1); }
  void add_to_latest(double end) {
    add(end);
    if (!ends_.empty()) ends_.back() = open_;
  }

 private:
  double open_ = 0;
  std::deque<double> ends_;
};

// By loop, with the code outside all loops last: whether the instructions that run in it exceed their cache.
std::vector<bool> exceeds_instruction_cache(const FunctionProfile& function, const Rates& rates) {
  std::vector<double> bytes(function.loops.size() + 1);
  const std::vector<Instruction>& all = function.instructions();
  for (Index at = 0; at + 1 < all.size(); ++at) {
    const double size = function.frequency_at(at) > 0 ? all[at + 1].address - all[at].address : 0;
    bytes.back() += size;
    for (Index loop = function.graph().loop_at(at); loop != no_index; loop = function.graph().loops()[loop].parent)
      bytes[loop] += size;
  }
  std::vector<bool> exceeds;
  for (const double it : bytes) exceeds.push_back(it > 1024 * rates.instruction_cache_kib);
  return exceeds;
}

class InOrderIssue {
 public:
  InOrderIssue(std::vector<WarpWork>& per_instruction, const FunctionProfile& function, const LaunchContext& context)
      : per_instruction_(&per_instruction),
        function_(&function),
        context_(&context),
        scoreboard_(RegisterSet().size()),
        misses_instructions_(exceeds_instruction_cache(function, context.rates)) {}

  void walk(Index loop, double share) {
    for (const Index block : function_->graph().members(loop)) {
      const Index own = function_->graph().loop_of(block);
      if (function_->frequency[block] <= 0) continue;
      if (own == loop) {
        run_block(block, share);
      } else if (const double trips = function_->loops[own].trips;
                 trips > 1 && function_->graph().loops()[own].is_innermost) {
        // The second pass adds the stalls on loop-carried dependencies.
        walk(own, share / trips);
        walk(own, share * (1 - (1 / trips)));
      } else {
        walk(own, share);
      }
    }
  }

 private:
  struct ScoreboardEntry {
    double ready = 0;
    double frequency = 0;  // of the defining instruction
    bool is_from_memory = false;
  };

  [[nodiscard]] double latency_of(Index at) const {
    const Rates& rates = context_->rates;
    const Instruction& instruction = function_->instructions()[at];
    const auto traffic = function_->traffic.find(at);
    switch (instruction.pipe) {
      case Pipe::load_store:
      case Pipe::texture:
        return traffic == function_->traffic.end() ? 0 : load_latency(traffic->second, *context_);
      case Pipe::shared:
        return rates.shared_cycles + (traffic == function_->traffic.end() ? 0 : 2 * traffic->second.passes);
      case Pipe::scalar:
        return instruction.accesses_memory() ||
                       (!instruction.results.empty() && is_per_thread(instruction.results.front().first))
                   ? rates.shared_cycles
                   : 1;
      case Pipe::fp64:
        return rates.fp64_cycles;
      case Pipe::special:
      case Pipe::convert:
      case Pipe::tensor:
        return rates.special_cycles;
      default:
        return rates.alu_cycles;
    }
  }

  void run_block(Index index, double share) {
    const BasicBlock& block = function_->graph().blocks()[index];
    const double frequency = function_->frequency[index];
    const double start = now_;
    for (Index at = block.first; at < block.end; ++at) issue(at, frequency, share);
    // A block that seldom runs hides little of the latency of a load that was issued before it.
    const double enclosing = function_->iterations(block.loop, function_->frequency[0]);
    const double unspent = (now_ - start) * std::max(0.0, 1 - (frequency / enclosing));
    if (unspent == 0) return;
    for (ScoreboardEntry& result : scoreboard_)
      result.ready += result.ready > start && result.frequency > frequency ? unspent : 0;
  }

  void issue(Index at, double frequency, double share) {
    const Instruction& instruction = function_->instructions()[at];
    WarpWork& work = (*per_instruction_)[at];
    ScoreboardEntry latest{.ready = now_};
    for (const Register reg : function_->function->def_use[at].uses) {
      if (scoreboard_[reg].ready > latest.ready) latest = scoreboard_[reg];
    }
    if (const double end = awaited_end(instruction); end > latest.ready)
      latest = {end, frequency, instruction.async_role != AsyncRole::tensor_wait};
    const double waited = (latest.ready - now_) * share * std::min(frequency, latest.frequency);
    (latest.is_from_memory ? work.wait_cycles : work.chain_cycles) += waited;
    // Later loads of a batch arrive right behind the first, so a short stall is not counted as another wait.
    if (latest.is_from_memory && 2 * (latest.ready - now_) > context_->rates.l1_cycles)
      work.waits += share * std::min(frequency, latest.frequency);

    // A warp can use only its own SIMD's share of each pipe.
    double& pipe_free = pipes_free_.at(static_cast<std::size_t>(instruction.pipe));
    const double begins = std::max(latest.ready, pipe_free);
    pipe_free =
        begins + (work.cycles_of(instruction.pipe) / frequency * (is_per_simd(instruction.pipe) ? context_->simds : 1));
    const bool is_async_tensor = instruction.async_role == AsyncRole::tensor;
    now_ = (is_async_tensor ? latest.ready : begins) + issue_interval(at);
    start_async(at, is_async_tensor ? pipe_free : begins);
    work.chain_cycles += (now_ - latest.ready) * share * frequency;
    const ScoreboardEntry result{begins + latency_of(at), frequency,
                                 instruction.pipe == Pipe::load_store || instruction.pipe == Pipe::texture};
    if (is_async_tensor) return;
    for (const Register reg : function_->function->def_use[at].defs) scoreboard_[reg] = result;
  }

  // 0 for an instruction that waits for no asynchronous work.
  double awaited_end(const Instruction& instruction) {
    if (instruction.async_role == AsyncRole::copy_wait) return copies_.wait(instruction.open_groups);
    if (instruction.async_role == AsyncRole::barrier_wait) return bulk_copies_.wait_for_oldest();
    if (instruction.async_role != AsyncRole::tensor_wait) return 0;
    products_.commit();
    return products_.wait(instruction.open_groups);
  }

  void start_async(Index at, double time) {
    const Rates& rates = context_->rates;
    const AsyncRole role = function_->instructions()[at].async_role;
    if (role == AsyncRole::commit) copies_.commit();
    if (role == AsyncRole::expect) bulk_copies_.commit();
    if (role == AsyncRole::tensor) products_.add(time + rates.special_cycles);
    if ((role != AsyncRole::copy && role != AsyncRole::bulk_copy) || rates.l2_bytes == 0) return;
    // The warp waits for the copies of its whole block, which share the unit's path from L2. Alone, a unit gets twice
    // its share of L2. The load of the other units bounds the whole launch instead.
    const double bytes = (*per_instruction_)[at].l2_bytes * context_->warps_per_block() / function_->frequency_at(at);
    path_free_ = std::max(path_free_, time) + (bytes / (2 * rates.l2_bytes));
    const double end = path_free_ + latency_of(at);
    role == AsyncRole::copy ? copies_.add(end)
                            : bulk_copies_.add_to_latest(end + std::max(0.0, rates.bulk_copy_cycles - rates.l2_cycles));
  }

  [[nodiscard]] double issue_interval(Index at) const {
    const Instruction& instruction = function_->instructions()[at];
    const bool is_fetched =
        misses_instructions_[std::min<std::size_t>(function_->graph().loop_at(at), function_->loops.size())];
    const Rates& rates = context_->rates;
    // A VLIW unit alternates between two warps, even if there is no second one.
    const double least = context_->traits().issue == IssueModel::vliw
                             ? rates.alu_cycles
                             : context_->warp_size * context_->simds / rates.issue_lanes;
    const double branch_delay = instruction.flow == Flow::next ? 0 : context_->fitted.branch_delays * rates.alu_cycles;
    return std::max<double>(
               {least, static_cast<double>(instruction.stall_cycles), is_fetched ? rates.instruction_cycles : 0}) +
           branch_delay + (instruction.operation == Operation::barrier ? rates.barrier_cycles : 0);
  }

  std::vector<WarpWork>* per_instruction_;
  const FunctionProfile* function_;
  const LaunchContext* context_;
  std::vector<ScoreboardEntry> scoreboard_;
  std::vector<bool> misses_instructions_;
  WarpWork::ByPipe pipes_free_{};
  AsyncGroups copies_;
  AsyncGroups bulk_copies_;
  AsyncGroups products_;
  double path_free_ = 0;
  double now_ = 0;
};

}  // namespace

double load_latency(const Traffic& traffic, const LaunchContext& context) {
  const Rates& rates = context.rates;
  const auto effective = [&](double chance) {
    return 1 - std::pow(1 - std::min(1.0, chance), context.fitted.requests_per_miss);
  };
  const double l1 = rates.l1_cycles > 0 ? rates.l1_cycles : rates.memory_cycles;
  const double l2 = rates.l2_cycles > 0 ? rates.l2_cycles : rates.memory_cycles;
  return l1 + (context.fitted.cycles_per_pass * traffic.passes) +
         (context.fitted.miss_latency * ((effective(traffic.l1_miss_chance) * (l2 - l1)) +
                                         (effective(traffic.l2_miss_chance) * (rates.memory_cycles - l2))));
}

void add_stall_cycles(std::vector<WarpWork>& per_instruction, const FunctionProfile& function,
                      const LaunchContext& context) {
  InOrderIssue(per_instruction, function, context).walk(no_index, 1);
}

}  // namespace regpress
