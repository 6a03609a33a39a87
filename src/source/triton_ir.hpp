// Reads Triton's GPU IR (a .ttgir file), and finds the tiles that are live where they take the most registers.
#pragma once

#include <map>
#include <string_view>

#include "model/partition.hpp"

namespace regpress {

struct TritonIr {
  std::string kernel;
  SourceLocation definition;
  std::string target;  // "cuda:90" or "hip:gfx942"
  int warps = 0;
  int lanes = 0;
  bool has_loop = false;
  bool has_float_reduction = false;  // whose order of summation depends on the number of warps
  bool has_specialised_warps = false;
  bool calls_driver = false;  // to assert or to print
  bool is_gluon = false;      // its author chose its layouts and its partitions, and it has no IR of the first stage

  std::vector<Partition> partitions;  // the default one first; empty unless the warps are specialised in one place

  TilePeak peak;
  // The registers of the floating-point tiles that one loop carries, which no schedule can free.
  int carried_registers = 0;
  std::int64_t least_shared_bytes = 0;  // the buffers of the pipeline, without the compiler's scratch space
  std::map<SourceLocation, std::string> variable_of_line;
};

// Throws if the text defines no kernel.
TritonIr read_triton_ir(std::string_view text);

// Of the floating-point tiles and the matrix products, in the IR of the first stage (a .ttir file).
std::int64_t largest_tile_bytes(std::string_view text);

}  // namespace regpress
