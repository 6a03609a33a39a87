#include "runtime/python_source.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <memory>
#include <span>

#include "base/text.hpp"
#include "capture/chunks.hpp"

namespace regpress::runtime {
namespace {

// Python's functions are found as an extension module's are. Each returns its type's zero where there is no Python.
template <typename Result, typename... Args>
Result call_python(const char* name, Args... args) {
  void* const function = ::dlsym(RTLD_DEFAULT, name);
  return function == nullptr ? Result() : reinterpret_cast<Result (*)(Args...)>(function)(args...);
}

// The script catches its own errors, so one that it leaves is the program's, such as KeyboardInterrupt.
int run_script(void* argument) {
  constexpr int py_file_input = 257;
  const std::unique_ptr<std::string> script(static_cast<std::string*>(argument));
  void* const modules = call_python<void*>("PyImport_GetModuleDict");
  const auto is_imported = [&](const char* name) {
    return call_python<void*>("PyDict_GetItemString", modules, name) != nullptr;
  };
  if (!is_imported("cupy") && !is_imported("numba.cuda")) return 0;
  void* const names = call_python<void*>("PyDict_New");
  if (names == nullptr) return -1;
  call_python<int>("PyDict_SetItemString", names, "__builtins__", call_python<void*>("PyEval_GetBuiltins"));
  void* const result = call_python<void*>("PyRun_StringFlags", script->c_str(), py_file_input, names, names, nullptr);
  call_python<void>("Py_DecRef", result);
  call_python<void>("Py_DecRef", names);
  return result == nullptr ? -1 : 0;
}

}  // namespace

void ask_python_for_source(const std::filesystem::path& folder, const capture::CapturedKernel& kernel,
                           std::string_view architecture) {
  if (call_python<int>("Py_IsInitialized") == 0) return;
  const std::string stem = folder / "code" / capture::source_stem(kernel.cubin, kernel.symbol);
  const auto in_hex = [](std::string_view text) {
    return fmt::format("{:02x}", fmt::join(std::as_bytes(std::span(text)), ""));
  };
  auto script = std::make_unique<std::string>(
      fmt::format("{}\nsave('{}', '{}', {})\n", Buffer::open(folder / capture::source_script)->bytes(), in_hex(stem),
                  in_hex(kernel.symbol), after(architecture, "_").value_or("0")));
  std::string* const handed_over = script.release();
  if (call_python<int>("Py_AddPendingCall", &run_script, static_cast<void*>(handed_over)) != 0)
    script.reset(handed_over);
}

}  // namespace regpress::runtime
