// The result of `tune`: the variants of each kernel, and which of them is best.
#pragma once

#include "commands/capture/result.hpp"
#include "commands/predict/result.hpp"
#include "model/report.hpp"

namespace regpress {

enum class Goal : std::uint8_t { fastest, next_step, no_spills, launch };

inline constexpr std::array<std::string_view, 4> goal_names = {"fastest", "next-step", "no-spills", "launch"};

struct Variant {
  std::string change;  // as --try takes it; "none" for the kernel as it is
  bool is_from_source = false;
  Row row;
  std::int64_t code_bytes = 0;
  std::optional<double> spill_traffic;
  std::optional<Estimate> time_us;
  std::optional<Estimate> speedup;
  std::optional<double> predicted_us;
  std::optional<double> predicted_speedup;
  Verification verification = Verification::not_run;
  std::string remark;

  // 0 for a variant that was not timed, which so ranks last.
  [[nodiscard]] double speedup_or_zero() const { return speedup.value_or(Estimate{}).value; }
};

// What happens to a launch that was legal before an edit, but breaks its promise. From the safest to the worst.
enum class EditClass : std::uint8_t {
  safe,    // there is no such launch
  loud,    // the launch fails with an error
  silent,  // the launch computes a wrong result
};

inline constexpr std::array<std::string_view, 3> edit_class_ids = {"safe", "loud", "silent"};

struct ClassifiedEdit {
  std::string text;
  EditClass edit_class = EditClass::safe;
};

// What the user has to do to get a variant.
struct HandOver {
  std::vector<ClassifiedEdit> edits;
  std::vector<std::string> flags;
  EditClass edit_class = EditClass::safe;  // the worst among the edits and flags
  std::vector<std::string> promises;
  bool is_recompiled = false;  // the variant was built from exactly these edits
  bool is_in_patch = false;
  std::string remark;
};

// A variant other than the best, with the edits that give it.
struct Alternative {
  Variant variant;
  HandOver hand_over;
};

struct OccupancyPoint {
  double percent = 0;
  Estimate time_us;
};

struct TunedKernel {
  Variant original;
  std::vector<Variant> variants;
  std::optional<Variant> best;  // where the goal is missed, the nearest
  std::optional<Goal> goal;
  std::optional<bool> is_reached;
  std::optional<HandOver> hand_over;
  std::optional<Alternative> patched;      // the kernel as the patch leaves it
  std::optional<Alternative> withheld;     // better than the best, but its remark says why it is not offered
  int duplicates = 0;                      // variants that gave the code of another
  int failures = 0;                        // variants that did not compile
  int untried = 0;                         // variants that were not compiled, for lack of time
  std::optional<ThroughputLimit> bound;    // predicted, for a measured kernel that no variant speeds up
  std::vector<std::string> untried_sizes;  // of a Triton kernel, which need --assume sizes
  bool has_source = false;
  bool keeps_register_pool = false;  // because of setmaxnreg, variants with another count were dropped
  std::string obstacle;              // why it could not be tuned

  std::optional<double> share;  // of the program's GPU time
  std::vector<LaunchShape> shapes;
  std::vector<OccupancyPoint> occupancy_sweep;
};

// The program itself, built and run in a copy of its tree without the patch and with it.
struct ProgramCheck {
  std::optional<double> before_us;  // total GPU time
  std::optional<double> after_us;
  int status_before = 0;
  std::optional<int> status_after;
  int varying_lines = 0;                   // ignored, since they differ between two unpatched runs
  std::vector<std::string> removed_lines;  // the first few
  std::vector<std::string> added_lines;
  std::string failure;  // why there is no run with the patch

  [[nodiscard]] bool has_same_output() const { return removed_lines.empty() && added_lines.empty(); }
  [[nodiscard]] bool passes() const { return status_after == status_before && has_same_output(); }
};

struct TuneReport {
  std::vector<TunedKernel> kernels;
  bool is_measured = false;
  std::optional<double> program_speedup;  // of the program's total GPU time
  Range<double> program_speedup_range{};  // from the ends of each kernel's interval
  bool was_interrupted = false;
  std::optional<double> patch_speedup;  // counts only the changes in the patch
  std::optional<ProgramCheck> program_check;
  std::string patch;
  std::vector<std::string> edited_files;   // by the patch
  bool holds_back = false;                 // --apply has left out a winner that could not be verified
  std::vector<std::string> patched_files;  // with --apply
  Diagnostics diagnostics;
};

}  // namespace regpress
