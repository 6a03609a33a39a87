// Links a cubin that was compiled with -rdc, which the driver cannot load as it is.
#include "base/text.hpp"
#include "containers/elf.hpp"
#include "target/cuda.hpp"
#include "target/tuning.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/tools.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

// An older nvlink refuses this compiler's code.
fs::path nvlink_for(const std::optional<fs::path>& compiler) {
  const fs::path sibling =
      compiler && (is_named(compiler, "nvcc") || is_named(compiler, "ptxas")) ? *compiler : require_tool(Tool::ptxas);
  if (const auto nvlink = find_program(fs::weakly_canonical(sibling).parent_path() / "nvlink")) return *nvlink;
  throw Error("it is compiled with -rdc, and there is no nvlink beside {}", sibling.string());
}

}  // namespace

bool is_separately_compiled(Bytes cubin) {
  const ElfFile elf(cubin);
  return elf.header().is_relocatable || contains_word(elf.content(".note.nv.tkinfo"), "-c");
}

Kernel linked_alone(const Kernel& kernel, const std::optional<fs::path>& compiler) {
  if (kernel.provisional != true || kernel.target().traits.image_kind != ImageKind::cubin) return kernel;
  const std::string nvlink = nvlink_for(compiler);
  std::string linked = cached({"nvlink", identity_of(nvlink), image_bytes(kernel)}, [&] {
    const Scratch scratch;
    run_checked({.words = {nvlink, "-arch=" + kernel.module->arch, scratch.write("variant.cubin", image_bytes(kernel)),
                           "-o", scratch.path("linked.cubin")}});
    return std::string(Buffer::open(scratch.path("linked.cubin"))->bytes());
  });
  return kernel_in(std::move(linked), kernel);
}

}  // namespace regpress
