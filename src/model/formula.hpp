// One operand of an instruction, and what the instruction computes as far as addresses and branches need it.
#pragma once

#include <array>
#include <cstdint>

namespace regpress {

// All register files in one numbering.
using Register = std::uint16_t;

// packed_threads holds the three thread indices, in ten bits each.
enum class SpecialRegister : std::uint8_t {
  other,
  thread_x,
  thread_y,
  thread_z,
  lane,
  block_x,
  block_y,
  block_z,
  packed_threads
};

struct Operand {
  enum class Kind : std::uint8_t { registers, immediate, parameter_bank, special, other };

  Kind kind = Kind::other;
  Register first = 0;
  std::uint16_t width = 0;  // in registers; 0 for the other kinds
  bool is_address = false;
  bool is_negated = false;
  std::int64_t value = 0;  // a number, an offset in the bank, a SpecialRegister, or the scale of an address
};

constexpr Operand immediate(std::int64_t value) { return {.kind = Operand::Kind::immediate, .value = value}; }

// An expression on the low 32 bits of the operands a, b and c. A Boolean is all ones or all zeros.
struct Formula {
  enum class Rule : std::uint8_t {
    none,
    copy,
    add,
    multiply_add,
    multiply_high,  // plus c
    shift_add,      // (a << b) + c
    add_shift,
    shift_right_add,
    bits,       // by a truth table, in which a, b and c are 0xf0, 0xcc and 0xaa
    bit_field,  // c bits of a, from bit b on
    minimum,
    maximum,
    absolute,
    compare,     // (a <=> b) && c
    compare_or,  // (a <=> b) || c
    select,      // c ? a : b
    // An integer division is compiled to a sequence that starts with these three.
    to_float,
    reciprocal,
    to_integer,
    // Floating-point rules, which are followed only for exact inputs.
    float_multiply_add,
    float_compare,     // && c
    float_compare_or,  // || c
    float_minimum,
    float_maximum,
    from_integer,
    reciprocal_root,
    round,  // as the table's Rounding says
    round_to_integer
  };
  enum class Rounding : std::uint8_t { nearest, down, up, toward_zero };
  // A comparison is a mask of the orderings for which it is true.
  static constexpr std::uint8_t less = 1;
  static constexpr std::uint8_t equal = 2;
  static constexpr std::uint8_t greater = 4;

  Rule rule = Rule::none;
  std::array<Operand, 3> operands = {immediate(0), immediate(0), immediate(0)};
  std::uint8_t table = 0;  // the truth table, or a comparison's mask
  bool is_signed = false;
};

}  // namespace regpress
