// What the driver knows of a kernel that the program launches. These calls may load code, so no lock is held.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "capture/manifest.hpp"
#include "runtime/code_store.hpp"

namespace regpress::runtime {

struct LaunchCall {
  const char* symbol = nullptr;
  Handle function = nullptr;  // or a CUkernel
  Handle context = nullptr;
  Handle stream = nullptr;
  void** arguments = nullptr;
  void** extra = nullptr;
  std::uint32_t correlation_id = 0;
  capture::Shape shape;
};

struct FunctionInfo {
  struct Parameter {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  capture::CapturedKernel kernel;  // without shapes
  std::string gpu;
  std::string architecture;
  Handle module = nullptr;
  std::shared_ptr<const LoadedCode> code;
  std::vector<Parameter> layout;

  // The parameters as they lie in the constant bank.
  [[nodiscard]] std::string parameters_of(const LaunchCall& call) const;
};

FunctionInfo query_function(const LaunchCall& call, CodeStore& code);

// The module's variables, as regions without contents.
std::vector<capture::Region> variables_of(Handle module, const LoadedCode& code);

// The program's file, and then its libraries.
std::vector<std::string> loaded_binaries();

// Whether it is a kernel that blocks its stream until the host has queued the work that is to be timed.
bool waits_for_host(std::string_view symbol);
// Whether the library's kernels wait for those of other GPUs.
bool is_collective(std::string_view library);

}  // namespace regpress::runtime
