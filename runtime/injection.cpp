// The driver loads this library into a program that has CUDA_INJECTION64_PATH set. No error here may reach that
// program, so each is caught and kept for the capture's report.
#include <dlfcn.h>
#include <pthread.h>

#include <cerrno>
#include <cstdlib>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "runtime/callbacks.hpp"

namespace regpress::runtime {
namespace {

constexpr std::uint32_t max_callback_id = 2000;

struct State {
  ProcessState process{capture::Settings::from_environment()};
  Recorder recorder{process};
  void* cupti_library = nullptr;
  std::array<Handler, max_callback_id> handlers{};
  // A forked child inherits this state, but no GPU context and none of the threads that may hold its locks.
  bool is_forked = false;
};

// Never destroyed: the driver's threads outlive the program's static objects.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

template <typename... Args>
int call_cupti(const char* name, Args... args) {
  void* const function = ::dlsym(state().cupti_library, name);
  return function == nullptr ? -1 : reinterpret_cast<int (*)(Args...)>(function)(args...);
}

template <typename Work>
void catching_errors(Work work) noexcept {
  if (state().is_forked) return;
  const int programs_errno = errno;
  try {
    work();
  } catch (const std::exception& error) {
    state().process.add_error(error.what());
  }
  errno = programs_errno;
}

void on_callback(void* /*user*/, int domain, std::uint32_t id, const void* data) {
  catching_errors([&] {
    ProcessState& process = state().process;
    if (domain == cupti::driver_domain) {
      state().handlers.at(id)({static_cast<const cupti::CallbackData*>(data), &process, &state().recorder});
    } else if (id == cupti::module_loaded) {
      const cupti::LoadedModule& module = *static_cast<const cupti::Resource*>(data)->module;
      process.code.add_cubin({module.cubin, module.size});
    } else {
      // The driver may give the handles of an unloaded module to another.
      process.locked([](ProcessState::Guarded& it) { it.functions.clear(); });
    }
  });
}

// CUPTI hands a buffer over only when all its kernels have ended, so small ones keep the times up to date.
void on_buffer_requested(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *size = std::size_t{256} << 10U;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *max_records = 0;
}

void on_buffer_completed(Handle /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                         std::size_t valid_bytes) {
  catching_errors([&] {
    const cupti::KernelActivity* record = nullptr;
    while (call_cupti("cuptiActivityGetNextRecord", buffer, valid_bytes, &record) == 0) {
      if (record->kind == cupti::concurrent_kernel_activity && record->end > record->start)
        state().process.locked([&](ProcessState::Guarded& it) { it.log.add_time(*record); });
    }
  });
  std::free(buffer);
}

// Prefers a CUPTI that is loaded already, because a process can use only one.
void* open_cupti() {
  const std::string configured = environment("REGPRESS_CUPTI").value_or("libcupti.so");
  for (const int mode : {RTLD_NOLOAD, 0}) {
    for (const char* const name : {configured.c_str(), "libcupti.so.13", "libcupti.so.12"}) {
      if (void* const library = ::dlopen(name, RTLD_NOW | RTLD_LOCAL | mode)) return library;
    }
  }
  throw Error("CUPTI was not found: run `regpress doctor --fetch cupti`");
}

void flush_times() {
  // Until the first launch, the driver may still be starting.
  if (state().process.locked([](ProcessState::Guarded& it) { return it.calls == 0; })) return;
  const RelaxedCaptureMode mode;
  call_cupti("cuptiActivityFlushAll", 0U);
}

bool set_timing(bool is_on) {
  return call_cupti(is_on ? "cuptiActivityEnable" : "cuptiActivityDisable", cupti::concurrent_kernel_activity) == 0;
}

void subscribe() {
  Handle subscriber = nullptr;
  if (const int status = call_cupti("cuptiSubscribe", &subscriber, on_callback, nullptr); status != 0) {
    throw Error("CUPTI refused with status {}; is a profiler attached, or is CUPTI older than the driver allows?",
                status);
  }
  for (std::uint32_t id = 1; id < max_callback_id; ++id) {
    const char* name = nullptr;
    if (call_cupti("cuptiGetCallbackName", cupti::driver_domain, id, &name) != 0 || name == nullptr) continue;
    // The handler also serves the versions of a call, such as cuMemAlloc_v2 and cuLaunchKernel_ptsz.
    state().handlers.at(id) = handler_for(before(name, "_"));
    if (state().handlers.at(id) != nullptr) call_cupti("cuptiEnableCallback", 1U, subscriber, cupti::driver_domain, id);
  }
  for (const std::uint32_t id : {cupti::module_loaded, cupti::module_unloading})
    call_cupti("cuptiEnableCallback", 1U, subscriber, cupti::resource_domain, id);
  if (call_cupti("cuptiActivityRegisterCallbacks", on_buffer_requested, on_buffer_completed) != 0 ||
      !set_timing(true)) {
    throw Error("CUPTI cannot time kernels here, so their shares of the time are unknown");
  }
  if (!state().process.settings.times_all) state().process.timing.allow_pauses(set_timing);
  state().process.flusher.start([] { catching_errors(flush_times); },
                                [] { catching_errors([] { state().process.tick(); }); });
}

void on_program_exit() {
  catching_errors([] {
    state().process.flusher.stop();
    if (state().cupti_library != nullptr) call_cupti("cuptiActivityFlushAll", 1U);
    static_cast<void>(run_watched([](const auto&) { state().process.save(true); }, std::chrono::minutes(1)));
  });
}

}  // namespace
}  // namespace regpress::runtime

extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  namespace runtime = regpress::runtime;
  runtime::catching_errors([] {
    if (std::atexit(runtime::on_program_exit) != 0 ||
        ::pthread_atfork(nullptr, nullptr, [] { runtime::state().is_forked = true; }) != 0)
      throw regpress::Error("the times cannot be collected at the program's end");
    runtime::state().cupti_library = runtime::open_cupti();
    runtime::subscribe();
  });
  return 1;
}
