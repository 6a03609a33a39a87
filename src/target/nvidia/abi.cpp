// What the cubin and NVIDIA's calling convention say about a kernel, beyond its instructions.
#include <algorithm>

#include "target/bit_range.hpp"
#include "target/nvidia/attributes.hpp"
#include "target/nvidia/decode.hpp"
#include "target/text_fields.hpp"

namespace regpress::nvidia {
namespace {

// With -lineinfo the cubin has its PTX, where one array holds all of a function's local objects.
std::optional<std::int64_t> depot_bytes(const Cubin& cubin, std::string_view symbol) {
  for (const ElfSection& section : cubin.elf().sections()) {
    if (!section.name.starts_with(".nv_debug_ptx_txt")) continue;
    const auto body = after(cubin.elf().content(section), fmt::format(".entry {}(", symbol));
    const auto depot = after(before(body.value_or(""), ".reg "), "__local_depot");
    if (depot) return parse_integer<std::int32_t>(word_after(*depot, "["));
  }
  return std::nullopt;
}

// sinf and cosf take their slow path for an argument above 105615. The double versions call a function.
bool chooses_slow_trigonometry(const Instruction& instruction, const KernelCode& code) {
  if (instruction.callee) return contains(code.functions[*instruction.callee].name, "trig_reduction_slowpath");
  return instruction.operation == Operation::compare && contains(instruction.text, " 105615,");
}

}  // namespace

std::vector<Parameter> parameters_of(const CubinFunction& kernel) {
  // The fields of the attributes' second word, and then of their third.
  constexpr BitRange bank_offset_bits{0, 16};
  constexpr BitRange ordinal_bits{0, 14};
  constexpr BitRange offset_bits{16, 32};
  constexpr BitRange size_bits{18, 32};
  constexpr BitRange large_size_bits{0, 16};
  std::vector<Parameter> parameters;
  std::int64_t base = 0;
  for_each_attribute(kernel.attributes, [&](const Attribute& attribute) {
    const auto get = [&](std::size_t word, BitRange bits) {
      return static_cast<std::int64_t>(bits.of(attribute.word(word)));
    };
    if (attribute.id == AttributeId::parameter_bank) base = get(1, bank_offset_bits);
    if (attribute.id != AttributeId::parameter && attribute.id != AttributeId::large_parameter) return;
    const std::int64_t ordinal = get(1, ordinal_bits);
    parameters.resize(std::max(std::ssize(parameters), ordinal + 1));
    parameters[ordinal] = {get(1, offset_bits),
                           get(2, attribute.id == AttributeId::parameter ? size_bits : large_size_bits)};
  });
  for (Parameter& parameter : parameters) parameter.offset += base;
  return parameters;
}

void add_abi(KernelCode& code, const Cubin& cubin, const CubinFunction& kernel) {
  constexpr int first_argument = 4;
  constexpr int last_argument = 15;
  constexpr int return_address = 20;
  code.stack_pointer = register_in(RegisterFile::vector, 1);
  code.reserved_registers = 2;
  for (int index = first_argument; index <= last_argument; ++index) code.call_arguments.set(index);
  code.call_results = code.call_arguments;
  code.call_arguments.set(return_address).set(return_address + 1);
  code.parameters = parameters_of(kernel);
  // Where blockDim and gridDim lie in the constant bank.
  constexpr int first_sm_with_moved_sizes = 100;
  code.block_size_offset = cubin.sm() < first_sm_with_moved_sizes ? 0 : 0x360;
  code.grid_size_offset = cubin.sm() < first_sm_with_moved_sizes ? 0xc : 0x370;
  code.own_frame_bytes = kernel.frame_size;
  if (kernel.frame_size > 0U) code.object_bytes = depot_bytes(cubin, kernel.symbol);
  code.register_flag = parse_integer(word_after(cubin.elf().content(".note.nv.tkinfo"), "-maxrregcount "));

  const bool has_printf =
      std::ranges::any_of(cubin.symbols(), [](const ElfSymbol& it) { return it.name == "vprintf"; });
  for (const Instruction& instruction : code.functions.front().instructions) {
    if (chooses_slow_trigonometry(instruction, code)) {
      constexpr int reduction_buffer_bytes = 40;
      code.slow_trigonometry.push_back(instruction.address);
      if (instruction.callee) code.trigonometry_frame_bytes = reduction_buffer_bytes;
    }
    if (instruction.mnemonic().starts_with("USETMAXREG") && !instruction.sources.empty())
      code.register_reallocations[instruction.address] = static_cast<int>(instruction.sources.front().value);
    if (instruction.flow == Flow::call && !instruction.callee && has_printf) code.printf_buffer = first_argument + 2;
  }
}

}  // namespace regpress::nvidia
