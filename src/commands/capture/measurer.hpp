// What runs a launch, and the statistics of its timings.
#pragma once

#include "base/non_copyable.hpp"
#include "commands/capture/result.hpp"
#include "model/coarsening.hpp"
#include "model/kernel.hpp"
#include "model/reshape.hpp"

namespace regpress {

// The machine code to run in a recorded launch.
struct ReplayCode {
  const Kernel* kernel = nullptr;  // null for the code that was captured
  std::string fingerprint;         // equal for equal code, so that it is loaded once
  bool has_own_launch = false;     // it needs the block and the shared memory that its kernel declares
  bool reorders_sums = false;
  std::optional<Reshape> reshape;
  std::optional<Coarsening> coarsening;
  std::optional<Reshape> tiles;  // the elements of a block, which its own launch covers with another grid
};

struct Verdict {
  Verification verification = Verification::not_run;
  std::string remark;
  std::vector<std::size_t> wrong_buffers;

  [[nodiscard]] bool allows_timing() const {
    return verification != Verification::wrong && verification != Verification::failed;
  }
};

// Runs the variants of one launch of one kernel.
class Measurer : NonCopyable {
 public:
  virtual ~Measurer() = default;

  // Compares the output with the original's. Throws if not even the original can be run.
  virtual Verdict verify(const ReplayCode& code) = 0;
  // The time of one run in microseconds; empty if the run fails.
  virtual std::optional<double> time(const ReplayCode& code, std::int64_t extra_shared_bytes) = 0;
};

// The median, with an interval from the median absolute deviation. Both are robust to the odd delayed run.
Estimate estimate_of(std::vector<double> samples);

// Amdahl's law: the speed-up of several launches together, each weighted by its time in the program.
Estimate overall_speedup(const std::vector<std::pair<Estimate, double>>& weighted);

}  // namespace regpress
