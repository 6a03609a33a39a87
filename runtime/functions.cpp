#include "runtime/functions.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <span>

#include "base/text.hpp"

namespace regpress::runtime {
namespace {

// By the start of a file's name. Nobody rebuilds these libraries to tune a program.
constexpr auto vendor_libraries =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"libcublas", "cuBLAS"},
                                                                  {"libcudnn", "cuDNN"},
                                                                  {"libcufft", "cuFFT"},
                                                                  {"libcurand", "cuRAND"},
                                                                  {"libcusolver", "cuSOLVER"},
                                                                  {"libcusparse", "cuSPARSE"},
                                                                  {"libcutensor", "cuTENSOR"},
                                                                  {"libnpp", "NPP"},
                                                                  {"libnvinfer", "TensorRT"},
                                                                  {"libnvjpeg", "nvJPEG"},
                                                                  {"libnccl", "NCCL"},
                                                                  {"libnvshmem", "NVSHMEM"},
                                                                  {"libtorch_cuda", "PyTorch"}});

// The file whose code made the current call of the driver, which is the first on the stack beyond CUDA's own layers.
std::string calling_file() {
  std::array<void*, 64> frames{};
  const int count = ::backtrace(frames.data(), static_cast<int>(frames.size()));
  for (const void* const frame : std::span(frames).first(count)) {
    Dl_info object{};
    if (::dladdr(frame, &object) == 0 || object.dli_fname == nullptr) break;
    std::string file = std::filesystem::path(object.dli_fname).filename();
    if (!is_among(before(before(file, "."), "-"), "libregpress libcupti libcuda libcudart")) return file;
  }
  return {};
}

std::string library_of(std::string_view symbol) {
  // These two are often linked statically.
  if (contains(symbol, "ncclDevKernel") || contains(symbol, "ncclKernel")) return "NCCL";
  if (contains(symbol, "nvshmemi_")) return "NVSHMEM";
  if (symbol.starts_with("_ZN15stream_executor")) return "XLA";
  const std::string file = calling_file();
  for (const auto& [start, name] : vendor_libraries) {
    if (file.starts_with(start)) return std::string(name);
  }
  return {};
}

}  // namespace

std::string FunctionInfo::parameters_of(const LaunchCall& call) const {
  std::string bytes;
  if (call.arguments == nullptr && call.extra != nullptr) {
    const char* buffer = nullptr;
    std::size_t size = 0;
    for (void* const* entry = call.extra; *entry != nullptr; entry += 2) {
      if (reinterpret_cast<std::uintptr_t>(entry[0]) == cuda::parameter_buffer)
        buffer = static_cast<const char*>(entry[1]);
      if (reinterpret_cast<std::uintptr_t>(entry[0]) == cuda::parameter_buffer_size)
        size = *static_cast<const std::size_t*>(entry[1]);
    }
    return buffer == nullptr ? bytes : std::string(buffer, size);
  }
  for (std::size_t index = 0; call.arguments != nullptr && index < layout.size(); ++index) {
    bytes.resize(layout[index].offset);
    bytes.append(static_cast<const char*>(call.arguments[index]), layout[index].bytes);
  }
  return bytes;
}

FunctionInfo query_function(const LaunchCall& call, CodeStore& code) {
  const RelaxedCaptureMode mode;
  int device = 0;
  driver("cuCtxGetDevice", &device);
  FunctionInfo info{.gpu = name_of_device(device), .architecture = architecture_of_device(device)};
  // The CUDA runtime launches a CUkernel, which belongs to no context. The queries below need its CUfunction.
  Handle function = nullptr;
  if (try_driver("cuKernelGetFunction", &function, call.function) != 0) function = call.function;
  const char* symbol = call.symbol;
  if (symbol == nullptr) driver("cuFuncGetName", &symbol, function);
  info.kernel = {.symbol = symbol, .library = library_of(symbol)};
  try_driver("cuFuncGetModule", &info.module, function);
  for (FunctionInfo::Parameter it;
       try_driver("cuFuncGetParamInfo", function, info.layout.size(), &it.offset, &it.bytes) == 0;)
    info.layout.push_back(it);
  try_driver("cuFuncGetAttribute", &info.kernel.carveout, cuda::carveout_attribute, function);
  info.code = code.find(info.module, symbol);
  if (info.code) info.kernel.cubin = info.code->file;
  if (!info.code) info.kernel.obstacle = "its code was not seen being loaded";
  return info;
}

std::vector<capture::Region> variables_of(Handle module, const LoadedCode& code) {
  std::vector<capture::Region> variables;
  for (const std::string& name : code.variables) {
    capture::Region variable{.name = name, .module = code.file};
    if (try_driver("cuModuleGetGlobal_v2", &variable.address, &variable.bytes, module, name.c_str()) == 0)
      variables.push_back(variable);
  }
  return variables;
}

std::vector<std::string> loaded_binaries() {
  std::vector<std::string> files = {std::filesystem::read_symlink("/proc/self/exe")};
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        if (*library->dlpi_name != '\0') static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &files);
  for (std::string& file : files) file = std::filesystem::absolute(file);
  return files;
}

bool waits_for_host(std::string_view symbol) {
  // Of XLA's autotuner, of TensorRT's and of NVBench.
  return contains(symbol, "DelayKernel") || contains(symbol, "delayKernel") || contains(symbol, "12block_stream");
}

bool is_collective(std::string_view library) { return library == "NCCL" || library == "NVSHMEM"; }

}  // namespace regpress::runtime
