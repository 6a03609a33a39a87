// Machine code in one form for all targets. The analyses see no opcode names.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/formula.hpp"
#include "model/lines.hpp"

namespace regpress {

// The scalar file holds SGPRs or uniform registers. VCC and SCC count as predicates.
enum class RegisterFile : std::uint8_t { vector, accumulator, scalar, predicate };

inline constexpr int registers_per_file = 256;

using RegisterSet = std::bitset<std::size_t{4} * registers_per_file>;

constexpr Register register_in(RegisterFile file, int index) {
  return static_cast<Register>((static_cast<int>(file) * registers_per_file) + index);
}
constexpr RegisterFile file_of(Register reg) { return static_cast<RegisterFile>(reg / registers_per_file); }
constexpr int index_of(Register reg) { return reg % registers_per_file; }
constexpr bool is_per_thread(Register reg) {
  return file_of(reg) == RegisterFile::vector || file_of(reg) == RegisterFile::accumulator;
}

constexpr Operand register_operand(RegisterFile file, int index, int width = 1) {
  return {
      .kind = Operand::Kind::registers, .first = register_in(file, index), .width = static_cast<std::uint16_t>(width)};
}

enum class Operation : std::uint8_t {
  move,
  add,           // all sources
  multiply_add,  // a * b, plus c if there is one
  shift_add,     // a << b, plus c if there is one
  add_shift,     // (a + b) << c
  integer,
  select,
  compare,
  float16,
  float32,
  float64,
  convert,
  special_function,
  tensor,
  load,
  store,
  atomic,
  shuffle,
  barrier,
  control,
  unknown
};

// These keep their sources in the order given above, so that addresses can be worked out.
constexpr bool is_linear(Operation operation) { return operation <= Operation::add_shift; }
constexpr bool is_integer_operation(Operation operation) { return operation <= Operation::select; }
constexpr bool is_floating_point(Operation operation) {
  return operation >= Operation::float16 && operation <= Operation::float64;
}
constexpr bool is_math_or_memory(Operation operation) {
  return operation >= Operation::float16 && operation <= Operation::atomic;
}

enum class AddressSpace : std::uint8_t { none, global, shared, local, constant, texture };

// A conditional branch, and any guarded instruction, can also fall through.
enum class Flow : std::uint8_t { next, jump, branch, call, end };

// Where a spilled register goes.
enum class SpillStorage : std::uint8_t { none, memory, shared_memory, accumulators, lanes };

// The execution pipeline of an instruction. `multiply` is integer work on the FP32 pipeline.
enum class Pipe : std::uint8_t {
  fp32,
  multiply,
  integer,
  fp64,
  fp16,
  special,
  convert,
  tensor,
  load_store,
  shared,
  texture,
  scalar,
  control
};

constexpr bool is_vector_alu(Pipe pipe) { return pipe < Pipe::tensor; }
// The other pipes are shared by all SIMDs of a unit.
constexpr bool is_per_simd(Pipe pipe) { return is_vector_alu(pipe) || pipe == Pipe::tensor; }

inline constexpr std::array<std::string_view, 13> pipe_ids = {"fp32",    "multiply", "integer", "fp64",       "fp16",
                                                              "special", "convert",  "tensor",  "load_store", "shared",
                                                              "texture", "scalar",   "control"};

// The part of an instruction in work that goes on while its warp runs on.
enum class AsyncRole : std::uint8_t {
  none,
  copy,          // from global to shared memory, by each thread
  commit,        // ends a group of such copies
  copy_wait,     // for all but the latest groups
  expect,        // tells a barrier how many bytes the next bulk copies bring, which is its last source
  bulk_copy,     // TMA, by one thread
  barrier_wait,  // for the oldest bulk copies
  tensor,
  tensor_wait  // for all but the latest groups
};

struct Instruction {
  std::uint32_t address = 0;
  std::string text;
  Operation operation = Operation::unknown;
  std::vector<Operand> results;
  std::vector<Operand> sources;
  std::optional<Operand> guard;
  bool is_partial_write = false;  // the result's old value stays live

