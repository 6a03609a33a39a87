// The figures that a code object declares for its kernels.
#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include "base/text.hpp"
#include "containers/elf.hpp"
#include "target/amd/metadata.hpp"
#include "target/amd/target.hpp"

namespace regpress::amd {
namespace {

constexpr std::uint32_t metadata_note = 32;

// Code objects of version 4 record RDNA's WGP mode only in each kernel's descriptor, and not in the metadata.
class Descriptors {
 public:
  explicit Descriptors(const ElfFile& elf) : elf_(&elf) {}

  bool is_in_cu_mode(std::string_view name) {
    using namespace llvm::amdhsa;
    if (symbols_.empty()) {
      for (const ElfSymbol& symbol : elf_->symbols()) symbols_.emplace(symbol.name, symbol);
    }
    const auto found = symbols_.find(name);
    if (found == symbols_.end() || found->second.section >= elf_->sections().size()) {
      throw Error("the kernel descriptor {} is missing", name);
    }
    const ElfSection& section = elf_->sections()[found->second.section];
    const std::uint64_t at = found->second.value - section.address + COMPUTE_PGM_RSRC1_OFFSET;
    return (load<std::uint32_t>(elf_->content(section), at, "a kernel descriptor") &
            COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) == 0;
  }

 private:
  const ElfFile* elf_;
  std::unordered_map<std::string_view, ElfSymbol> symbols_;
};

std::optional<bool> stack_is_bounded(const KernelMetadata& kernel) {
  if (kernel.uses_dynamic_stack) return *kernel.uses_dynamic_stack == 0;
  // Version 4 has no flag: LLVM adds a guess of 4,096 bytes for an alloca and of 16,384 for an unknown callee.
  constexpr int smallest_guess = 4096;
  return kernel.private_segment_fixed_size.value_or(smallest_guess) < smallest_guess ? std::optional(true)
                                                                                     : std::nullopt;
}

DeclaredLaunch declared_launch(const KernelMetadata& kernel) {
  constexpr int opencl_default = 256;
  constexpr int hip_default = 1024;
  return {.max_threads = kernel.max_flat_workgroup_size == 0 ? std::nullopt : kernel.max_flat_workgroup_size,
          .max_threads_is_default =
              kernel.max_flat_workgroup_size == (kernel.names_argument_types ? opencl_default : hip_default),
          .required_threads = kernel.required_threads};
}

Kernel kernel_of(const KernelMetadata& kernel) {
  return {.registers = kernel.vgpr_count,
          .scalar_registers = kernel.sgpr_count,
          .accumulator_registers = kernel.agpr_count.value_or(0),
          .shared_bytes = kernel.group_segment_fixed_size,
          .uses_dynamic_shared = kernel.takes_dynamic_lds,
          .stack_bytes = kernel.private_segment_fixed_size,
          .stack_is_bounded = stack_is_bounded(kernel),
          .spills = spills_from(kernel.vgpr_spill_count, kernel.sgpr_spill_count, kernel.private_segment_fixed_size),
          .wave_size = kernel.wavefront_size,
          .declared = declared_launch(kernel),
          .provisional = false};
}

void set_arch(Module& module, std::string_view triple_and_arch) {
  const auto at = triple_and_arch.find("gfx");
  const std::string id = at == std::string_view::npos ? module.arch : std::string(triple_and_arch.substr(at));
  module.arch = before(id, ":");
  module.target_features = after(id, ":").value_or("");
}

// The device libraries leave their own compiler's line too, and that one is never the newer.
std::string producer_of(const ElfFile& elf) {
  std::pair<int, std::string_view> newest;
  for (const std::string_view line : split(elf.content(".comment"), '\0')) {
    const std::string_view rest = after(line, "clang version ").value_or("");
    const std::string_view version = rest.substr(0, rest.find_first_not_of("0123456789."));
    newest = std::max(newest, {parse_integer(before(version, ".")).value_or(0), version});
  }
  return newest.second.empty() ? "" : fmt::format("clang {}", newest.second);
}

}  // namespace

Spills spills_from(std::optional<int> vector_spills, std::optional<int> scalar_spills,
                   std::optional<std::int64_t> scratch_bytes) {
  Spills spills;
  if (vector_spills == 0 || scratch_bytes == 0) {
    spills = Spills::none();
  } else if (vector_spills && scratch_bytes) {
    spills.to_memory = true;
  }
  spills.vector_registers = vector_spills;
  spills.scalar_registers = scalar_spills;
  return spills;
}

LoadResult AmdTarget::read_image(Bytes image, Module origin, NameTable& names) const {
  constexpr int newest_version = 6;
  const ElfFile elf(image);
  const int version = elf.header().abi_version + 2;  // ABI version 0 is code object version 2
  origin.target = this;
  origin.producer = producer_of(elf);
  LoadResult loaded;
  if (version > newest_version)
    loaded.diagnostics.warn(origin.file, "its code object version is newer than any that is known");
  Descriptors descriptors(elf);
  bool has_metadata = false;
  for (const ElfNote& note : elf.notes()) {
    if (note.owner != "AMDGPU" || note.type != metadata_note) continue;
    has_metadata = true;
    const Metadata metadata = parse_metadata(note.content);
    set_arch(origin, metadata.arch);
    if (!origin.language && std::ranges::any_of(metadata.kernels, &KernelMetadata::names_argument_types))
      origin.language = Language::opencl;
    const auto module = std::make_shared<const Module>(origin);
    const bool is_rdna = origin.arch.starts_with("gfx1");
    for (const KernelMetadata& entry : metadata.kernels) {
      Kernel& kernel = loaded.kernels.emplace_back(kernel_of(entry));
      kernel.name = names.name_of(entry.name);
      kernel.module = module;
      kernel.cu_mode = is_rdna && (entry.workgroup_processor_mode ? *entry.workgroup_processor_mode == 0
                                                                  : descriptors.is_in_cu_mode(entry.descriptor));
    }
  }
  if (!has_metadata) throw Error("it has no HSA metadata: only AMD code objects of version 3 and later can be read");
  return loaded;
}

LoadResult AmdTarget::read_compiled(const CompileResult& result, Module origin, NameTable& names) const {
  LoadResult loaded = read_image(result.code->bytes(), std::move(origin), names);
  for (const SharedOverflow& overflow : shared_overflows_in(result.log)) {
    for (Kernel& kernel : loaded.kernels) {
      if (kernel.shared_bytes > overflow.limit) kernel.static_shared_limit = overflow.limit;
    }
  }
  return loaded;
}

std::map<std::string_view, KernargLayout> parameters_in(Bytes image) {
  std::map<std::string_view, KernargLayout> parameters;
  for (const ElfNote& note : ElfFile(image).notes()) {
    if (note.owner != "AMDGPU" || note.type != metadata_note) continue;
    for (KernelMetadata& kernel : parse_metadata(note.content, true).kernels)
      parameters[kernel.name] = std::move(kernel.kernarg);
  }
  return parameters;
}

FunctionBytes AmdTarget::functions_in(Bytes image) const {
  const ElfFile elf(image);
  FunctionBytes functions;
  for (const ElfSymbol& symbol : elf.symbols()) {
    if (symbol.is_function && elf.defines(symbol)) functions.emplace(symbol.name, elf.content(symbol));
  }
  return functions;
}

}  // namespace regpress::amd
