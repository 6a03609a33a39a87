#include "commands/common/query_flags.hpp"

#include "base/error.hpp"

namespace regpress {

Flags launch_flags(std::optional<std::string>& gpu, Launch& launch) {
  return {
      {"--gpu", "NAME", "An architecture (sm_90, gfx942) or a product (h100, mi300x)", [&](Text name) { gpu = name; }},
      {"--block", "N", "Threads per block: 256 or 16x16",
       [&](Text size) {
         const Extent shape = block_from(size);
         launch.block = static_cast<int>(volume(shape));
         launch.block_shape = gives_shape(size) ? std::optional(shape) : std::nullopt;
       }},
      {"--dynamic-shared", "BYTES", "Shared memory or LDS added at the launch",
       [&](Text size) { launch.dynamic_shared_bytes = bytes_from(size); }},
      {"--carveout", "PERCENT", "NVIDIA: the preferred share of the largest shared-memory split",
       [&](Text share) { launch.carveout_percent = static_cast<int>(number_from(share, 0, 100)); }},
  };
}

Flags query_flags(Query& query) {
  const Flags inputs = {{"INPUT", "INPUT", "Sources, binaries, logs or folders; - is standard input",
                         [&](Text path) { query.inputs.push_back(path); }}};
  return inputs + launch_flags(query.gpu, query.launch) +
         Flags{
             {"-k,--kernel", "GLOB", "Only the kernels whose name or symbol matches",
              [&](Text glob) { query.kernel_patterns.push_back(glob); }},
             {"-D", "NAME[=VALUE]", "Define a macro",
              [&](Text macro) { query.compiler_flags.push_back("-D" + macro); }},
             {"-I", "FOLDER", "Look for headers here",
              [&](Text folder) { query.compiler_flags.push_back("-I" + folder); }},
             {"--compiler", "PROGRAM", "Compile with this nvcc, ptxas or clang",
              [&](Text program) { query.compiler = program; }},
             {"-p,--compile-commands", "PATH", "Take flags from this compile_commands.json or its folder",
              [&](Text path) { query.compile_commands = path; }},
             {"-j,--jobs", "N", "Threads to use (default: all cores)",
              [&](Text count) { query.threads = count_from(count, 1, 1024); }},
         };
}

std::function<void(const Words&)> rest_as_compiler_flags(Query& query) {
  return [&](const Words& words) { append(query.compiler_flags, words); };
}

Flag source_root_flag(std::vector<std::string>& roots) {
  return {"--source-root", "FOLDER", "A binary's source may also be read from here",
          [&](Text folder) { roots.push_back(folder); }};
}

void settle_inputs(Query& query, const Sink& sink) {
  if (query.inputs.empty() && !sink.host().has_piped_input())
    throw Error("name a source, a binary, a log or a folder, or pipe a log in");
  if (query.inputs.empty()) query.inputs.emplace_back("-");
  sink.protect(query.inputs);
  query.progress = sink.progress();
}

}  // namespace regpress