  Flow flow = Flow::next;
  std::vector<std::uint32_t> targets;  // addresses
  std::optional<std::size_t> callee;   // among the kernel's functions; empty for an external or indirect call

  AddressSpace space = AddressSpace::none;
  int access_bytes = 0;
  std::int64_t access_offset = 0;
  bool has_two_addresses = false;  // AMD: it makes two accesses to LDS, each with half of the bytes
  SpillStorage spill = SpillStorage::none;
  bool is_reload = false;

  Pipe pipe = Pipe::control;
  std::uint8_t stall_cycles = 0;   // NVIDIA: before the wave's next instruction, as the compiler has set them
  std::uint8_t slots = 0;          // TeraScale: the operations in a bundle
  bool indexes_registers = false;  // TeraScale
  AsyncRole async_role = AsyncRole::none;
  std::uint8_t open_groups = 0;  // that a wait leaves under way
  float flops = 0;               // of a tensor instruction, as the FP16 work of equal cost
  Formula formula;               // of its first result, or of a branch's condition

  std::shared_ptr<const Formula> second_formula;  // RDNA: of the other half of a dual instruction

  LocationId location = no_location;
  int ptx_line = 0;  // only in a counted launch

  [[nodiscard]] std::string_view mnemonic() const;
  [[nodiscard]] bool accesses_memory() const { return space != AddressSpace::none; }
};

struct Function {
  std::string name;
  bool is_library = false;    // the compiler's own, such as a division
  bool is_slow_path = false;  // the rare case of an operation whose usual case is inlined
  std::vector<Instruction> instructions;
};

// A register that debug information gives to a variable, from one address up to another.
struct VariableRange {
  std::string name;
  Register reg = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Parameter {
  std::int64_t offset = 0;  // in the constant bank, or in AMD's kernarg segment
  std::int64_t bytes = 0;
};

struct KernelCode {
  std::vector<Function> functions;  // the kernel first
  std::shared_ptr<const LineTable> lines;
  std::map<std::string, int> unknown_opcodes;

  std::optional<Register> stack_pointer;
  RegisterSet initial_registers;  // that the hardware may fill
  int reserved_registers = 0;     // declared, but never named by the code
  // The calling convention, for callees whose code is not in the image.
  RegisterSet call_arguments;
  RegisterSet call_results;
  std::vector<Parameter> parameters;
  std::optional<std::int64_t> block_size_offset;        // in the bank, of three words
  std::optional<std::int64_t> short_block_size_offset;  // of three 16-bit numbers
  std::optional<std::int64_t> grid_size_offset;
  std::optional<Register> parameter_pointer;  // where there is no bank, the parameters are loaded through this
  std::vector<std::pair<Register, SpecialRegister>> initial_indices;
  std::map<std::uint32_t, int> register_reallocations;  // the count that each setmaxnreg asks for, by its address

  std::optional<std::int64_t> own_frame_bytes;  // without the callees'
  std::optional<std::int64_t> object_bytes;     // the part that holds arrays and buffers
  bool spills_are_marked = false;
  std::optional<Register> printf_buffer;         // holds the address of vprintf's arguments
  std::int64_t trigonometry_frame_bytes = 0;     // used by the library's argument reduction
  std::vector<std::uint32_t> slow_trigonometry;  // the branches to that argument reduction
  std::optional<int> register_flag;              // -maxrregcount

  std::vector<VariableRange> variables;
  std::map<std::string, std::int64_t> array_bytes;  // by name, from debug information
};

template <typename Visit>
void for_each_register(const std::vector<Operand>& operands, Visit visit) {
  for (const Operand& operand : operands) {
    for (std::uint16_t at = 0; at < operand.width; ++at) visit(static_cast<Register>(operand.first + at), operand);
  }
}

inline std::string_view Instruction::mnemonic() const {
  std::string_view rest = text;
  if (rest.starts_with('@')) rest.remove_prefix(std::min(rest.find(' '), rest.size() - 1) + 1);
  return rest.substr(0, rest.find(' '));
}

}  // namespace regpress
