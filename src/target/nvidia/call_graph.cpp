#include "target/nvidia/call_graph.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "target/nvidia/attributes.hpp"
#include "target/nvidia/machine_word.hpp"

namespace regpress::nvidia {
namespace {

std::vector<std::uint32_t> reachable(const CallGraph::Graph& graph, std::uint32_t start) {
  std::vector<std::uint32_t> found = {start};
  std::set<std::uint32_t> seen = {start};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (auto [edge, end] = graph.equal_range(found[next]); edge != end; ++edge) {
      if (seen.insert(edge->second).second) found.push_back(edge->second);
    }
  }
  return found;
}

// Kahn's topological sort, which leaves the nodes of a cycle unremoved.
bool has_cycle(const CallGraph::Graph& graph, std::uint32_t start) {
  if (!graph.contains(start)) return false;
  const std::vector<std::uint32_t> nodes = reachable(graph, start);
  std::map<std::uint32_t, int> callers;
  for (const std::uint32_t node : nodes) {
    for (auto [edge, end] = graph.equal_range(node); edge != end; ++edge) ++callers[edge->second];
  }
  if (callers.contains(start)) return true;
  std::vector<std::uint32_t> removed = {start};
  for (std::size_t next = 0; next < removed.size(); ++next) {
    for (auto [edge, end] = graph.equal_range(removed[next]); edge != end; ++edge) {
      if (--callers[edge->second] == 0) removed.push_back(edge->second);
    }
  }
  return removed.size() < nodes.size();
}

// The index of the function that holds the address: 0 for the section's own, and then its inner functions.
std::uint32_t inner_function_at(const CubinFunction& function, std::uint64_t address) {
  const auto& inner = function.inner_functions;
  return static_cast<std::uint32_t>(std::ranges::upper_bound(inner, address, {}, &ElfSymbol::value) - inner.begin());
}

bool starts_inner_function(const CubinFunction& function, std::uint64_t address) {
  return std::ranges::binary_search(function.inner_functions, address, {}, &ElfSymbol::value);
}

bool has_externals(const CubinFunction& function) {
  bool found = false;
  for_each_attribute(function.attributes, [&](const Attribute& it) { found |= it.id == AttributeId::externals; });
  return found;
}

// alloca subtracts a variable from the stack pointer, where a fixed frame subtracts an immediate.
bool is_alloca(MachineWord word) {
  constexpr std::array<std::uint64_t, 6> additions_of_variables = {0x210, 0x824, 0x235, 0xc10, 0xc35, 0xa10};
  return word.updates_stack_pointer() &&
         std::ranges::find(additions_of_variables, word.get(field::opcode)) != additions_of_variables.end();
}

constexpr std::size_t words_per_scan = 8;

// MachineWord's is_call() || updates_stack_pointer() for several instructions at once, with SIMD. The first 16 bits of
// an instruction hold its opcode, and the next 16 its destination and first source.
bool has_call_or_stack_update(const char* words) {
  using Lanes [[gnu::vector_size(sizeof(MachineWord))]] = std::uint16_t;
  // Adding 1 makes the two base opcodes of calls differ in only their lowest bit.
  constexpr Lanes addend = {1};
  constexpr Lanes mask = {0x1fe, 0xffff};
  constexpr Lanes wanted = {0x144, 0x0101};
  Lanes found{};
#pragma GCC unroll words_per_scan
  for (std::size_t index = 0; index < words_per_scan; ++index) {
    Lanes word;
    std::memcpy(&word, words + (index * sizeof word), sizeof word);
    found |= ((word + addend) & mask) == wanted;
  }
  return (found[0] | found[1]) != 0;
}

// Every instruction of a library passes through here.
std::uint64_t next_call_or_stack_update(Bytes code, std::uint64_t at) {
  constexpr std::size_t scan_bytes = words_per_scan * sizeof(MachineWord);
  // The scan waits on memory, since most images are larger than a core's cache.
  constexpr std::size_t lookahead = 2048;
  for (; at + scan_bytes <= code.size() && !has_call_or_stack_update(code.data() + at); at += scan_bytes) {
    __builtin_prefetch(code.data() + at + lookahead);
    __builtin_prefetch(code.data() + at + lookahead + (scan_bytes / 2));
  }
  for (; at + sizeof(MachineWord) <= code.size(); at += sizeof(MachineWord)) {
    const auto word = MachineWord::at(code, at);
    if (word.is_call() || word.updates_stack_pointer()) return at;
  }
  return code.size();
}

}  // namespace

