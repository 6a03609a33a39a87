// The worker of `regpress calibrate`. It prints the GPU, its architecture, and then a key and a figure on each line.
// With --ptx or --bulk-ptx it prints its kernels instead.
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string>
#include <tuple>

#include "base/output.hpp"
#include "runtime/driver.hpp"
#include "runtime/microbenchmarks.hpp"

namespace regpress::runtime {
namespace {

struct Launch {
  std::string kernel;
  unsigned blocks = 1;
  unsigned threads = 32;
  std::uint32_t mask = 0;
  std::uint32_t iterations = 1;  // for the kernel `link`, the stride
  unsigned shared_bytes = 0;
  bool is_cold = false;
};

struct Timing {
  double microseconds = 0;
  // The first thread measures these two itself.
  double cycles = 0;
  double nanoseconds = 0;
};

constexpr std::uint32_t data_elements = 1U << 26U;  // of 8 bytes
constexpr unsigned block_threads = 256;

class Calibrator {
 public:
  explicit Calibrator(Output& output) : output_(&output) {
    driver("cuModuleLoadData", &module_, microbenchmark_ptx().c_str());
  }

  void run() {
    report("units", sm_count_);
    // The first long run also wakes the GPU from its idle clock.
    const Timing busy =
        measure({.kernel = "fp32_8", .blocks = 4 * sm_count_, .threads = block_threads, .iterations = 20000});
    megahertz_ = 1000 * busy.cycles / busy.nanoseconds;
    report("clock_mhz", megahertz_);
    launch_us_ = measure({.kernel = "nothing", .is_cold = true}).microseconds;
    report("launch_us", launch_us_);
    measure_pipes();
    measure_memory();
    measure_blocks();
    constexpr std::uint32_t rounds = 32;
    report("instruction_cycles",
           measure({.kernel = "long_loop_8", .iterations = rounds}).cycles / (rounds * long_loop_instructions));
    if (device_attribute(cuda::capability_major_attribute) < 9) return;
    driver("cuModuleLoadData", &module_, bulk_copy_ptx().c_str());
    report("bulk_copy_cycles", measure({.kernel = "bulk_copy_1", .threads = 1, .iterations = rounds}).cycles / rounds);
  }

 private:
  void report(std::string_view key, double value) { output_->print("{}\t{:.4g}\n", key, value); }

  [[nodiscard]] Timing time_once(const Launch& launch) const {
    Handle function = function_of(module_, launch.kernel);
    if (launch.shared_bytes > 0)
      driver("cuFuncSetAttribute", function, cuda::max_dynamic_shared_attribute, static_cast<int>(launch.shared_bytes));
    // Writing the upper half of the data evicts the lower half from L2.
    if (launch.is_cold)
      driver("cuMemsetD32Async", data_ + (std::size_t{4} * data_elements), 0U, std::size_t{data_elements}, nullptr);
    const std::array<const void*, 4> arguments = {&data_, &launch.mask, &launch.iterations, &clocks_};
    timer_.start();
    driver("cuLaunchKernel", function, launch.blocks, 1U, 1U, launch.threads, 1U, 1U, launch.shared_bytes, nullptr,
           arguments.data(), nullptr);
    timer_.stop();
    std::array<std::uint64_t, 2> clocks{};
    driver("cuMemcpyDtoH_v2", clocks.data(), clocks_, sizeof clocks);
    return {timer_.microseconds(), static_cast<double>(clocks[0]), static_cast<double>(clocks[1])};
  }

  [[nodiscard]] Timing measure(const Launch& launch) const {
    std::array<Timing, 7> timings{};
    for (Timing& timing : timings) timing = time_once(launch);
    std::ranges::sort(timings, {}, &Timing::microseconds);
    return timings[timings.size() / 2];
  }

  [[nodiscard]] double cycles_of(const Launch& launch) const {
    return (measure(launch).microseconds - launch_us_) * megahertz_;
  }

  // Thread instructions per SM and cycle.
  [[nodiscard]] double throughput(const std::string& name, std::uint32_t mask = 0) const {
    const Launch launch{
        .kernel = name + "_8", .blocks = 24 * sm_count_, .threads = block_threads, .mask = mask, .iterations = 32};
    return 24.0 * launch.threads * launch.iterations * unroll_factor / cycles_of(launch);
  }

  [[nodiscard]] double latency(const std::string& name, Launch launch = {.iterations = 64}) const {
    launch.kernel = name + "_1";
    return measure(launch).cycles / (launch.iterations * unroll_factor);
  }

