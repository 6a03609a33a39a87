// Numba and CuPy keep a kernel's source in the interpreter, and give the driver only machine code.
#pragma once

#include "capture/manifest.hpp"

namespace regpress::runtime {

// Has the program's Python, if it has one, run the capture's script between two of its own statements. It never waits.
void ask_python_for_source(const std::filesystem::path& folder, const capture::CapturedKernel& kernel,
                           std::string_view architecture);

}  // namespace regpress::runtime
