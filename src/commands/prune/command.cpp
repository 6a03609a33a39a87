#include "commands/common/command.hpp"

#include "commands/prune/views.hpp"

namespace regpress {

CommandSpec prune_command() {
  const auto files = std::make_shared<std::vector<std::string>>();
  const auto gpu = std::make_shared<std::optional<std::string>>();
  const auto is_strict = std::make_shared<bool>();
  return {.name = "prune",
          .summary = "Which configurations of a Triton kernel cannot launch, or must spill",
          .examples = "  regpress prune product.ttgir",
          .formats = {Format::text, Format::json, Format::markdown},
          .flags = {{"FILE", "FILE", "Triton's GPU IR of each configuration",
                     [files](Text file) { files->push_back(file); }},
                    {"--gpu", "GPU", "Judge them for this GPU, and not for the IR's own target",
                     [gpu](Text name) { *gpu = name; }},
                    {"--strict", "", "Drop what must spill even if nothing else is left",
                     [is_strict](Text) { *is_strict = true; }}},
          .run = [files, gpu, is_strict](Sink& sink) {
            sink.protect(*files);
            const PruneReport report = prune(*files, *gpu, *is_strict);
            sink.write(report, prune_document, write_pruning);
            return sink.finish(report.diagnostics, !report.configurations.empty());
          }};
}

}  // namespace regpress
