// PTX and cubins, as far as the commands need them. Only CUDA programs can be captured and only PTX can be rebuilt
// without a source, so this has one implementation and is no part of Target.
#pragma once

#include "model/coarsening.hpp"
#include "model/counts.hpp"
#include "target/target.hpp"

namespace regpress {

struct PtxOutline {
  std::string arch;
  std::vector<std::string> entries;
};

PtxOutline outline_of_ptx(std::string_view text);
bool is_from_triton(std::string_view text);

bool defines_entry(std::string_view ptx, const std::string& symbol);

// As Target::machine_code_rank, but the driver compiles PTX for any later GPU.
std::optional<int> ptx_rank(std::string_view arch, const GpuChoice& choice);

// False for an architecture that the newest toolkit has dropped.
bool any_toolkit_assembles(std::string_view arch);

// The architectures that nvcc builds for -arch=all or -arch=all-major, which depend on its version.
Words architectures_in_set(std::string_view set, const std::optional<std::filesystem::path>& compiler);

// Whether a cubin was compiled for a device link, as with -rdc. Before CUDA 13, a linked one does not tell.
bool is_separately_compiled(Bytes cubin);

// The newest PTX that the GPU can take and that defines this kernel of the cubin. PTX from before a device link counts
// only if the cubin is known to come from one, and if it needs no other file.
std::optional<std::string> ptx_among(std::span<const Image> images, Bytes cubin, const std::string& symbol,
                                     const GpuChoice& gpu);

// The PTX of the fatbin that holds this very cubin.
std::optional<std::string> ptx_beside(std::span<const Image> images, Bytes cubin, const std::string& symbol,
                                      const GpuChoice& gpu);

// A cubin built with -lineinfo, as Triton's are, has its PTX inside.
std::optional<std::string> ptx_inside(Bytes cubin, const std::string& symbol);

// Gives each instruction a .loc with its own line number in the PTX, so that ptxas -lineinfo maps machine code to PTX.
std::string with_own_lines(std::string_view ptx, std::string_view entry);

// Gives each instruction its line of PTX, from a cubin with the same code that was built from with_own_lines().
void add_ptx_lines(KernelCode& code, Bytes marked_cubin, std::string_view symbol);

// Builds such a cubin for a captured kernel with counts, and adds its lines. Throws if the PTX assembles to other code.
void add_counted_lines(KernelCode& code, const Kernel& kernel);

// Throws with the reason unless each thread uses only its index in the whole grid along this axis, and does not work
// with the others.
void require_independent_of_block(std::string_view ptx, std::string_view entry, std::size_t axis);

// Throws with the reason unless its blocks can be run in turn or side by side, as the coarsening would.
void require_independent_blocks(std::string_view ptx, std::string_view entry, const Coarsening& coarsening);
// Throws if it reads a special register to which the coarsening gives another value.
void require_no_block_index(std::string_view ptx, std::string_view entry, const Coarsening& coarsening);

struct CacheSizes {
  std::int64_t l1_bytes = 0;
  std::int64_t l2_bytes = 0;
};

// The counters lie in one variable, in several copies so that SMs do not queue for them.
inline constexpr std::string_view counters_variable = "regpress_counts";
inline constexpr int counter_copies = 32;

// PTX that is instrumented with counters, which need no profiling permission.
struct CountingPtx {
  std::string text;
  std::vector<SiteCount> sites;  // with nothing counted yet
};

CountingPtx counting_ptx(std::string_view ptx, std::string_view entry, CacheSizes caches);
// PTX that fills the table of `PageUse` in `counters_variable`. Throws if an access cannot be followed.
std::string page_marking_ptx(std::string_view ptx, std::string_view entry);

// Always true before sm_70, whose encoding is not known.
bool may_use_textures(Bytes cubin, std::string_view symbol);

// Whether any kernel of the cubin calls malloc or free, as `new` and `delete` do.
bool uses_device_heap(Bytes cubin);

// The offsets count from the first parameter.
std::vector<Parameter> parameter_layout(Bytes cubin, std::string_view symbol);

// The initial contents of the module's variables and of the kernel's constant tables.
std::string initial_data_of(Bytes cubin, std::string_view symbol);

}  // namespace regpress
