// What holds a kernel's registers, and why it uses memory.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/code.hpp"
#include "model/finding.hpp"
#include "model/partition.hpp"
#include "model/report.hpp"

namespace regpress {

enum class HolderKind : std::uint8_t {
  loop_carried,
  address,
  load,
  invariant,
  parameter,
  wide,
  constant,
  held,
  temporary,
  stack_pointer,
  call
};

inline constexpr std::array<std::string_view, 11> holder_kind_ids = {
    "loop_carried", "address", "load_in_flight", "hoisted_invariant", "parameter", "64_bit",
    "constant",     "held",    "temporary",      "stack_pointer",     "call"};

// A group of registers that are live at the peak: one variable, or unnamed values of one kind from one line.
struct Holder {
  std::string name;  // empty if the name is unknown or in doubt
  bool name_is_inferred = true;
  HolderKind kind = HolderKind::temporary;
  int count = 0;
  std::vector<Register> registers;  // empty for a call
  std::optional<SourceLocation> defined;
  std::optional<SourceLocation> last_used;
  std::string function;             // the inlined or called function
  int idle = 0;                     // how many registers are live through the peak's loop, which never touches them
  std::uint32_t first_address = 0;  // of the earliest definition
};

// Registers at the peak that were written in one inlined function, or by the unrolled copies of one line.
struct RegisterShare {
  std::string function;
  SourceLocation location;
  int registers = 0;
  int copies = 0;
};

// Why the compiler declares more registers than are live at the peak.
struct AllocationGap {
  int reserved = 0;     // by the hardware
  int layout = 0;       // below the highest register, but free at the peak: alignment and the allocator's slack
  int unused = 0;       // declared above the highest register
  int reallocated = 0;  // above the declared count, taken from other warps by setmaxnreg
};

// Values that a loop computes for its next iteration. No schedule can free their registers, so a cap spills them.
struct RegisterFloor {
  int registers = 0;
  SourceLocation loop;
  std::vector<std::pair<std::string, int>> variables;  // those that have names, with their registers, largest first
};

struct PrivateArray {
  std::string name;
  std::int64_t bytes = 0;
  std::optional<SourceLocation> subscript;  // the first subscript that is known only at run time
};

// The stack frame, by what it holds.
struct LocalMemory {
  std::int64_t spill_bytes = 0;
  std::int64_t array_bytes = 0;
  std::int64_t call_bytes = 0;
  std::int64_t other_bytes = 0;
  std::int64_t printf_bytes = 0;        // part of call_bytes
  std::int64_t trigonometry_bytes = 0;  // part of call_bytes
  std::vector<PrivateArray> arrays;
  bool spills_are_inferred = false;
};

enum class SpillFrequency : std::uint8_t { once, outer_loop, inner_loop };

// The spills and reloads of one source line within one loop.
struct SpillSite {
  SourceLocation location;
  SpillStorage storage = SpillStorage::memory;
  int stores = 0;
  int loads = 0;
  int loop_depth = 0;
  int loop_instructions = 0;
  SpillFrequency frequency = SpillFrequency::once;
  std::optional<double> runs;  // executions of its instructions in one warp, from a counted launch
};

struct PressureLine {
  SourceLocation location;
  std::string text;  // the source line if it was read, or the instruction
  int live = 0;      // 0 for a line without code
  int spills = 0;
  bool is_peak = false;
};

struct CallSite {
  SourceLocation location;
  std::string callee;  // empty for an indirect or external call
  int live = 0;
  bool is_recursive = false;
};

struct Explanation {
  int peak_live = 0;
  SourceLocation peak;
  int peak_scalar = 0;
  int peak_predicate = 0;
  int peak_accumulator = 0;
  int peak_outside_calls = 0;
  int instructions = 0;
  std::map<std::string, int> unknown_opcodes;
  std::vector<int> reallocations;    // the counts that setmaxnreg asks for
  std::optional<int> register_flag;  // -maxrregcount
  std::optional<AllocationGap> gap;
  // The peak of live registers that the next occupancy step allows; empty when registers do not limit.
  std::optional<int> next_step_live;
  std::optional<RegisterFloor> out_of_reach;  // set if the floor is above that peak

  std::vector<Holder> holders;
  std::optional<TilePeak> tiles;      // of a Triton kernel whose IR was found
  std::vector<Partition> partitions;  // if its warps are specialised
  bool is_gluon = false;
  std::vector<RegisterShare> inlined;
  std::vector<RegisterShare> unrolled;
  std::optional<LocalMemory> local_memory;
  std::vector<SpillSite> spills;
  std::vector<CallSite> calls;
  std::vector<SourceLocation> double_promotions;  // where floats are widened, computed on and narrowed again
  std::vector<SourceLocation> slow_trigonometry;

  bool has_lines = false;
  int folded_files = 0;               // library headers whose code is shown at the lines that call it
  std::vector<PressureLine> source;   // by file and line
  std::vector<PressureLine> listing;  // by address: around the peak without lines, or all of it on request
  std::vector<Finding> findings;
  std::vector<Finding> dismissed;  // the findings whose edit was tried and did not help
};

struct ExplainedRow {
  Row row;
  std::optional<Explanation> explanation;      // empty where the code cannot be decoded
  std::vector<Finding> findings_without_code;  // then these come from the figures and the compiler's log
};

struct ExplainReport {
  std::vector<ExplainedRow> rows;
  std::int64_t kernels = 0;  // before --top
  std::vector<std::shared_ptr<const Build>> builds;
  std::optional<std::vector<std::string>> patched_files;  // with --apply
  Diagnostics diagnostics;
};

}  // namespace regpress
