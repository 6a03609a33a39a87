// The pipe and the formula of an AMD instruction.
#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "target/amd/passes.hpp"
#include "target/bit_range.hpp"
#include "target/semantics.hpp"

namespace regpress::amd {
namespace {

using enum Formula::Rule;

constexpr Operand vcc = register_operand(RegisterFile::predicate, 0);
constexpr Operand scc = register_operand(RegisterFile::predicate, 2);

struct Pattern {
  std::string_view prefixes;  // of the mnemonic after its "v_" or "s_"
  Formula::Rule rule;
  std::uint8_t table = 0;
};

// A truth table is the result of a bitwise operation on these three.
constexpr std::uint8_t in_a = 0xf0;
constexpr std::uint8_t in_b = 0xcc;
constexpr std::uint8_t in_c = 0xaa;

// The first pattern that matches applies.
constexpr auto patterns = std::to_array<Pattern>({
    {"and_or_b", bits, (in_a & in_b) | in_c},
    {"andn2_b and_not1_b", bits, in_a & ~in_b},
    {"and_b", bits, in_a & in_b},
    {"xor_b", bits, in_a ^ in_b},
    {"or_b", bits, in_a | in_b},
    {"not_b", bits, in_a ^ UINT8_MAX},
    {"lshr_b lshrrev_b ashr_i ashrrev_i", shift_right_add},
    {"bfe_u", bit_field},
    {"mul_hi_", multiply_high},
    {"mulk_", multiply_add},
    {"min_i min_u", minimum},
    {"max_i max_u", maximum},
    {"abs_i", absolute},
    {"cselect_", select},
    {"cvt_f32_u32", to_float},
    {"rcp_iflag", reciprocal},
    {"cvt_u32_f32", to_integer},
});

Operand input_of(std::string_view text) {
  if (text.starts_with("vcc")) return vcc;
  if (text.starts_with("exec")) return immediate(-1);
  if (text == "ttmp9" || text == "ttmp7")
    return {.kind = Operand::Kind::special,
            .value = static_cast<int>(text == "ttmp9" ? SpecialRegister::block_x : SpecialRegister::block_y)};
  return operand_of(text);
}

Formula comparison(std::string_view name, const std::vector<Operand>& inputs) {
  constexpr std::array orders = {"", "_lt_", "_eq_", "_le_", "_gt_", "_ne_", "_ge_"};
  const auto* const order = std::find_if(orders.begin() + 1, orders.end(), [&](std::string_view it) {
    return contains(name, it) || (it == "_ne_" && contains(name, "_lg_"));
  });
  if (order == orders.end() || contains(name, "_f") || inputs.size() < 2) return {};
  return {compare,
          {inputs[inputs.size() - 2], inputs.back(), immediate(-1)},
          static_cast<std::uint8_t>(order - orders.begin()),
          contains(name, "_i")};
}

Formula branch_condition(std::string_view name) {
  if (!contains(name, "_scc") && !contains(name, "_vcc")) return {};
  Operand condition = contains(name, "_scc") ? scc : vcc;
  condition.is_negated = name.ends_with("scc0") || name.ends_with("vccz");
  return {copy, {condition}};
}

Formula from_pattern(const Pattern& pattern, std::string_view name, const std::vector<Operand>& inputs) {
  Formula formula{
      .rule = pattern.rule, .table = pattern.table, .is_signed = contains(name, "_i32") || contains(name, "_i64")};
  // The result comes first, and is also a source of mulk.
  const std::size_t first = name.starts_with("mulk") ? 0 : 1;
  for (std::size_t at = first; at < std::min(inputs.size(), first + formula.operands.size()); ++at)
    formula.operands.at(at - first) = inputs[at];
  auto& [a, b, c] = formula.operands;
  if (contains(name, "rev_")) std::swap(a, b);
  if (pattern.rule == select) c = scc;
  if (pattern.rule == bit_field && inputs.size() == 3) {
    // s_bfe packs the offset and the width into one operand.
    constexpr BitRange offset_bits{0, 5};
    constexpr BitRange width_bits{16, 23};
    c = immediate(static_cast<int>(width_bits.of(b.value)));
    b = immediate(static_cast<int>(offset_bits.of(b.value)));
  }
  return formula;
}

// An inline constant such as 0.5 is written as a float, and a literal as its bits.
Operand float_input(std::string_view text) {
  if (const auto number = contains(text, ".") ? parse_number(text) : std::nullopt)
    return immediate(std::bit_cast<std::int32_t>(static_cast<float>(*number)));
  Operand operand = operand_of(text);
  operand.is_negated = operand.width > 0 && text.starts_with('-');
  return operand;
}

// Bounds and indices are often worked out in floats. `operands` starts with the result.
Formula float_formula(std::string_view name, std::string_view operands) {
  using Rounding = Formula::Rounding;
  std::vector<Operand> all;
  for (const std::string_view text : split(operands, ',')) {
    // Modifiers, such as clamp, follow a space.
    if (contains(trim(text), " ")) return {};
    all.push_back(float_input(trim(text)));
  }
  all.resize(4, immediate(0));
  const auto [result, a, b, c] = std::tie(all[0], all[1], all[2], all[3]);
  const auto times = [](float factor) { return immediate(std::bit_cast<std::int32_t>(factor)); };
  const auto rounding = [&](Formula::Rule rule, Rounding mode) {
    return Formula{rule, {a}, static_cast<std::uint8_t>(mode), true};
  };
  const std::string_view stem = before(name, "_f32");
  // An integer division scales a reciprocal by just under 2^32. Adding to its bits does so for an assumed value too.
  constexpr std::int64_t almost_2_to_32 = 0x4f7ffffe;
  if (stem == "mul" && a.width == 0 && a.value == almost_2_to_32)
    return {add, {b, immediate(0x0ffffffe), immediate(0)}};
  if (is_among(stem, "mul fma fmaak fmamk")) return {float_multiply_add, {a, b, c}};
  if (stem == "fmac") return {float_multiply_add, {a, b, result}};
  if (stem == "add" || stem == "sub") return {float_multiply_add, {b, times(stem == "add" ? 1 : -1), a}};
  if (stem == "subrev") return {float_multiply_add, {a, times(-1), b}};
  if (is_among(stem, "min min_num")) return {float_minimum, {a, b}};
  if (is_among(stem, "max max_num")) return {float_maximum, {a, b}};
  if (name.starts_with("cvt_f32_i32")) return {from_integer, {a}, 0, true};
  if (stem == "cvt_i32") return rounding(round_to_integer, Rounding::toward_zero);
  constexpr std::array<std::string_view, 4> modes = {"rndne", "floor", "ceil", "trunc"};  // in Rounding's order
  const auto* const mode = std::ranges::find(modes, stem);
  return mode == modes.end() ? Formula{} : rounding(Formula::Rule::round, static_cast<Rounding>(mode - modes.begin()));
}

Formula formula_of(const Instruction& instruction, std::string_view name) {
  if (instruction.flow == Flow::branch) return branch_condition(name);
  const std::string_view rest = std::string_view(instruction.text).substr(instruction.mnemonic().size());
  // A scalar OR may join the masks of two conditions, which a sum would not.
  const bool is_sum = is_linear(instruction.operation) && !instruction.text.starts_with("s_or_b");
  if (is_sum && !contains(rest, "ttmp")) return linear_formula(instruction, contains(name, "_i"));
  if (const Formula formula = contains(name, "_f32") ? float_formula(name, rest) : Formula{}; formula.rule != none)
    return formula;
  const bool is_integer = is_integer_operation(instruction.operation) || instruction.operation == Operation::compare;
  if (!is_integer && !name.starts_with("cvt_") && !name.starts_with("rcp_")) return {};
  // The high word of a 64-bit sum, which no stride depends on.
  if (starts_with_any(name, "addc subb add_co_ci sub_co_ci")) return {copy};
  std::vector<Operand> inputs;
  for (const std::string_view text : split(rest, ',')) inputs.push_back(input_of(trim(text)));
  if (is_sum) {
    Instruction substituted{.operation = instruction.operation, .sources = instruction.sources};
    const auto block = std::ranges::find(inputs, Operand::Kind::special, &Operand::kind);
    for (Operand& source : substituted.sources)
      source = source.kind == Operand::Kind::other && block != inputs.end() ? *block : source;
    return linear_formula(substituted, false);
  }
  if (name.starts_with("cmp")) return comparison(name, inputs);
  if (name.starts_with("cndmask") && inputs.size() == 4) return {select, {inputs[2], inputs[1], inputs[3]}};
  const auto* const pattern =
      std::ranges::find_if(patterns, [&](const Pattern& it) { return starts_with_any(name, it.prefixes); });
  return pattern == patterns.end() ? Formula{} : from_pattern(*pattern, name, inputs);
}

// One half of a dual instruction, such as "v_dual_mov_b32 v1, 0".
Formula formula_of_half(std::string_view text) {
  Instruction half{.text = "v_" + std::string(after(text, "v_dual_").value_or(""))};
  classify(half);
  return formula_of(half, half.mnemonic().substr(2));
}

Pipe pipe_of(const Instruction& instruction, std::string_view name) {
  const bool is_vector = instruction.text.starts_with("v_");
  if (const auto pipe = usual_pipe(instruction); pipe && (pipe != Pipe::shared || !is_vector)) return *pipe;
  if (!is_vector) return Pipe::scalar;
  if (contains(name, "_f64")) return Pipe::fp64;
  // A full multiplication runs at the special functions' rate.
  if (starts_with_any(name, "mul_lo_u32 mul_hi_ mad_u64 mad_i64")) return Pipe::special;
  return instruction.operation == Operation::float32 ? Pipe::fp32 : Pipe::integer;
}

// The shape and the type are in the name, as in "mfma_f32_32x32x8f16".
float tensor_flops(std::string_view name) {
  const std::string_view shape = after(after(name, "_").value_or(""), "_").value_or("");
  const bool is_narrow = contains(shape, "i8") || contains(shape, "fp8") || contains(shape, "iu8");
  const bool is_wide = contains(shape, "f64") || contains(shape, "f32");
  return 2 * products_in(before(shape, "_")) * (is_wide ? 4 : is_narrow ? 0.5F : 1);
}

}  // namespace

void add_exit_conditions(std::vector<Instruction>& instructions) {
  for (std::size_t at = 1; at < instructions.size(); ++at) {
    const std::string_view mask = instructions[at - 1].text;
    const std::string_view branch = instructions[at].mnemonic();
    if (!branch.starts_with("s_cbranch_exec") || !starts_with_any(mask, "s_andn2_b s_and_not1_b") ||
        !contains(mask, " exec"))
      continue;
    instructions[at].formula = {bits,
                                {input_of(trim(mask.substr(mask.rfind(',') + 1))), immediate(0), immediate(0)},
                                branch.ends_with("execz") ? in_a : static_cast<std::uint8_t>(in_a ^ UINT8_MAX)};
  }
}

void add_pipe_and_formula(Instruction& instruction) {
  const std::string_view mnemonic = instruction.mnemonic();
  const std::string_view name = mnemonic.substr(std::min<std::size_t>(2, mnemonic.size()));
  instruction.pipe = pipe_of(instruction, name);
  if (instruction.pipe == Pipe::tensor) instruction.flops = tensor_flops(name);
  if (const auto second = after(instruction.text, "::"); second && name.starts_with("dual_")) {
    instruction.formula = formula_of_half(trim(before(instruction.text, "::")));
    instruction.second_formula = std::make_shared<const Formula>(formula_of_half(*second));
  } else if (!instruction.accesses_memory()) {
    instruction.formula = formula_of(instruction, name);
  }
}

}  // namespace regpress::amd
