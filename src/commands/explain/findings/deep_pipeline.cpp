#include "commands/common/phrases.hpp"
#include "commands/explain/findings/all.hpp"

namespace regpress::findings {
namespace {

std::optional<Finding> detect(const Symptoms& symptoms) {
  const Row& row = symptoms.row;
  if (!symptoms.is_triton || !row.occupancy || !row.fails() || !row.occupancy->limiters.has(Resource::shared_memory))
    return std::nullopt;
  return Finding{.title = "The kernel needs more shared memory than the GPU has",
                 .evidence = fmt::format("Its launch fails: {}. Each stage of a pipelined loop keeps a copy of the "
                                         "tiles that it loads.",
                                         failure_text(row)),
                 .fix = symptoms.explanation.is_gluon ? "Allocate fewer buffers, or halve the block sizes."
                                                      : "Lower num_stages, or halve the block sizes.",
                 .priority = 3 * main_cause};
}

}  // namespace

const FindingRule deep_pipeline = {.id = "deep-pipeline", .detect = detect, .is_for_triton = true};

}  // namespace regpress::findings
