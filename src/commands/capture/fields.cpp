#include "commands/capture/views.hpp"

namespace regpress {
namespace {

const Fields<CaptureRow> captured_kernel_fields = {
    Definition{"capture_row", "A kernel that the program launched"},
    {"name", &CaptureRow::name},
    {"symbol", &CaptureRow::symbol},
    {"share", &CaptureRow::share, "Of the GPU time, 0 to 1"},
    {"library", &CaptureRow::library, or_null, "The vendor's library that launched it"},
    {"has_ptx", &CaptureRow::has_ptx},
    {"has_source", &CaptureRow::has_source, "The capture holds its CUDA source, as it does for CuPy"},
    {"bytes_touched", &CaptureRow::bytes_touched, "By its main launch, with --count"},
    {"obstacle", &CaptureRow::obstacle, or_null, "Why it cannot be replayed"},
    {"launches", &CaptureRow::shapes, &shape_fields},
};

}  // namespace

const Fields<Estimate> interval_fields = {
    Definition{"interval", "The 95% confidence interval of a median"},
    {"low", &Estimate::low},
    {"high", &Estimate::high},
    {"samples", &Estimate::samples},
};

const Fields<LaunchShape> shape_part = {
    Definition{"shape_fields", "The launches of one shape in a capture"},
    {"grid", &LaunchShape::grid},
    {"block", &LaunchShape::block},
    {"dynamic_shared_bytes", &LaunchShape::dynamic_shared_bytes},
    {"count", &LaunchShape::launches},
    {"untimed_count", &LaunchShape::untimed_launches, "Launches for which the kernel's share has an estimate"},
    {"aliased_count", &LaunchShape::aliased_launches, "Launches with two pointer parameters into one allocation"},
    {"median_us", &LaunchShape::median_us},
    {"recorded", &LaunchShape::is_recorded, "It can be replayed"},
    {"reproduction", &LaunchShape::reproduction, &capture::reproduction_ids,
     "How its replay compared with the program's own launch"},
    estimate_fields("speedup", &LaunchShape::speedup, "Of the best variant or the new code, measured"),
};

const Fields<LaunchShape> shape_fields = {
    Definition{"launch_shape", "The launches of one shape"},
    {whole, &shape_part},
};

const Fields<CaptureReport> capture_document = {
    Definition{"capture", "regpress capture"},
    {"folder", &CaptureReport::folder},
    {"gpu", &CaptureReport::gpu, "As the driver names it"},
    {"bytes", &CaptureReport::bytes, "On disk"},
    {"program_status", &CaptureReport::program_status, "The program's exit status"},
    {"stopped", &CaptureReport::was_stopped, "By --stop-when-done"},
    {"kernels", &CaptureReport::kernels, &captured_kernel_fields},
};

}  // namespace regpress
