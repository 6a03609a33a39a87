// A captured kernel of CuPy is tuned from its CUDA source, and patched in the Python string that holds that source.
#pragma once

#include "commands/tune/builder.hpp"
#include "load/source.hpp"

namespace regpress {

struct CupySource {
  Source source;              // a copy that the compiler can read, in which the code has its lines of the Python file
  bool is_generated = false;  // by ElementwiseKernel or cupy.fuse
  std::string python_file;    // empty unless one of its strings is the code
  std::string python_text;
  std::size_t start = 0;    // of the code in the Python file
  std::size_t padding = 0;  // before the code in the copy
};

// `file` is the capture's description of the kernel. Kernels with the same source get the same copy.
CupySource read_cupy_source(const std::filesystem::path& file, const Scratch& scratch);

bool suits_cupy(const CupySource& cupy, const Change& change);
std::vector<EditNote> generated_cupy_notes(const Change& change);

// Moves the copy's edits into the Python file. If they cannot stand there, it drops them and throws with the reason.
void move_into_python(Patch& patch, const CupySource& cupy);

}  // namespace regpress
