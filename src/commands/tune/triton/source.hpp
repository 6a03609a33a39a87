// Compiles a Triton kernel's variants from the IR in Triton's cache, with the user's own Triton.
#pragma once

#include "commands/tune/triton/inductor.hpp"
#include "load/source_files.hpp"
#include "source/triton_ir.hpp"

namespace regpress {

struct TritonSource {
  std::filesystem::path binary;  // its metadata and its IR lie beside it
  std::string python;
  TritonIr ir;
  std::optional<std::filesystem::path> python_file;  // that defines the kernel, if it may be read
  int stages = 0;
  std::int64_t largest_tile_bytes = 0;
  std::int64_t scratch_bytes = 0;          // of global memory, which Triton allocates for a launch
  bool is_generated = false;               // by Inductor, so its file is never edited
  std::optional<InductorKernel> inductor;  // if Inductor can read settings for it
  Resizing resizing;
  Words untried_sizes;  // that --assume sizes would try

  [[nodiscard]] std::filesystem::path file_with(std::string_view extension) const;
  // The IR that variants are compiled from.
  [[nodiscard]] std::filesystem::path first_ir() const { return file_with(ir.is_gluon ? ".ttgir" : ".ttir"); }
  // How data/triton finds the function, whose own name may differ from the kernel's.
  [[nodiscard]] std::string function() const { return fmt::format("{}:{}", ir.kernel, ir.definition.line); }
};

bool is_launch_option(std::string_view keyword);
bool is_block_size(std::string_view keyword);

// The change as keywords of a launch. Empty if Triton has no keyword for some part of it.
std::optional<std::map<std::string, int>> triton_keywords(const TunableKernel& tunable, const Change& change);

// Whether one tile alone would fill a thread's registers, and take more of them than now. Such a variant cannot win,
// and ptxas can take many minutes over it.
bool overfills_registers(const TunableKernel& tunable, const Change& change);

// The binary with the same code in the caches of Triton and of Inductor. Empty if there is none.
std::filesystem::path find_in_triton_caches(const Kernel& kernel);

// Does nothing unless Triton's IR lies beside the binary. Warns if the interpreter cannot compile that. The interpreter
// is that of --compiler, or the program if it is one, or else python3.
void attach_triton(TunableKernel& tunable, const std::filesystem::path& binary, const Words& program,
                   const SourceFiles& files, Diagnostics& diagnostics);

// Runs data/triton, and returns what it prints. Throws with its message.
std::string run_triton_worker(const std::string& python, const Words& arguments);

Candidate build_with_triton(const TunableKernel& tunable, const Change& change);

}  // namespace regpress
