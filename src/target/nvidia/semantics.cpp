// The pipe and the formula of a SASS instruction.
#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "base/text.hpp"
#include "target/nvidia/opcodes.hpp"
#include "target/nvidia/sass.hpp"
#include "target/semantics.hpp"

namespace regpress::nvidia {
namespace {

using enum Formula::Rule;

Pipe arithmetic_pipe(const Instruction& instruction, std::string_view stem) {
  if (is_among(stem, "IMAD IMUL VIADD IDP HFMA2")) return Pipe::multiply;
  if (stem.starts_with("LDC") || stem.ends_with("2R") || stem.starts_with('U') || stem.ends_with("2UR"))
    return Pipe::scalar;
  if (is_among(stem, "POPC FLO BREV FCHK")) return Pipe::special;
  const bool is_float_alu = stem.ends_with("MNMX") || stem.ends_with("2FP") || stem == "FSET";
  return instruction.operation == Operation::float32 && !is_float_alu ? Pipe::fp32 : Pipe::integer;
}

// The shape is in the mnemonic: "HMMA.16816.F32", or "HGMMA.64x128x16.F32", which four warps share.
float tensor_flops(Mnemonic mnemonic) {
  const std::string_view shape = leading_word(after(mnemonic.text(), ".").value_or(""));
  const std::size_t rows = shape.starts_with("16") ? 2 : 1;
  const float products =
      contains(shape, "x") || shape.size() < 3
          ? products_in(shape) / 4
          : static_cast<float>(8 * rows * 8 * parse_integer<std::uint16_t>(shape.substr(rows + 1)).value_or(0));
  const bool is_narrow = mnemonic.stem().starts_with('I') || mnemonic.stem().starts_with('Q');
  return 2 * products * (mnemonic.stem() == "DMMA" ? 16 : mnemonic.has("TF32") ? 2 : is_narrow ? 0.5F : 1);
}

Formula comparison(const Instruction& instruction, Mnemonic mnemonic) {
  const std::vector<Operand>& sources = instruction.sources;
  // The high words are taken as equal, so the low words' comparison decides.
  if (mnemonic.has("EX")) return {copy, {sources.back()}};
  constexpr std::array orders = {"", "LT", "EQ", "LE", "GT", "NE", "GE"};
  const auto* const order = std::find_if(orders.begin() + 1, orders.end(), [&](const char* it) {
    return mnemonic.has(it) || mnemonic.has(std::string(it) + "U");
  });
  if (order == orders.end() || mnemonic.has("XOR")) return {};
  return {mnemonic.has("OR") ? compare_or : compare,
          {sources[0], sources[1], sources.size() > 2 ? sources[2] : immediate(mnemonic.has("OR") ? 0 : -1)},
          static_cast<std::uint8_t>(order - orders.begin()),
          !mnemonic.has("U32") && !mnemonic.has("U64")};
}

// "PLOP3.LUT P0, PT, PT, PT, UP0, 0x80, 0x0": its constant inputs are not among the sources.
Formula predicate_logic(const Instruction& instruction) {
  const std::vector<std::string_view> pieces = split(instruction.text, ',');
  if (pieces.size() < 6) return {};
  Formula formula{.rule = bits, .table = static_cast<std::uint8_t>(parse_operand(trim(pieces[5])).value)};
  for (std::size_t at = 0; at < formula.operands.size(); ++at) {
    const Operand input = parse_operand(trim(pieces[at + 2]));
    formula.operands.at(at) = input.width > 0 ? input : immediate(input.is_negated ? 0 : -1);
  }
  return formula;
}

// "HFMA2.MMA R2, -RZ, RZ, 0, 2.384185791015625e-07" is how ptxas may write the number 4.
Formula packed_halves(const Instruction& instruction) {
  const std::vector<std::string_view> pieces = split(instruction.text, ',');
  // The layout of an IEEE half.
  constexpr int half_bits = 16;
  constexpr int mantissa_bits = 10;
  constexpr int min_exponent = -14;
  constexpr int sign_bit = 0x8000;
  std::int64_t word = 0;
  for (const std::string_view piece : std::span(pieces).last(std::min<std::size_t>(2, pieces.size()))) {
    const auto half = parse_number(trim(piece));
    if (!half || !(std::abs(*half) < 0x1p16)) return {};
    const int exponent = std::max(min_exponent, *half == 0 ? min_exponent : std::ilogb(*half));
    word = (word << half_bits) + (std::signbit(*half) ? sign_bit : 0) + ((exponent - min_exponent) << mantissa_bits) +
           std::llround(std::ldexp(std::abs(*half), mantissa_bits - exponent));
  }
  return {copy, {immediate(word)}};
}

Formula high_part(const std::vector<Operand>& sources, std::string_view stem, Mnemonic mnemonic) {
  if (stem == "SHF" && mnemonic.has("R")) {
    return {shift_right_add,
            {sources[mnemonic.has("HI") ? 2 : 0], sources[1], immediate(0)},
            0,
            mnemonic.has("S32") || mnemonic.has("S64")};
  }
  if (stem == "LEA" && !mnemonic.has("X"))
    return {shift_right_add, {sources[0], immediate(32 - sources.back().value), sources[1]}, 0, mnemonic.has("SX32")};
  if (stem == "IMAD" && mnemonic.has("HI")) {
    Operand addend = sources[2];
    addend.first = static_cast<Register>(addend.first + (addend.width == 2 ? 1 : 0));
    return {multiply_high, {sources[0], sources[1], addend}, 0, !mnemonic.has("U32")};
  }
  // The high word of a 64-bit sum, which no stride depends on.
  return {copy};
}

Formula integer_formula(const Instruction& instruction, std::string_view stem, Mnemonic mnemonic) {
  const std::vector<Operand>& sources = instruction.sources;
  const bool is_signed = !mnemonic.has("U32");
  if (stem == "IABS") return {absolute, {sources[0]}};
  if (sources.size() < 2) return {};
  if (stem.ends_with("IMNMX") && sources.size() == 2)
    return {instruction.text.ends_with("!PT") ? maximum : minimum, {sources[0], sources[1]}, 0, is_signed};
  if (stem == "SGXT" && !is_signed) return {bit_field, {sources[0], immediate(0), sources[1]}};
  if (sources.size() < 3) return {};
  if (stem == "LOP3" && sources.size() > 3)
    return {bits, {sources[0], sources[1], sources[2]}, static_cast<std::uint8_t>(sources[3].value)};
  const bool is_high = mnemonic.has("X") || mnemonic.has("HI") || mnemonic.has("R");
  return is_high ? high_part(sources, stem, mnemonic) : Formula{};
}

// The operand parser knows only integers, so a float is read from the text.
Operand float_source(const Instruction& instruction, std::size_t index) {
  const std::vector<std::string_view> pieces = split(instruction.text, ',');
  const std::size_t at = index + (instruction.operation == Operation::compare ? 2 : 1);
  const auto number = at < pieces.size() ? parse_number(trim(pieces[at])) : std::nullopt;
  if (number) return immediate(std::bit_cast<std::int32_t>(static_cast<float>(*number)));
  return index < instruction.sources.size() ? instruction.sources[index] : Operand{};
}

Formula rounding_formula(const Instruction& instruction, std::string_view stem, Mnemonic mnemonic) {
  using Rounding = Formula::Rounding;
  const Rounding mode = mnemonic.has("FLOOR")   ? Rounding::down
                        : mnemonic.has("CEIL")  ? Rounding::up
                        : mnemonic.has("TRUNC") ? Rounding::toward_zero
                                                : Rounding::nearest;
  return {stem == "FRND" ? Formula::Rule::round : round_to_integer,
          {instruction.sources[0]},
          static_cast<std::uint8_t>(mode),
          true};
}

// Bounds and indices are often worked out in floats.
Formula float_formula(const Instruction& instruction, std::string_view stem, Mnemonic mnemonic) {
  constexpr auto one = std::bit_cast<std::int32_t>(1.0F);
  const auto is_wide = [](const Operand& it) { return it.width > 1; };
  if (contains(instruction.text, "|") || mnemonic.has("SAT") || mnemonic.has("F16") || mnemonic.has("F64") ||
      std::ranges::any_of(instruction.sources, is_wide))
    return {};
  const auto source = [&](std::size_t index) { return float_source(instruction, index); };
  if (stem == "FADD") return {float_multiply_add, {source(0), immediate(one), source(1)}};
  if (stem == "FMUL") return {float_multiply_add, {source(0), source(1), immediate(0)}};
  if (stem == "FFMA") return {float_multiply_add, {source(0), source(1), source(2)}};
  if (stem == "FMNMX" && instruction.text.ends_with("PT"))
    return {instruction.text.ends_with("!PT") ? float_maximum : float_minimum, {source(0), source(1)}};
  if (stem == "FSEL" && instruction.sources.size() == 3)
    return {select, {source(0), source(1), instruction.sources[2]}};
  if (stem == "MUFU" && mnemonic.has("RSQ")) return {reciprocal_root, {source(0)}};
  if (stem == "I2F" || stem == "I2FP") return {from_integer, {instruction.sources[0]}, 0, !mnemonic.has("U32")};
  if (stem == "F2I" || stem == "FRND") return rounding_formula(instruction, stem, mnemonic);
  if (stem != "FSETP" || instruction.sources.size() < 2) return {};
  Formula formula = comparison(instruction, mnemonic);
  if (formula.rule == none) return formula;
  formula.rule = formula.rule == compare ? float_compare : float_compare_or;
  formula.operands[1] = source(1);
  return formula;
}

AsyncRole async_role_of(Mnemonic mnemonic) {
  const std::string_view stem = mnemonic.stem();
  if (stem == "LDGSTS") return AsyncRole::copy;
  if (stem == "LDGDEPBAR") return AsyncRole::commit;
  if (stem == "DEPBAR" && mnemonic.has("LE")) return AsyncRole::copy_wait;
  if (stem == "SYNCS" && mnemonic.has("ARRIVE") && !mnemonic.has("A1T0") && !mnemonic.has("ART0"))
    return AsyncRole::expect;
  if (stem == "SYNCS" && mnemonic.has("PHASECHK")) return AsyncRole::barrier_wait;
  if (stem == "UTMALDG" || mnemonic.text().starts_with("UBLKCP.S")) return AsyncRole::bulk_copy;
  if (stem.ends_with("GMMA")) return AsyncRole::tensor;
  return stem == "WARPGROUP" && mnemonic.has("DEPBAR") ? AsyncRole::tensor_wait : AsyncRole::none;
}

// The predicates that the hardware decides, and not the data. Empty for any other instruction.
std::optional<Formula> usual_predicate(const Instruction& instruction, std::string_view stem) {
  if (instruction.results.size() != 1 || file_of(instruction.results[0].first) != RegisterFile::predicate)
    return std::nullopt;
  // The wait itself is timed, so the loop that polls a barrier runs once.
  if (instruction.async_role == AsyncRole::barrier_wait)
    return Formula{compare, {immediate(0), immediate(0), immediate(-1)}, Formula::equal};
  // A division's operands are taken to be in the range of its fast path.
  if (stem == "FCHK") return Formula{copy, {immediate(0)}};
  const Operand lane{.kind = Operand::Kind::special, .value = static_cast<int>(SpecialRegister::lane)};
  if (stem == "ELECT") return Formula{compare, {lane, immediate(0), immediate(-1)}, Formula::equal};
  // Uniform registers serve the first lane, so its vote stands for the warp's.
  if (stem == "VOTEU" && !instruction.sources.empty()) return Formula{copy, {instruction.sources[0]}};
  return std::nullopt;
}

Formula formula_of(const Instruction& instruction, Mnemonic mnemonic) {
  const std::vector<Operand>& sources = instruction.sources;
  const std::string_view stem = mnemonic.stem().substr(mnemonic.stem().starts_with('U') ? 1 : 0);
  // BRA.DIV and BRA.CONV test for divergence, and the warp is assumed to be converged.
  if (instruction.flow == Flow::branch && (mnemonic.has("DIV") || mnemonic.has("CONV")))
    return {copy, {immediate(mnemonic.has("DIV") ? 0 : -1)}};
  if (stem == "PLOP3") return predicate_logic(instruction);
  if (stem == "HFMA2" && instruction.operation == Operation::move) return packed_halves(instruction);
  if (const auto predicate = usual_predicate(instruction, stem)) return *predicate;
  if (sources.empty()) return {};
  if (instruction.flow == Flow::branch) return {copy, {sources[0]}};
  if (is_linear(instruction.operation)) return linear_formula(instruction, !mnemonic.has("U32"));
  if (instruction.operation == Operation::integer) return integer_formula(instruction, stem, mnemonic);
  if (stem == "ISETP" && sources.size() >= 2) return comparison(instruction, mnemonic);
  if (stem == "SEL" && sources.size() == 3) return {select, {sources[0], sources[1], sources[2]}};
  if (stem == "I2F" && mnemonic.has("RP")) return {to_float, {sources[0]}};
  if (stem == "MUFU" && mnemonic.has("RCP")) return {reciprocal, {sources[0]}};
  return stem == "F2I" && mnemonic.has("U32") ? Formula{to_integer, {sources[0]}}
                                              : float_formula(instruction, stem, mnemonic);
}

}  // namespace

void add_pipe_and_formula(Instruction& instruction) {
  const Mnemonic mnemonic(instruction.mnemonic());
  instruction.pipe = usual_pipe(instruction).value_or(arithmetic_pipe(instruction, mnemonic.stem()));
  if (instruction.pipe == Pipe::tensor) instruction.flops = tensor_flops(mnemonic);
  instruction.async_role = async_role_of(mnemonic);
  if (contains(mnemonic.text(), "DEPBAR") && instruction.sources.size() > 1)
    instruction.open_groups = static_cast<std::uint8_t>(instruction.sources[1].value);
  if (!instruction.accesses_memory()) instruction.formula = formula_of(instruction, mnemonic);
}

}  // namespace regpress::nvidia
