// The replay worker: regpress-replay CAPTURE KERNEL SHAPE. A variant that faults or hangs takes only this process
// down. It says "loaded" before it first runs the kernel, and "ok" after. Then it reads requests of tab-separated
// words, and answers each with a line that starts with "ok" or "error".
//   load NAME CUBIN SYMBOL [VARIABLE ITS_NAME_THERE]...
//   reshape NAME BLOCK... GRID... SHARED_BYTES, append NAME PARAMETER
//   check NAME                  BUFFER WORDS AS_FLOATS AS_DOUBLES for each buffer that differs
//   confirm original            the same, against the result of the program's own launch
//   describe BUFFER TYPE        after a check, the members of capture::Mismatch
//   poison BUFFER, unpoison BUFFER
//   time NAME PADDING cold|warm microseconds
//   count NAME VARIABLE COPIES  after one run, the variable's counters, each summed over its copies
// `regpress-replay MANIFEST graph INDEX BYTES` records the wanted launches of a graph into a process's manifest.
// Without arguments, its status tells whether there is a GPU.
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <iostream>

#include "base/descriptor.hpp"
#include "base/output.hpp"
#include "base/text.hpp"
#include "runtime/replay.hpp"
#include "runtime/replay_graph.hpp"

namespace regpress::runtime {
namespace {

std::string answer_to(const std::vector<std::string_view>& request, Replay& replay) {
  const std::string name(request.at(1));
  const auto number = [&](std::size_t at) { return parse_integer<std::uint32_t>(request.at(at)).value_or(0); };
  std::string answer;
  if (request[0] == "time") {
    answer = fmt::format("\t{}", replay.time(name, number(2), request.at(3) == "cold"));
  } else if (request[0] == "load") {
    std::map<std::string, std::string> variables;
    for (std::size_t at = 4; at + 1 < request.size(); at += 2) variables.emplace(request[at], request[at + 1]);
    replay.load(name, request.at(2), std::string(request.at(3)), variables);
  } else if (request[0] == "reshape") {
    replay.reshape(name, {{number(5), number(6), number(7)}, {number(2), number(3), number(4)}, number(8)});
  } else if (request[0] == "append") {
    replay.append_parameter(name, number(2));
  } else if (request[0] == "count") {
    answer = fmt::format("\t{}", fmt::join(replay.count(name, std::string(request.at(2)), number(3)), "\t"));
  } else if (request[0] == "describe") {
    const capture::Mismatch it = replay.describe(number(1), static_cast<capture::ElementType>(number(2)));
    answer = fmt::format("\t{}\t{}\t{}\t{}\t{}\t{}\t{}", it.elements, it.stray_writes, it.missing_writes, it.first_byte,
                         it.expected, it.actual, it.largest_difference);
  } else if (request[0] == "check" || request[0] == "confirm") {
    for (const auto& [buffer, it] : request[0] == "check" ? replay.check(name) : replay.compare_with_program())
      answer += fmt::format("\t{}\t{}\t{}\t{}", buffer, it.words, it.as_floats, it.as_doubles);
  } else {
    request[0] == "poison" ? replay.poison(number(1)) : replay.unpoison(number(1));
  }
  return answer;
}

using Reply = std::function<void(std::string_view)>;

// Returns false if the regions' addresses are taken.
bool start_driver(const capture::Manifest& manifest, const std::vector<capture::Region>& regions) {
  driver("cuInit", 0U);
  if (const std::string architecture = architecture_of_device(0); architecture != manifest.architecture)
    throw Error("the capture is from {}, and this GPU is {}; CUDA_VISIBLE_DEVICES picks another", manifest.architecture,
                architecture);
  if (!reserve_addresses(regions)) return false;
  use_primary_context();
  map_addresses(regions);
  return true;
}

int serve_graph(const std::vector<std::string>& words, const Reply& reply) {
  const std::filesystem::path file = words[0];
  capture::Manifest manifest = capture::read_manifest(file);
  const capture::GraphLaunch graph = manifest.graphs.at(std::stoul(words[2]));
  if (!start_driver(manifest, graph.regions)) return capture::addresses_taken_status;
  record_graph_steps(file.parent_path(), manifest, graph, std::stoull(words[3]), [&] { reply("loaded"); });
  capture::write_manifest(file, manifest);
  reply("ok");
  return 0;
}

int serve(const std::vector<std::string>& words, const Reply& reply) {
  if (words.empty()) return try_driver("cuInit", 0U) == 0 ? 0 : 1;
  if (words.size() == 4 && words[1] == "graph") return serve_graph(words, reply);
  if (words.size() != 3) throw Error("regpress-replay is run by `regpress tune` and `regpress verify`");
  const capture::Manifest manifest = capture::read_manifest(std::filesystem::path(words[0]) / capture::manifest_name);
  const capture::CapturedKernel& kernel = manifest.kernels.at(std::stoul(words[1]));
  const capture::Shape& shape = kernel.shapes.at(std::stoul(words[2]));
  if (!start_driver(manifest, shape.regions)) return capture::addresses_taken_status;
  Replay replay(words[0], kernel, shape);
  reply("loaded");
  replay.run_original();
  reply("ok");
  for (std::string line; std::getline(std::cin, line);) reply("ok" + answer_to(split(line, '\t'), replay));
  return 0;
}

}  // namespace
}  // namespace regpress::runtime

int main(int argc, char** argv) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Standard output goes to standard error, so that a kernel's printf cannot mix with the answers.
  const regpress::Descriptor answers(::dup(STDOUT_FILENO));
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  const auto reply = [&](std::string_view line) {
    regpress::Output output(answers.number());
    output.print("{}\n", line);
    output.finish();
  };
  try {
    ::_exit(regpress::runtime::serve({argv + 1, argv + argc}, reply));
  } catch (const std::exception& error) {
    reply(std::string("error\t") + error.what());
  }
  ::_exit(2);
}