  void measure_pipes() {
    for (const std::string pipe : {"fp32", "integer", "fp64", "fp16", "special", "convert"})
      report(pipe + "_lanes", throughput(pipe));
    report("alu_cycles", latency("fp32"));
    for (const std::string part : {"fp64", "special", "shared"}) report(part + "_cycles", latency(part));
    report("shared_bytes", 4 * throughput("shared"));
    report("barrier_cycles", latency("barrier", {.threads = block_threads, .iterations = 64}));
    const Launch atomics{.kernel = "atomic_1", .blocks = sm_count_, .iterations = 4};
    report("atomic_cycles",
           cycles_of(atomics) / (1.0 * sm_count_ * atomics.threads * atomics.iterations * unroll_factor));
  }

  // Links the elements for pointer chasing, and returns their index mask. The stride is an odd number of warps, so that
  // a warp's chain visits every element.
  [[nodiscard]] std::uint32_t link_elements(std::uint32_t elements) const {
    std::ignore = time_once({.kernel = "link",
                             .blocks = elements / block_threads,
                             .threads = block_threads,
                             .mask = elements - 1,
                             .iterations = 32 * 33});
    return elements - 1;
  }

  void measure_memory() {
    const std::uint32_t in_l1 = link_elements(1024);
    report("l1_cycles", latency("l1", {.threads = 1, .iterations = 256}));
    report("l1_bytes", 8 * throughput("l1", in_l1));
    const std::uint32_t in_l2 =
        link_elements(std::bit_floor(static_cast<std::uint32_t>(device_attribute(cuda::l2_size_attribute)) / 32));
    report("l2_bytes", 8 * throughput("l2", in_l2));
    report("l2_cycles", latency("l2", {.threads = 1, .iterations = 32}));
    std::ignore = link_elements(data_elements / 4);
    report("memory_cycles", latency("l2", {.threads = 1, .iterations = 32, .is_cold = true}));
    constexpr std::uint32_t half_elements = data_elements / 4;  // of 16 bytes each
    const double copy_cycles = cycles_of(
        {.kernel = "copy", .blocks = half_elements / block_threads, .threads = block_threads, .mask = half_elements});
    const double peak_gbs =
        2e-6 * device_attribute(cuda::memory_clock_attribute) * device_attribute(cuda::bus_width_attribute) / 8;
    report("bandwidth_gbs", peak_gbs);
    report("memory_efficiency", 8e-3 * data_elements * megahertz_ / copy_cycles / peak_gbs);
    report("l2_kib", device_attribute(cuda::l2_size_attribute) / 1024.0);
  }

  void measure_blocks() {
    constexpr unsigned blocks_per_sm = 2000;
    const unsigned blocks = blocks_per_sm * sm_count_;
    report("block_start_cycles", cycles_of({.kernel = "nothing", .blocks = blocks}) / blocks_per_sm);
    // A block that takes all the shared memory cannot start until the block before it has ended.
    const auto all_shared = static_cast<unsigned>(device_attribute(cuda::max_shared_optin_attribute));
    const Launch serial{.kernel = "nothing", .blocks = blocks, .threads = 128, .shared_bytes = all_shared};
    report("block_cycles", cycles_of(serial) / blocks_per_sm);
  }

  Output* output_;
  unsigned sm_count_ = static_cast<unsigned>(device_attribute(cuda::sm_count_attribute));
  Handle module_ = nullptr;
  DeviceAddress data_ = allocate(std::size_t{8} * data_elements);
  DeviceAddress clocks_ = allocate(32);
  EventTimer timer_;
  double megahertz_ = 0;
  double launch_us_ = 0;
};

void calibrate(Output& output) {
  driver("cuInit", 0U);
  output.print("{}\n{}\n", name_of_device(0), architecture_of_device(0));
  use_primary_context();
  Calibrator(output).run();
}

}  // namespace
}  // namespace regpress::runtime

int main(int argc, char** argv) {
  try {
    regpress::Output output(STDOUT_FILENO);
    const bool is_bulk = argc > 1 && std::string_view(argv[1]) == "--bulk-ptx";
    argc > 1 ? output.write(is_bulk ? regpress::runtime::bulk_copy_ptx() : regpress::runtime::microbenchmark_ptx())
             : regpress::runtime::calibrate(output);
    output.finish();
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 2;
  }
}
