// A driver-API program for each way to launch and to allocate. Usage: mock-styles CODE STYLE, where CODE is styles.cu
// as a cubin. It prints some of its results, and ends with 1 if the driver reports an error. The tests also run it on a
// GPU.
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <csignal>
#include <future>
#include <iostream>
#include <map>
#include <thread>

#include "library.hpp"
#include "program.hpp"

namespace {

constexpr unsigned threads = 32;
constexpr std::size_t mebibyte = 1 << 20;
// A wave of the mock GPU has 32 such blocks, and takes 10 µs.
constexpr unsigned wave = 32;

CUdeviceptr sequence() {
  const CUdeviceptr address = allocate(1024 * sizeof(float));
  write_sequence<float>(address, 1024);
  check(cuCtxSynchronize());
  return address;
}

CUdeviceptr zeros(std::size_t bytes) {
  const CUdeviceptr address = allocate(bytes);
  check(cuMemsetD8(address, 0, bytes));
  check(cuCtxSynchronize());
  return address;
}

CUstream new_stream() {
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

void print(CUdeviceptr floats) {
  check(cuCtxSynchronize());
  std::cout << read_element<float>(floats, 5) << '\n';
}

struct Program {
  std::string file;
  CUmodule module = start(file);

  template <typename... Args>
  void launch(const char* symbol, unsigned grid, CUstream stream, Args... args) const {
    std::array<void*, sizeof...(args)> pointers = {&args...};
    check(cuLaunchKernel(function_of(module, symbol), grid, 1, 1, threads, 1, 1, 0, stream, pointers.data(), nullptr));
  }

  void add(const char* symbol, CUdeviceptr out, CUdeviceptr in, unsigned blocks = 1, CUstream stream = nullptr) const {
    launch(symbol, blocks, stream, out, in, std::size_t{1});
  }
};

// Two threads, each of which waits for a kernel that waits for the other's.
void peers(const Program& program) {
  const std::array flags = {zeros(sizeof(int)), zeros(sizeof(int))};
  const auto meet = [&](const char* symbol, int own) {
    CUcontext context = nullptr;
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    CUstream stream = new_stream();
    program.launch(symbol, 1, stream, flags.at(own), flags.at(1 - own));
    check(cuStreamSynchronize(stream));
  };
  auto left = std::async(std::launch::async, meet, "meet_left", 0);
  // The second starts once the first is surely waiting.
  while (read_element<int>(flags[0], 0) == 0) std::this_thread::yield();
  meet("meet_right", 1);
  left.get();
  const CUdeviceptr data = sequence();
  program.add("add_first", data, data);
  print(data);
}

// One thread launches a kernel that cannot end before its next launch.
void later_peer(const Program& program) {
  const std::array flags = {zeros(sizeof(int)), zeros(sizeof(int))};
  program.launch("meet_left", 1, new_stream(), flags[0], flags[1]);
  program.launch("ncclDevKernel_AllReduce", 1, new_stream(), flags[1], flags[0]);
  const CUdeviceptr data = sequence();
  program.add("add_first", data, data);
  print(data);
}

// As an autotuner does, it blocks a stream while it queues a kernel there. Then it launches that kernel again.
void delayed(const Program& program) {
  const std::array flags = {zeros(sizeof(int)), zeros(sizeof(int))};
  const CUdeviceptr data = sequence();
  CUstream stream = new_stream();
  program.launch("DelayKernel", 1, stream, flags[0], flags[1]);
  program.add("add_first", data, data, 1, stream);
  program.launch("meet_right", 1, new_stream(), flags[1], flags[0]);
  print(data);
  program.add("add_first", data, data, 1, stream);
  print(data);
}

CUgraph captured_pair(const Program& program, CUstream stream, CUdeviceptr data,
                      const std::function<void()>& meanwhile) {
  CUgraph graph = nullptr;
  check(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  program.add("add_first", data, data, 1, stream);
  meanwhile();
  program.add("add_second", data, data, 1, stream);
  check(cuStreamEndCapture(stream, &graph));
  return graph;
}

// A kernel runs on one stream while another is being captured. The graph is later updated to other data.
void captured_graph(const Program& program) {
  const std::array data = {sequence(), sequence(), sequence()};
  CUstream stream = new_stream();
  CUstream other = new_stream();
  CUgraphExec graph = nullptr;
  check(cuGraphInstantiate(
      &graph, captured_pair(program, stream, data[0], [&] { program.add("add_third", data[2], data[2], 1, other); }),
      0));
  check(cuGraphLaunch(graph, stream));
  CUgraphExecUpdateResultInfo result{};
  check(cuGraphExecUpdate(graph, captured_pair(program, stream, data[1], [] {}), &result));
  for (int step = 0; step < 4; ++step) check(cuGraphLaunch(graph, stream));
  for (const CUdeviceptr it : data) print(it);
}

// The update that gives add_third another grid comes when the graph is no longer followed.
void late_update(const Program& program) {
  const std::array data = {sequence(), sequence()};
  CUstream stream = new_stream();
  const auto with_blocks = [&](unsigned blocks) {
    return captured_pair(program, stream, data[0], [&] { program.add("add_third", data[1], data[0], blocks, stream); });
  };
  CUgraphExec graph = nullptr;
  check(cuGraphInstantiate(&graph, with_blocks(1), 0));
  for (int step = 0; step < 40; ++step) check(cuGraphLaunch(graph, stream));
  CUgraphExecUpdateResultInfo result{};
  check(cuGraphExecUpdate(graph, with_blocks(2), &result));
  check(cuGraphLaunch(graph, stream));
  print(data[1]);
}

// A fill, a kernel, a copy to pinned memory, a kernel that reads it, and a copy to the stack. The first kernel's grid
// is changed later.
void built_graph(const Program& program) {
  void* pinned = nullptr;
  check(cuMemHostAlloc(&pinned, threads * sizeof(float), 0));
  CUdeviceptr filled = sequence();
  CUdeviceptr data = sequence();
  CUdeviceptr out = sequence();
  std::size_t stride = 1;
  // Several blocks that add in place would race.
  std::array<void*, 3> from_fill = {&data, &filled, &stride};
  std::array<void*, 3> from_host = {&out, static_cast<void*>(&pinned), &stride};
  const CUDA_MEMSET_NODE_PARAMS fill{filled, 0, std::bit_cast<unsigned>(40.0F), sizeof(float), threads, 1};
  CUDA_KERNEL_NODE_PARAMS first{function_of(program.module, "add_first"), 1, 1, 1, threads, 1, 1, 0, from_fill.data()};
  const CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                           .srcDevice = data,
                           .srcPitch = threads * sizeof(float),
                           .dstMemoryType = CU_MEMORYTYPE_HOST,
                           .dstHost = pinned,
                           .WidthInBytes = threads * sizeof(float),
                           .Height = 1,
                           .Depth = 1};
  const CUDA_KERNEL_NODE_PARAMS second{
      function_of(program.module, "add_second"), 1, 1, 1, threads, 1, 1, 0, from_host.data()};
  CUcontext context = nullptr;
  check(cuCtxGetCurrent(&context));
  CUgraph graph = nullptr;
  std::array<float, threads> pageable{};
  CUDA_MEMCPY3D copy_out = copy;
  copy_out.dstHost = pageable.data();
  std::array<CUgraphNode, 5> nodes{};
  check(cuGraphCreate(&graph, 0));
  check(cuGraphAddMemsetNode(nodes.data(), graph, nullptr, 0, &fill, context));
  check(cuGraphAddKernelNode(&nodes[1], graph, nodes.data(), 1, &first));
  check(cuGraphAddMemcpyNode(&nodes[2], graph, &nodes[1], 1, &copy, context));
  check(cuGraphAddKernelNode(&nodes[3], graph, &nodes[2], 1, &second));
  check(cuGraphAddMemcpyNode(&nodes[4], graph, &nodes[3], 1, &copy_out, context));
  CUgraphExec executable = nullptr;
  check(cuGraphInstantiate(&executable, graph, 0));
  check(cuGraphLaunch(executable, nullptr));
  first.gridDimX = 7;
  check(cuGraphExecKernelNodeSetParams(executable, nodes[1], &first));
  check(cuGraphLaunch(executable, nullptr));
  print(out);
}

// Six pieces are mapped side by side and the last is unmapped. The kernel reads across the other five.
void pieces(const Program& program) {
  constexpr std::size_t piece = 2 * mebibyte;
  CUdeviceptr start = 0;
  check(cuMemAddressReserve(&start, 8 * piece, 0, 0, 0));
  const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  for (const std::size_t at : {0, 2, 1, 5, 4, 3}) {
    CUmemGenericAllocationHandle memory = 0;
    check(cuMemCreate(&memory, piece, &properties, 0));
    check(cuMemMap(start + (at * piece), piece, 0, memory, 0));
    check(cuMemSetAccess(start + (at * piece), piece, &access, 1));
    check(cuMemsetD8(start + (at * piece), static_cast<unsigned char>(0x40 + at), piece));
  }
  check(cuCtxSynchronize());
  check(cuMemUnmap(start + (5 * piece), piece));
  const CUdeviceptr out = sequence();
  program.launch("add_first", 1, nullptr, out, start, 5 * piece / threads / sizeof(float));
  print(out);
}

// One kernel stays near its pointer into a pool of 20 GiB. The other takes as little time, but reads all over it.
void pool(const Program& program) {
  const CUdeviceptr buffer = allocate(20480 * mebibyte) + (4096 * mebibyte);
  write_sequence<float>(buffer, threads);
  const CUdeviceptr out = sequence();
  // The first launches, which the tests skip, stand for a framework's warm-up.
  for (int step = 0; step < 2; ++step) {
    program.add("add_first", out, buffer);
    program.launch("add_second", 1, nullptr, out, buffer, 64 * mebibyte);
  }
  print(out);
}

void textures(const Program& program) {
  const CUDA_ARRAY3D_DESCRIPTOR shape{8, threads / 8, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};
  CUDA_RESOURCE_DESC image{.resType = CU_RESOURCE_TYPE_ARRAY};
  check(cuArray3DCreate(&image.res.array.hArray, &shape));
  CUDA_RESOURCE_DESC line{.resType = CU_RESOURCE_TYPE_LINEAR};
  line.res.linear = {sequence(), CU_AD_FORMAT_FLOAT, 1, threads * sizeof(float)};
  const CUDA_TEXTURE_DESC sampling{};
  // No kernel gets the first, so a replay has to pass over its handle.
  std::array<CUtexObject, 4> objects{};
  check(cuTexObjectCreate(objects.data(), &line, &sampling, nullptr));
  check(cuTexObjectCreate(&objects[1], &line, &sampling, nullptr));
  check(cuTexObjectCreate(&objects[2], &image, &sampling, nullptr));
  check(cuSurfObjectCreate(&objects[3], &image));
  const CUdeviceptr out = sequence();
  for (int step = 0; step < 2; ++step) program.launch("paint", 1, nullptr, objects[3]);
  program.launch("sample", 1, nullptr, out, objects[1], objects[2]);
  // Its stride of 1 looks like a handle.
  program.add("add_first", out, out);
  print(out);
}

void irreproducible(const Program& program) {
  program.launch("unsteady", 1, nullptr, allocate(sizeof(float)));
  program.launch("outsider", 1, nullptr, allocate(1024 * sizeof(float)));
  check(cuCtxSynchronize());
}

// A graph of two additions, and between them a kernel that a replay cannot reproduce.
void graph_with(const Program& program, const char* symbol) {
  const CUdeviceptr data = sequence();
  const CUdeviceptr out = zeros(1024 * sizeof(float));
  CUstream stream = new_stream();
  CUgraphExec graph = nullptr;
  check(cuGraphInstantiate(&graph,
                           captured_pair(program, stream, data, [&] { program.launch(symbol, 1, stream, out); }), 0));
  check(cuGraphLaunch(graph, stream));
  print(data);
}

// The child ends through `exit`, and so runs the handlers that it has inherited.
void forks(const Program& program) {
  const CUdeviceptr data = sequence();
  program.add("add_first", data, data);
  const pid_t child = ::fork();
  if (child == 0) std::exit(7);  // NOLINT(concurrency-mt-unsafe)
  int status = 0;
  ::waitpid(child, &status, 0);
  std::cout << "child: " << WEXITSTATUS(status) << '\n';
  program.add("add_first", data, data);
  print(data);
}

// Each step takes 10 ms of the GPU's time. It makes the file `running` after a second.
void endless(const Program& program) {
  const CUdeviceptr data = sequence();
  for (int step = 0;; ++step) {
    program.add("add_first", data, data, 900 * wave);
    program.add("add_second", data, data, 100 * wave);
    check(cuCtxSynchronize());
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (step == 200) std::ofstream("running");
  }
}

// Known kernels in quick succession, most while a peer waits. Then come a new kernel, and the peer that ends the wait.
void dense(const Program& program) {
  const std::array flags = {zeros(sizeof(int)), zeros(sizeof(int))};
  const CUdeviceptr data = sequence();
  const CUdeviceptr other = sequence();
  CUstream stream = new_stream();
  CUstream last = new_stream();
  for (int step = 0; step < 25'000; ++step) {
    program.add("add_first", other, data, 3 * wave, stream);
    program.add("add_second", other, data, wave, stream);
    if (step % 100 == 0) check(cuStreamSynchronize(stream));
    if (step != 100) continue;
    // The first times arrive meanwhile.
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    program.launch("ncclDevKernel_AllReduce", 1, new_stream(), flags[0], flags[1]);
  }
  program.add("add_third", other, other, 1, stream);
  program.launch("meet_right", 1, last, flags[1], flags[0]);
  print(other);
}

// Two launches of set-up, then three in the range "step", one of them in an inner range, and one after it.
void phases(const Program& program) {
  const CUdeviceptr data = sequence();
  const CUdeviceptr other = sequence();
  nvtxRangePushA("set-up");
  program.add("add_first", data, data);
  program.add("add_second", other, data, 2);
  nvtxRangePop();
  nvtxRangePushA("step 1");
  nvtxRangePushA("inner");
  program.add("add_second", data, data);
  nvtxRangePop();
  program.add("add_second", data, data);
  nvtxRangePop();
  const nvtxRangeId_t range = nvtxRangeStartA("step 2");
  program.add("add_second", data, data);
  nvtxRangeEnd(range);
  program.add("add_third", data, data);
  print(data);
}

// A library's kernel takes 60% of the time, and add_third a tiny share of it over much memory.
void shares(const Program& program) {
  CUdeviceptr data = sequence();
  CUdeviceptr other = sequence();
  const CUdeviceptr large = allocate(72 * mebibyte);
  std::size_t stride = 1;
  std::array<void*, 3> arguments = {&other, &data, &stride};
  for (int step = 0; step < 5; ++step) {
    if (!launch_in_library(function_of(program.module, "add_first"), 600 * wave, arguments.data()))
      throw std::runtime_error("the library's launch failed");
    program.add("add_second", data, other, 399 * wave);
    program.add("add_third", large, large);
  }
  print(data);
}

// As Inductor does with the configurations of a kernel, it loads two files that have one symbol, and then uses both.
void namesakes(const Program& program) {
  std::array<CUmodule, 2> modules{};
  check(cuModuleLoad(modules.data(), program.file.c_str()));
  check(cuModuleLoad(&modules[1], "other.cubin"));
  const CUdeviceptr data = sequence();
  for (CUmodule module : modules) Program{program.file, module}.add("add_first", data, data);
  print(data);
}

void two_gpus(const Program& program) {
  const CUdeviceptr data = sequence();
  program.add("add_first", data, data);
  print(data);
  const Program other{program.file, start(program.file, 1)};
  CUstream stream = new_stream();
  other.add("add_first", data, data, 1, stream);
  other.add("add_second", data, data, 1, stream);
  print(data);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)(const Program&)> styles = {
      {"peers", peers},
      {"later-peer", later_peer},
      {"delayed", delayed},
      {"captured-graph", captured_graph},
      {"late-update", late_update},
      {"built-graph", built_graph},
      {"pieces", pieces},
      {"pool", pool},
      {"textures", textures},
      {"irreproducible", irreproducible},
      {"unsteady-graph", [](const Program& it) { graph_with(it, "unsteady"); }},
      {"outsider-graph", [](const Program& it) { graph_with(it, "outsider"); }},
      {"fork", forks},
      {"endless", endless},
      {"dense", dense},
      {"phases", phases},
      {"shares", shares},
      {"namesakes", namesakes},
      {"two-gpus", two_gpus}};
  const std::vector<std::string> words(argv, argv + argc);
  styles.at(words.at(2))({words.at(1)});
} catch (const std::exception& error) {
  std::cerr << "mock-styles: " << error.what() << '\n';
  return 1;
}
