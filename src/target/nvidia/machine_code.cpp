// What can be read from a cubin's bytes without a disassembler.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "target/nvidia/call_graph.hpp"
#include "target/nvidia/decode.hpp"
#include "target/nvidia/machine_word.hpp"
#include "target/nvidia/target.hpp"

namespace regpress::nvidia {
namespace {

std::string code_with_callees(const Cubin& cubin, std::string_view symbol) {
  std::string code;
  for (const auto* const function : CallGraph(cubin).reachable_from(cubin.function_named(symbol)))
    code += cubin.elf().content(*function->text);
  return code;
}

// Always false before sm_70, whose encoding is not known.
bool has_instruction(Bytes image, std::string_view symbol, bool (*is_wanted)(MachineWord)) {
  const Cubin cubin(image);
  return cubin.sm() >= first_sm_with_wide_words && any_instruction(code_with_callees(cubin, symbol), is_wanted);
}

}  // namespace

FunctionBytes NvidiaTarget::functions_in(Bytes image) const {
  constexpr std::string_view prefix = ".text.";
  const ElfFile elf(image);
  FunctionBytes functions;
  for (const ElfSection& section : elf.sections()) {
    if (section.name.starts_with(prefix)) functions.emplace(section.name.substr(prefix.size()), elf.content(section));
  }
  return functions;
}

std::string NvidiaTarget::machine_code(Bytes image, std::string_view symbol) const {
  return code_with_callees(Cubin(image), symbol);
}

std::map<std::string, std::uint64_t> NvidiaTarget::opcode_hashes(Bytes image) const {
  if (Cubin(image).sm() < first_sm_with_wide_words) return Target::opcode_hashes(image);
  std::map<std::string, std::uint64_t> hashes;
  for (const auto& [symbol, code] : functions_in(image)) {
    const std::vector<Encoding> opcodes = opcodes_in(code);
    hashes.emplace(symbol, XXH3_64bits(opcodes.data(), opcodes.size() * sizeof(Encoding)));
  }
  return hashes;
}

bool NvidiaTarget::reallocates_registers(Bytes image, std::string_view symbol) const {
  return has_instruction(image, symbol, [](MachineWord it) { return it.opcode() == Encoding::set_max_registers; });
}

}  // namespace regpress::nvidia

namespace regpress {

bool may_use_textures(Bytes cubin, std::string_view symbol) {
  return nvidia::Cubin(cubin).sm() < nvidia::first_sm_with_wide_words ||
         nvidia::has_instruction(
             cubin, symbol, [](nvidia::MachineWord it) { return it.accesses_texture() || it.accesses_surface(); });
}

bool uses_device_heap(Bytes cubin) {
  return std::ranges::any_of(ElfFile(cubin).symbols(),
                             [](const ElfSymbol& it) { return it.name == "malloc" || it.name == "free"; });
}

std::vector<Parameter> parameter_layout(Bytes cubin, std::string_view symbol) {
  std::vector<Parameter> parameters = parameters_of(nvidia::Cubin(cubin).function_named(symbol));
  const std::int64_t start = parameters.empty() ? 0 : parameters.front().offset;
  for (Parameter& parameter : parameters) parameter.offset -= start;
  return parameters;
}

std::string initial_data_of(Bytes cubin, std::string_view symbol) {
  const ElfFile elf(cubin);
  std::string data;
  for (const std::string& name :
       {fmt::format(".nv.constant2.{}", symbol), std::string(".nv.constant3"), std::string(".nv.global.init")})
    data.append(elf.content(name)).append(1, '\0');
  return data;
}

}  // namespace regpress
