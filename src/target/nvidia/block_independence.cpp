// Proves from PTX that a kernel cannot tell how its threads are divided into blocks. For a reshaping, the special
// registers are followed through the code as polynomials, and only tid + ctaid * ntid and ntid * nctaid may reach any
// other instruction.
#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/vectors.hpp"
#include "target/cuda.hpp"
#include "target/nvidia/ptx_statements.hpp"

namespace regpress {
namespace {

using nvidia::PtxInstruction;

// A sum of products of special registers, each once, with the terms that do not depend on the shape left out.
struct ShapeTerms {
  std::vector<std::string> terms;  // such as "%ctaid.x*%ntid.x"
  bool has_rest = false;

  bool operator==(const ShapeTerms&) const = default;

  void drop_invariants(char axis) {
    const auto thread = std::ranges::find(terms, fmt::format("%tid.{}", axis));
    const auto block = std::ranges::find(terms, fmt::format("%ctaid.{0}*%ntid.{0}", axis));
    if (thread != terms.end() && block != terms.end()) *thread = *block = "";
    std::ranges::replace(terms, fmt::format("%nctaid.{0}*%ntid.{0}", axis), std::string());
    has_rest |= std::erase(terms, "") > 0;
    std::ranges::sort(terms);
  }
};

std::vector<std::string_view> registers_in(std::string_view operands) {
  std::vector<std::string_view> names;
  for (std::size_t at = operands.find('%'); at != std::string_view::npos; at = operands.find('%', at + 1))
    names.push_back(operands.substr(at, operands.find_first_of(" \t,+;|]})", at) - at));
  return names;
}

// With whole warps kept as they are, their threads may work together.
void require_solitary(const PtxInstruction& it, bool keeps_warps) {
  const std::string_view name = before(it.opcode, ".");
  const bool is_of_warp =
      is_among(name, "shfl vote match redux activemask elect wmma mma movmatrix") || it.opcode.starts_with("bar.warp");
  const bool is_of_block = is_among(name, "bar barrier mbarrier wgmma ldmatrix stmatrix tcgen05 setmaxnreg cp") ||
                           contains(it.opcode, ".shared") || contains(it.opcode, ".cta") ||
                           contains(it.opcode, ".cluster");
  if (is_of_warp ? !keeps_warps : is_of_block) throw Error("its threads work together, by {}", it.opcode);
  if (name == "call") throw Error("it calls a function that is not inlined");
  for (const std::string_view special : {"%lane", "%warpid", "%nwarpid", "%cluster", "%ncluster", "%smid", "%envreg"}) {
    if (contains(it.operands, special) && (!keeps_warps || special != "%lane"))
      throw Error("it reads {}", leading_word(special.substr(1)));
  }
}

// A block that waits for another must see what that one writes. An atomic whose result is not used cannot.
bool may_wait(const PtxInstruction& it, const std::map<std::string_view, int>& mentions) {
  const std::string_view name = before(it.opcode, ".");
  const std::vector<std::string_view> names = registers_in(it.operands);
  if (name == "atom") return names.empty() || mentions.at(names.front()) > 1;
  return is_among(name, "membar fence griddepcontrol") ||
         (name == "ld" && std::ranges::any_of(split(it.opcode, '.'), [](std::string_view part) {
            return is_among(part, "volatile relaxed acquire cv cg");
          }));
}

class ShapeFlow {
 public:
  ShapeFlow(std::vector<PtxInstruction> instructions, char axis)
      : instructions_(std::move(instructions)), axis_(axis) {}

  // The analysis ignores control flow, so a register that depends on the shape must get one value everywhere.
  void check() {
    constexpr int most_passes = 8;
    for (int pass = 0; pass < most_passes; ++pass) {
      const auto before = registers_;
      for (const PtxInstruction& it : instructions_) follow(it, false);
      if (registers_ == before) break;
    }
    for (const PtxInstruction& it : instructions_) follow(it, true);
  }

 private:
  [[nodiscard]] ShapeTerms value_of(std::string_view operand) const {
    if (operand.ends_with(std::string{'.', axis_}) && is_among(before(operand, "."), "%tid %ntid %ctaid %nctaid"))
      return {{std::string(operand)}};
    if (is_among(operand, "%tid %ntid %ctaid %nctaid")) throw Error("it reads {} as a vector", operand);
    const auto found = registers_.find(operand);
    return found == registers_.end() ? ShapeTerms{.has_rest = true} : found->second;
  }

  static std::optional<ShapeTerms> product_of(const ShapeTerms& one, const ShapeTerms& other) {
    if (one.terms.empty() && other.terms.empty()) return one;
    if (one.terms.size() != 1 || other.terms.size() != 1 || one.has_rest || other.has_rest) return std::nullopt;
    const auto [first, second] = std::minmax(one.terms.front(), other.terms.front());
    return ShapeTerms{{first + "*" + second}};
  }

