// The kernels of `regpress calibrate`, as PTX that any driver can compile.
#pragma once

#include <string>

namespace regpress::runtime {

inline constexpr int unroll_factor = 128;             // instructions in each iteration of a kernel's loop
inline constexpr int long_loop_instructions = 12288;  // of long_loop_8, which exceed the instruction cache

// The kernel NAME_1 runs one dependency chain of an instruction, for its latency, and NAME_8 runs eight, for its
// throughput. Each takes (data, mask, iterations, clocks), and stores its first thread's cycles and nanoseconds at
// `clocks`.
std::string microbenchmark_ptx();
// The kernel bulk_copy_1, for sm_90 and later. Each iteration waits for one copy by TMA.
std::string bulk_copy_ptx();

}  // namespace regpress::runtime