bool is_driver_function(std::string_view name) {
  return is_among(name, "vprintf malloc free __assertfail") || name.starts_with("__cuda_syscall");
}

CallGraph::CallGraph(const Cubin& cubin) : cubin_(&cubin) {
  struct Pair {
    std::uint32_t caller;
    std::int32_t callee;
  };
  constexpr std::int32_t direct_calls = -1;
  constexpr std::int32_t indirect_calls = -3;
  const Bytes table = cubin.elf().content(".nv.callgraph");
  std::int32_t group = direct_calls;
  // A pair without a caller starts a group of edges, and its callee tells their kind.
  for (std::size_t at = 0; at + sizeof(Pair) <= table.size(); at += sizeof(Pair)) {
    const auto pair = load<Pair>(table, at, "the call graph");
    if (pair.caller == 0) {
      group = pair.callee;
    } else if (group == direct_calls) {
      callees_.emplace(pair.caller, pair.callee);
    } else if (group == indirect_calls) {
      indirect_callers_.insert(pair.caller);
    }
  }
}

std::vector<const CubinFunction*> CallGraph::reachable_from(const CubinFunction& kernel) const {
  if (!callees_.contains(kernel.symbol_index)) return {&kernel};
  std::vector<const CubinFunction*> functions;
  for (const std::uint32_t symbol : reachable(callees_, kernel.symbol_index)) {
    const CubinFunction* const function = cubin_->function_at(symbol);
    if (function != nullptr && function->symbol_index == symbol) functions.push_back(function);
  }
  return functions;
}

bool CallGraph::calls_unlinked_code(const CubinFunction& function) const {
  const auto [first, last] = callees_.equal_range(function.symbol_index);
  return std::any_of(first, last, [&](const auto& edge) {
    return edge.second < cubin_->symbols().size() && cubin_->function_at(edge.second) == nullptr &&
           !is_driver_function(cubin_->symbols()[edge.second].name);
  });
}

std::optional<bool> CallGraph::code_is_bounded(const CubinFunction& function) const {
  const int sm = cubin_->sm();
  if (sm < first_sm_with_wide_words) {
    const auto is_helper = [](const ElfSymbol* inner) { return contains(inner->name, "$__"); };
    return std::ranges::all_of(function.inner_functions, is_helper) ? std::optional(true) : std::nullopt;
  }
  const Bytes code = cubin_->elf().content(*function.text);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> inner_calls;
  for (std::uint64_t at = next_call_or_stack_update(code, 0); at < code.size();
       at = next_call_or_stack_update(code, at + sizeof(MachineWord))) {
    const auto word = MachineWord::at(code, at);
    if (is_alloca(word) || word.opcode() == Encoding::call_relative_register) return false;
    // The driver's functions are called through a register too.
    if (word.opcode() == Encoding::call_absolute_register && !callees_.contains(function.symbol_index) &&
        !has_externals(function)) {
      return false;
    }
    if (word.opcode() != Encoding::call_relative) continue;
    // ptxas also leaves loops with a CALL that never returns.
    const std::uint64_t callee = at + sizeof word + word.call_distance(sm);
    if (starts_inner_function(function, callee)) {
      inner_calls.emplace_back(inner_function_at(function, at), inner_function_at(function, callee));
    }
  }
  // A cycle needs a call that goes backwards, and most code has none.
  const auto goes_forwards = [](const auto& call) { return call.first < call.second; };
  return std::ranges::all_of(inner_calls, goes_forwards) ||
         !has_cycle(Graph(inner_calls.begin(), inner_calls.end()), 0);
}

std::optional<bool> CallGraph::stack_is_bounded(const CubinFunction& kernel) const {
  if (kernel.stack_size == UINT32_MAX || has_cycle(callees_, kernel.symbol_index)) return false;
  std::optional<bool> is_bounded = true;
  for (const CubinFunction* const function : reachable_from(kernel)) {
    const std::optional<bool> bounded = code_is_bounded(*function);
    if (bounded == false || indirect_callers_.contains(function->symbol_index)) return false;
    if (!bounded || calls_unlinked_code(*function)) is_bounded.reset();
  }
  // Before the link nothing has added up the callees' frames.
  if (!kernel.stack_size && reachable_from(kernel).size() > 1) is_bounded.reset();
  return is_bounded;
}

}  // namespace regpress::nvidia