  // Empty for an instruction that is no plain copy, sum or product of integers of at least 32 bits.
  [[nodiscard]] std::optional<ShapeTerms> result_of(const PtxInstruction& it) const {
    std::vector<std::string_view> operands = split(before(it.operands, ";"), ',');
    std::ranges::transform(operands, operands.begin(), trim);
    const std::vector<std::string_view> parts = split(it.opcode, '.');
    const bool is_plain = std::ranges::all_of(parts.begin() + 1, parts.end(), [](std::string_view part) {
      return is_among(part, "u32 s32 b32 u64 s64 b64 lo wide");
    });
    const std::size_t inputs = is_among(parts[0], "mov cvt") ? 1 : parts[0] == "mad" ? 3 : 2;
    if (!is_plain || !is_among(parts[0], "mov cvt add mul mad") || operands.size() != inputs + 1 ||
        contains(it.operands, "{"))
      return std::nullopt;
    std::optional<ShapeTerms> result = parts[0].starts_with("mu") || inputs == 3
                                           ? product_of(value_of(operands[1]), value_of(operands[2]))
                                           : value_of(operands[1]);
    if (result && is_among(parts[0], "add mad")) {
      const ShapeTerms last = value_of(operands.back());
      append(result->terms, last.terms);
      result->has_rest |= last.has_rest;
    }
    if (result) result->drop_invariants(axis_);
    return result;
  }

  void follow(const PtxInstruction& it, bool is_settled) {
    const std::vector<std::string_view> names = registers_in(it.operands);
    const auto result = result_of(it);
    constexpr std::size_t most_terms = 8;
    if (result && !result->terms.empty() && result->terms.size() <= most_terms && !names.empty())
      registers_.try_emplace(names.front(), *result);
    if (!is_settled) return;
    const auto depends = [&](std::string_view name) { return !value_of(name).terms.empty(); };
    const bool is_consistent = result && !names.empty() &&
                               (result->terms.empty() ? !depends(names.front()) : value_of(names.front()) == *result);
    if (!is_consistent && std::ranges::any_of(names, depends))
      throw Error("it uses threadIdx, blockIdx or blockDim other than for its index in the whole grid");
  }

  std::vector<PtxInstruction> instructions_;
  char axis_;
  std::map<std::string_view, ShapeTerms> registers_;  // those that depend on the shape
};

}  // namespace

void require_independent_of_block(std::string_view ptx, std::string_view entry, std::size_t axis) {
  const std::string code = without_comments(ptx);
  std::vector<PtxInstruction> instructions = nvidia::ptx_instructions(code, entry, false);
  if (instructions.empty()) throw Error("its PTX was not found");
  for (const PtxInstruction& it : instructions) require_solitary(it, false);
  ShapeFlow(std::move(instructions), std::string_view("xyz").at(axis)).check();
}

void require_independent_blocks(std::string_view ptx, std::string_view entry, const Coarsening& coarsening) {
  constexpr int warp_threads = 32;
  const std::string code = without_comments(ptx);
  const std::vector<PtxInstruction> instructions = nvidia::ptx_instructions(code, entry, false);
  if (instructions.empty()) throw Error("its PTX was not found");
  std::map<std::string_view, int> mentions;
  for (const PtxInstruction& it : instructions) {
    for (const std::string_view name : registers_in(it.operands)) ++mentions[name];
  }
  for (const PtxInstruction& it : instructions) {
    // In a later round, a lane that has returned early would meet the others at the wrong place.
    require_solitary(it, coarsening.rounds == 1 && volume(coarsening.block) / coarsening.parts % warp_threads == 0);
    if (may_wait(it, mentions)) throw Error("its blocks may wait for each other, by {}", it.opcode);
    if (it.opcode == "exit" && coarsening.rounds > 1) throw Error("a thread may end before its later rounds");
  }
}

void require_no_block_index(std::string_view ptx, std::string_view entry, const Coarsening& coarsening) {
  const std::string code = without_comments(ptx);
  for (const PtxInstruction& it : nvidia::ptx_instructions(code, entry, false)) {
    for (const std::string_view name : registers_in(it.operands)) {
      if (is_among(name, "%ctaid %nctaid %ctaid.x %nctaid.x") ||
          (coarsening.merged > 1 && is_among(name, "%tid %ntid %tid.z %ntid.z")) ||
          (coarsening.parts > 1 && is_among(before(name, "."), "%tid %ntid")))
        throw Error("a function that it calls reads {}, which only the kernel's own body can be given anew",
                    name.substr(1));
    }
  }
}

}  // namespace regpress
