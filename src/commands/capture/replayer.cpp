#include "commands/capture/replayer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cmath>
#include <csignal>

#include "base/text.hpp"
#include "capture/settings.hpp"
#include "commands/capture/capture.hpp"
#include "containers/elf.hpp"
#include "model/kernel_name.hpp"
#include "target/names.hpp"
#include "target/tuning.hpp"
#include "toolchain/tools.hpp"

namespace regpress {
namespace {

using capture::atomics_tolerance;
using std::chrono::milliseconds;

// Poisoning copies a buffer through the host, so its timeout is this multiple of the kernel's time.
constexpr double poison_timeout_factor = 3000;

// Two runs of regpress on one machine take turns, or each would time the other's kernels too. Loading code and
// memory is left out: it takes long, and keeps the GPU idle.
Descriptor lock_gpu() {
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("regpress-gpu-{}.lock", ::getuid());
  Descriptor lock(::open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (lock.is_open()) ::flock(lock.number(), LOCK_EX);
  return lock;
}

double number_in(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

// The symbol of a variable that is local to its file depends on the file's path.
std::string renamed_variables(const capture::Shape& shape, Bytes cubin) {
  const ElfFile elf(cubin);
  std::string pairs;
  for (const capture::Region& region : shape.regions) {
    const auto marks = {"_GLOBAL__N_", "_INTERNAL_", "__nv_static_"};
    if (std::ranges::none_of(marks, [&](std::string_view mark) { return contains(region.name, mark); })) continue;
    const std::string name = stable_name(demangle(region.name));
    for (const ElfSymbol& symbol : elf.symbols()) {
      if (!symbol.is_function && symbol.name != region.name && stable_name(demangle(symbol.name)) == name)
        pairs += fmt::format("\t{}\t{}", region.name, symbol.name);
    }
  }
  return pairs;
}

// The kernel masks the elements beyond its last one.
Extent grid_covering(Extent grid, const Reshape& tiles) {
  for (std::size_t axis = 0; axis < grid.size(); ++axis)
    grid.at(axis) = divide_up(grid.at(axis) * tiles.from.at(axis), tiles.to.at(axis));
  return grid;
}

}  // namespace

std::unique_ptr<Worker> start_replay_worker(const Words& arguments, milliseconds run_limit) {
  constexpr int max_attempts = 6;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    auto worker = std::make_unique<Worker>(concatenated({own_part("regpress-replay").string()}, arguments));
    auto greeting = worker->receive(std::chrono::minutes(10));
    while (greeting == "loaded") greeting = worker->receive(run_limit);
    if (greeting == "ok") return worker;
    if (greeting) throw Error("it cannot be replayed: {}", after(*greeting, "\t").value_or(*greeting));
    if (!worker->has_ended()) throw Error("it does not end when it runs alone, so it waits for a peer or for the host");
    // The signal that ended the program may be repeated for its group, before a new worker has left that.
    const int status = worker->stop();
    const bool was_signalled =
        attempt == 0 && (status == 128 + SIGTERM || status == 128 + SIGINT || status == 128 + SIGHUP);
    if (status != capture::addresses_taken_status && !was_signalled)
      throw Error("the replay worker ended with status {}", status);
  }
  throw Error("it cannot be replayed: the driver will not give its memory the same addresses");
}

Replayer::Replayer(const std::filesystem::path& capture, const capture::Manifest& manifest, std::size_t kernel,
                   std::size_t shape, ReplayOptions options)
    : arguments_{capture, std::to_string(kernel), std::to_string(shape)},
      shape_(&manifest.kernels.at(kernel).shapes.at(shape)),
      options_(options) {}

bool Replayer::has_gpu() { return run({.words = {own_part("regpress-replay")}}).succeeded(); }

void Replayer::start() {
  constexpr double slowest_ratio = 10;
  const auto expected_us = shape_->recorded_us ? shape_->recorded_us : shape_->median_us;
  const milliseconds usual(std::lround(slowest_ratio * expected_us.value_or(0) / 1000));
  names_.clear();
  worker_ = start_replay_worker(arguments_, (2 * capture::patience()) + usual);
  for (const std::size_t buffer : poisoned_) send(fmt::format("poison\t{}", buffer), poison_timeout_factor);
}

capture::Reproduction Replayer::confirm() {
  start();
  const Distances distances = distances_of("original", "confirm");
  if (distances.empty()) return capture::Reproduction::exact;
  if (const std::string failure = failure_of([&] { verify({}); }); !failure.empty())
    throw Error("its replay does not give what the program got, and fails when it is repeated: {}", failure);
  // Atomics may fall in one order at every replay, and in another in the program.
  options_.tolerance = atomics_tolerance;
  const Verdict verdict = verdict_for(distances);
  if (!verdict.allows_timing()) throw Error("its replay does not give what the program got: {}", verdict.remark);
  return verdict.verification == Verification::unverified ? capture::Reproduction::varies : capture::Reproduction::near;
}

std::vector<std::string> Replayer::send(const std::string& request, double timeout_factor) {
  const milliseconds timeout = original_us_ == 0 || std::isinf(timeout_factor)
                                   ? std::chrono::minutes(10)
                                   : milliseconds(5000 + std::lround(timeout_factor * original_us_ / 1000));
  const Descriptor lock = is_among(before(request, "\t"), "load reshape append confirm") ? Descriptor() : lock_gpu();
  worker_->send(request);
  const auto answer = worker_->receive(timeout);
  if (answer && answer->starts_with("ok")) {
    const auto words = split(*answer, '\t');
    return {words.begin() + 1, words.end()};
  }
  const bool has_ended = worker_->has_ended();
  worker_.reset();
  throw Error("{}", answer ? after(*answer, "\t").value_or(*answer) : has_ended ? "it crashed the worker" : "it hung");
}

std::string Replayer::load_code(const ReplayCode& code) {
  if (code.kernel == nullptr) return "original";
  if (const auto found = names_.find(code.fingerprint); found != names_.end()) return found->second;
  if (code.coarsening && code.coarsening->block != extent_of(shape_->block))
    throw Error("the recorded launch has another block than the one that it is for");
  const Kernel& kernel = *code.kernel;
  std::string name = fmt::format("v{}", names_.size());
  const std::string cubin(image_bytes(linked_alone(kernel, std::nullopt)));
  send(fmt::format("load\t{}\t{}\t{}{}", name, scratch_.write(name + ".cubin", cubin), kernel.name->symbol,
                   renamed_variables(*shape_, cubin)));
  const auto reshape = [&](std::int64_t shared_bytes, const Extent& block, const Extent& grid) {
    send(fmt::format("reshape\t{}\t{}\t{}\t{}", name, fmt::join(block, "\t"), fmt::join(grid, "\t"), shared_bytes));
  };
  if (code.has_own_launch)
    reshape(kernel.declared.dynamic_shared_bytes.value_or(0), {kernel.declared.framework_threads.value_or(0), 1, 1},
            code.tiles ? grid_covering(extent_of(shape_->grid), *code.tiles) : extent_of(shape_->grid));
  if (code.reshape && code.reshape->from == extent_of(shape_->block)) {
    if (const auto grid = code.reshape->grid_for(extent_of(shape_->grid)))
      reshape(shape_->dynamic_shared_bytes, code.reshape->to, *grid);
  }
  if (code.coarsening) {
    reshape(shape_->dynamic_shared_bytes, code.coarsening->new_block(),
            code.coarsening->new_grid(extent_of(shape_->grid)));
    send(fmt::format("append\t{}\t{}", name, shape_->grid[0]));
  }
  return names_[code.fingerprint] = name;
}

Replayer::Distances Replayer::distances_of(const std::string& name, std::string_view request) {
  const std::vector<std::string> fields = send(fmt::format("{}\t{}", request, name));
  Distances distances;
  for (std::size_t at = 0; at + 3 < fields.size(); at += 4) {
    distances[parse_integer<std::size_t>(fields[at]).value_or(0)] = {
        parse_integer<std::uint64_t>(fields[at + 1]).value_or(1),
        capture::relative_distance(number_in(fields[at + 2]), number_in(fields[at + 3]))};
  }
  return distances;
}

// Each buffer has its own tolerance, so that a nondeterministic buffer does not excuse errors in another.
Verdict Replayer::verdict_for(const Distances& distances) const {
  Verdict verdict{Verification::identical};
  const Distances noise = noise_.value_or(Distances{});
  std::uint64_t wrong_words = 0;
  for (const auto& [buffer, distance] : distances) {
    const bool varies = noise.contains(buffer);
    const double tolerance = options_.tolerance.value_or(varies ? atomics_tolerance : 0);
    if (tolerance > 0 && distance.relative <= tolerance) {
      if (verdict.verification == Verification::identical)
        verdict = {Verification::within_tolerance,
                   fmt::format("its output is within {:g} of the largest value near the differences", tolerance)};
    } else if (varies && noise.at(buffer).relative > tolerance) {
      if (wrong_words == 0) verdict = {Verification::unverified, "the kernel's own output differs from run to run"};
    } else {
      wrong_words += distance.words;
      verdict.verification = Verification::wrong;
      verdict.remark = fmt::format("{} of its output {}", counted(static_cast<std::int64_t>(wrong_words), "word"),
                                   wrong_words == 1 ? "differs" : "differ");
      verdict.wrong_buffers.push_back(buffer);
    }
  }
  return verdict;
}

Verdict Replayer::verify(const ReplayCode& code) {
  if (!worker_) start();
  if (!noise_) {
    constexpr int runs = 3;
    Distances noise;
    for (int run = 0; run < runs; ++run) {
      for (const auto& [buffer, distance] : distances_of("original")) {
        if (distance.relative >= noise[buffer].relative) noise[buffer] = distance;
      }
    }
    noise_ = std::move(noise);
    original_us_ = number_in(send("time\toriginal\t0\tcold").at(0));
  }
  try {
    const Distances distances = code.kernel == nullptr ? noise_.value_or(Distances{}) : distances_of(load_code(code));
    Verdict verdict = verdict_for(distances);
    if (code.reorders_sums && verdict.verification == Verification::wrong) {
      double largest = 0;
      for (const auto& [buffer, distance] : distances) largest = std::max(largest, distance.relative);
      verdict.remark += fmt::format(
          ", by up to {:.2g} of the largest value near them; it adds in another order, which --tolerance can accept",
          largest);
    }
    return verdict;
  } catch (const Error& error) {
    return {Verification::failed, error.what()};
  }
}

void Replayer::poison(const std::vector<std::size_t>& buffers) {
  verify({});
  // The user's tolerance must not make a buffer that the kernel reads look write-only.
  const auto tolerance = std::exchange(options_.tolerance, std::nullopt);
  for (const std::size_t buffer : buffers) {
    if (!worker_) start();
    // If the original faults on the pattern, it reads this buffer, which then stays unpoisoned.
    failure_of([&] {
      send(fmt::format("poison\t{}", buffer), poison_timeout_factor);
      if (verdict_for(distances_of("original")).allows_timing()) {
        poisoned_.push_back(buffer);
      } else {
        send(fmt::format("unpoison\t{}", buffer));
      }
    });
  }
  options_.tolerance = tolerance;
}

capture::Mismatch Replayer::describe(std::size_t buffer, capture::ElementType type) {
  const std::vector<std::string> fields =
      send(fmt::format("describe\t{}\t{}", buffer, static_cast<int>(type)), HUGE_VAL);
  const auto count_at = [&](std::size_t at) { return parse_integer<std::uint64_t>(fields.at(at)).value_or(0); };
  return {count_at(0),
          count_at(1),
          count_at(2),
          count_at(3),
          number_in(fields.at(4)),
          number_in(fields.at(5)),
          number_in(fields.at(6))};
}

std::vector<std::uint64_t> Replayer::count(const ReplayCode& counting, std::string_view variable, int copies) {
  constexpr double timeout_factor = 10000;
  if (!worker_) start();
  std::vector<std::uint64_t> sums;
  for (const std::string& sum :
       send(fmt::format("count\t{}\t{}\t{}", load_code(counting), variable, copies), timeout_factor))
    sums.push_back(parse_integer<std::uint64_t>(sum).value_or(0));
  return sums;
}

std::optional<double> Replayer::time(const ReplayCode& code, std::int64_t extra_shared_bytes) {
  if (!worker_) start();
  try {
    const double microseconds = number_in(send(fmt::format("time\t{}\t{}\t{}", load_code(code), extra_shared_bytes,
                                                           options_.keeps_cache_warm ? "warm" : "cold"))
                                              .at(0));
    return microseconds > 0 ? std::optional(microseconds) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace regpress
