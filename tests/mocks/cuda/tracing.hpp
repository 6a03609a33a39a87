// What the mock driver reports to the mock CUPTI.
#pragma once

#include <cupti.h>

#include <string_view>

namespace mock {

void trace_call(CUpti_CallbackId id, CUpti_CallbackData call);
void trace_module_load(CUcontext context, std::string_view cubin);
// Whether a kernel that is launched now gets a record.
bool traces_kernels();
void trace_kernel(const CUpti_ActivityKernel10& record);

}  // namespace mock
