// libcupti.so.13: callbacks around the driver's calls, and an activity record for each kernel that has run.
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "tracing.hpp"

struct CUpti_Subscriber_st {
  CUpti_CallbackFunc callback = nullptr;
  void* user_data = nullptr;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> enabled;
};

namespace mock {
namespace {

struct Cupti {
  CUpti_Subscriber_st subscriber;
  std::map<CUpti_CallbackId, const char*> call_names = {
#include "call_names.inc"
  };

  CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete_buffer = nullptr;
  std::atomic<bool> records_kernels = false;
  std::mutex records_mutex;
  std::vector<CUpti_ActivityKernel10> records;
};

// Never destroyed, because clients flush it from their exit handlers.
Cupti& cupti() {
  static auto* const instance = new Cupti;
  return *instance;
}

void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  const CUpti_Subscriber_st& subscriber = cupti().subscriber;
  if (subscriber.enabled.contains({domain, id})) subscriber.callback(subscriber.user_data, domain, id, data);
}

}  // namespace

void trace_call(CUpti_CallbackId id, CUpti_CallbackData call) {
  call.functionName = cupti().call_names.at(id);
  notify(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

void trace_module_load(CUcontext context, std::string_view cubin) {
  CUpti_ModuleResourceData module{.cubinSize = cubin.size(), .pCubin = cubin.data()};
  const CUpti_ResourceData resource{.context = context, .resourceDescriptor = &module};
  notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
}

bool traces_kernels() { return cupti().records_kernels; }

void trace_kernel(const CUpti_ActivityKernel10& record) {
  const std::scoped_lock lock(cupti().records_mutex);
  cupti().records.push_back(record);
}

}  // namespace mock

using mock::cupti;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* user_data) {
  if (cupti().subscriber.callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  cupti().subscriber = {.callback = callback, .user_data = user_data};
  *handle = &cupti().subscriber;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  if (subscriber != &cupti().subscriber) return CUPTI_ERROR_INVALID_PARAMETER;
  subscriber->enabled.erase({domain, id});
  if (enable != 0) subscriber->enabled.emplace(domain, id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || !cupti().call_names.contains(id)) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = cupti().call_names.at(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  cupti().request_buffer = request;
  cupti().complete_buffer = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return CUPTI_ERROR_NOT_COMPATIBLE;
  cupti().records_kernels = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  if (kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) return CUPTI_ERROR_INVALID_KIND;
  cupti().records_kernels = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t /*flags*/) {
  if (cupti().request_buffer == nullptr) return CUPTI_ERROR_INVALID_OPERATION;
  std::unique_lock lock(cupti().records_mutex);
  const std::vector<CUpti_ActivityKernel10> records = std::exchange(cupti().records, {});
  lock.unlock();
  constexpr size_t record_bytes = sizeof(CUpti_ActivityKernel10);
  for (size_t next = 0; next < records.size();) {
    uint8_t* buffer = nullptr;
    size_t capacity = 0;
    size_t max_records = 0;
    cupti().request_buffer(&buffer, &capacity, &max_records);
    if (buffer == nullptr || capacity < record_bytes) return CUPTI_ERROR_OUT_OF_MEMORY;
    const size_t count = std::min(records.size() - next, capacity / record_bytes);
    std::memcpy(buffer, &records[next], count * record_bytes);
    cupti().complete_buffer(nullptr, 0, buffer, capacity, count * record_bytes);
    next += count;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t valid_bytes, CUpti_Activity** record) {
  uint8_t* const next =
      *record == nullptr ? buffer : reinterpret_cast<uint8_t*>(*record) + sizeof(CUpti_ActivityKernel10);
  if (next >= buffer + valid_bytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}
