#include "commands/report/views.hpp"

#include <ranges>

#include "load/saved_figures.hpp"
#include "model/counts.hpp"
#include "output/csv.hpp"
#include "target/target.hpp"

namespace regpress {
namespace {

const Fields<Step> step_fields = {
    Definition{"step", "The most of each resource that reaches the next step, or launches at all"},
    {"registers", &Step::registers},
    {"scalar_registers", &Step::scalar_registers},
    {"shared_bytes", &Step::shared_bytes, "Static and dynamic together"},
    {"blocks", &Step::blocks},
    {"percent", &Step::percent, percentage},
};

auto members_of(ResourceSet set) {
  return all_resources | std::views::filter([set](Resource it) { return set.has(it); });
}

const Fields<Occupancy> known_occupancy_fields = {
    {"block", &Occupancy::block, "The threads per block that were used"},
    {"block_origin", &Occupancy::block_origin, &block_origin_ids},
    {"dynamic_shared_bytes", &Occupancy::dynamic_shared_bytes},
    {"launches", &Occupancy::launches},
    {"blocks", &Occupancy::blocks},
    {"waves", &Occupancy::waves},
    {"waves_per_simd", &Occupancy::waves_per_simd, "On the fullest SIMD"},
    {"llvm_waves_per_simd", &Occupancy::llvm_waves_per_simd, "AMD: as LLVM computes it"},
    {"percent", &Occupancy::percent, percentage},
    {"is_upper_bound", &Occupancy::is_upper_bound, "A block takes an unknown amount of some resource"},
    {"unknown_demands", [](const Occupancy& it) { return members_of(it.unknown_demands); }, &resource_ids,
     "Those resources"},
    {"limiters", [](const Occupancy& it) { return members_of(it.limiters); }, &resource_ids, "Those that bind"},
    {"next_step", &Occupancy::next_step, &step_fields, "Null when no cut helps"},
    {"free_registers", &Occupancy::free_registers, "Those that can be added at no cost in occupancy"},
    {"step_down_percent", &Occupancy::step_down_percent, percentage, "The occupancy one register beyond them"},
    {"register_ceiling", &Occupancy::register_ceiling, "The most that one thread can address"},
};

const Fields<Row> occupancy_fields = {
    Definition{"row_occupancy", "Of one SM, CU or WGP. All null where the occupancy is not known"},
    {&Row::occupancy, &known_occupancy_fields},
};

template <typename T>
Fields<Range<T>> range_table(std::string_view name) {
  return {Definition{name, "Of the figures that are known"}, {"min", &Range<T>::min}, {"max", &Range<T>::max}};
}

const auto range_fields = range_table<double>("range");
const auto integer_range_fields = range_table<std::int64_t>("integer_range");

const Fields<Group> group_fields = {
    Definition{"group", "With --group. The row is its worst member"},
    {"name", &Group::name},
    {"count", &Group::count},
    {"spilling", &Group::spilling},
    {"failing", &Group::failing},
    {"registers", &Group::registers, &integer_range_fields},
    {"shared_bytes", &Group::shared_bytes, &integer_range_fields},
    {"stack_bytes", &Group::stack_bytes, &integer_range_fields},
    {"block", &Group::block, &integer_range_fields},
    {"percent", &Group::percent, &range_fields},
};

const Fields<BlockOption> block_size_fields = {
    Definition{"block_size", "The same code at another block size"},
    {"block", &BlockOption::block},
    {"percent", &BlockOption::percent, percentage},
    {"allowed", &BlockOption::allowed, "By the kernel's own bounds"},
};

const Fields<Kernel> identity_fields = {
    {&Kernel::name,
     {{"name", &KernelName::demangled, or_null, "Demangled"},
      {"symbol", &KernelName::symbol, or_null, "As stored"},
      {"label", &KernelName::label, or_null, "The label of a Kokkos kernel, if its source was read"}}},
    {&Kernel::module,
     {{"target", &Module::arch, or_null, "Such as sm_90a or gfx90a"},
      {"target_features", &Module::target_features, or_null, "Such as xnack-"}}},
};

const LaunchInSource* launch_in_source(const Kernel& kernel) {
  const LaunchInSource& launch = kernel.declared.in_source;
  return launch.threads || launch.dynamic_shared_bytes ? &launch : nullptr;
}

const Fields<Kernel> usage_fields = {
    {&Kernel::module,
     {{"file", &Module::file, or_null, "Where the kernel was found"},
      {"compiler", &Module::compiler, or_null, "What built it"}}},
    {"registers", &Kernel::registers, "Per thread, the count that decides occupancy. On AMD it includes AGPRs"},
    {"scalar_registers", &Kernel::scalar_registers, "AMD"},
    {"accumulator_registers", &Kernel::accumulator_registers, "AMD"},
    {[](const Kernel& it) { return it.target().traits.usual_clause_temporaries ? &it : nullptr; },
     {{"clause_temporaries", &Kernel::clause_temporaries, "TeraScale only"},
      {"clause_temporaries_assumed", &Kernel::temporaries_are_assumed, "TeraScale only"},
      {"global_registers", &Kernel::global_registers, "TeraScale only"}},
     or_absent},
    {"register_cap", &Kernel::register_cap, "NVIDIA"},
    {"shared_bytes", &Kernel::shared_bytes, "Static, without the driver's reserved part"},
    {"static_shared_limit", &Kernel::static_shared_limit, "Only where the compiler refuses shared_bytes as too much"},
    {"uses_dynamic_shared", &Kernel::uses_dynamic_shared, "True where the input shows that it does"},
    {"stack_bytes", &Kernel::stack_bytes, "Local or scratch memory per thread"},
    {"stack_is_bounded", &Kernel::stack_is_bounded, "False when stack_bytes is only a lower bound"},
    {&Kernel::spills,
     {{"spills_to_memory", &Spills::to_memory, "Real spills only, not arrays"},
      {"spill_store_bytes", &Spills::store_bytes, "Of the spill instructions, as ptxas -v counts them"},
      {"spill_load_bytes", &Spills::load_bytes, "Of the spill instructions, as ptxas -v counts them"},
      {"spill_shared_bytes", &Spills::shared_bytes, "NVIDIA: spill stores to shared memory"},
      {"spill_instructions", &Spills::instructions, "NVIDIA"},
      {"spilled_vector_registers", &Spills::vector_registers, "AMD, wherever they go"},
      {"spilled_scalar_registers", &Spills::scalar_registers, "AMD, wherever they go"}}},
    {"barriers", &Kernel::barriers, "NVIDIA"},
    {&Kernel::tensor_memory,
     {{"uses_tensor_memory", &TensorMemory::is_used, "True where the input shows that it does"},
      {"tensor_memory_columns", &TensorMemory::columns, "Blackwell: the most that a block holds at one time"}}},
    {"virtual_resources", &Kernel::virtual_resources, "Blackwell: those that a block holds until it ends, if any"},
    {"wave_size", &Kernel::wave_size, "Where the code says"},
    {"cu_mode", &Kernel::cu_mode, "RDNA: a group stays on one compute unit"},
    {&Kernel::declared,
     {{"max_threads", &DeclaredLaunch::max_threads, "The launch bounds"},
      {"max_threads_is_default", &DeclaredLaunch::max_threads_is_default, "They are the compiler's own"},
      {"required_threads", &DeclaredLaunch::required_threads, "The one block size that is allowed"},
      {"cluster_blocks", &DeclaredLaunch::cluster_blocks, "The size of cluster that the kernel requires"}}},
    {launch_in_source,
     {{"source_block", &LaunchInSource::threads, "Of the launch in the source, if it is constant"},
      {"source_block_y", &LaunchInSource::block_y, "Its threads along y"},
      {"source_block_z", &LaunchInSource::block_z, "Its threads along z"},
      {"source_shared_bytes", &LaunchInSource::dynamic_shared_bytes, "Its dynamic shared memory, if that is constant"}},
     or_absent},
    {"provisional", &Kernel::provisional, "True before the device link"},
    {"code_hash", [](const Kernel& it) { return it.code_hash ? code_hash_text(*it.code_hash) : ""; }, or_null,
     "Of the machine code, by which diff follows a renamed kernel"},
};

const Fields<CapturedLaunch> captured_fields = {
    Definition{"captured", "How a program launched the kernel"},
    {"share", &CapturedLaunch::share, "Of the GPU time, 0 to 1"},
    {"launches", &CapturedLaunch::launches},
    {"untimed_launches", &CapturedLaunch::untimed_launches, "Among them; the share has an estimate for each"},
    {"shapes", &CapturedLaunch::shapes, "How many. The grid, the block and the median are those of the main one"},
    {"grid", &CapturedLaunch::grid},
    {"block", &CapturedLaunch::block},
    {"median_us", &CapturedLaunch::median_us},
    {"library", &CapturedLaunch::library, or_null, "The vendor's library that launched it"},
};

const Fields<LibraryShare> library_fields = {
    Definition{"library_share", "The kernels that a program launched through a vendor's library"},
    {"name", &LibraryShare::name},
    {"kernels", &LibraryShare::kernels},
    {"share", &LibraryShare::share, "Of the GPU time, 0 to 1"},
};

const Fields<Summary> summary_fields = {
    Definition{"summary", "Of the kernels that pass the filters, before --group and --top"},
    {"kernels", &Summary::kernels},
    {"filtered_out", &Summary::filtered_out},
    {"failing", &Summary::failing},
    {"spilling", &Summary::spilling},
    {"spills_unknown", &Summary::spills_unknown},
    {"register_limited", &Summary::register_limited},
    {"median_percent", &Summary::median_percent, percentage},
    {"targets", &Summary::targets},
    {"libraries", [](const Summary& it) { return it.libraries.empty() ? nullptr : &it.libraries; }, &library_fields,
     or_absent},
};

constexpr std::string_view kernel_columns =
    "name,symbol,target,target_features,file,registers,scalar_registers,accumulator_registers,shared_bytes,stack_bytes,"
    "stack_is_bounded,spills_to_memory,spill_store_bytes,spill_load_bytes,provisional,max_block,occupancy.block,"
    "occupancy.block_origin,occupancy.dynamic_shared_bytes,occupancy.launches,occupancy.blocks,"
    "occupancy.waves_per_simd,occupancy.percent,occupancy.limiters,occupancy.free_registers,"
    "next_step_registers=occupancy.next_step.registers,next_step_shared_bytes=occupancy.next_step.shared_bytes,"
    "next_step_percent=occupancy.next_step.percent";

constexpr std::string_view group_columns =
    ",group=group.name,group.count,group.spilling,group.failing,min_registers=group.registers.min,"
    "max_registers=group.registers.max,min_shared_bytes=group.shared_bytes.min,max_shared_bytes=group.shared_bytes.max,"
    "min_stack_bytes=group.stack_bytes.min,max_stack_bytes=group.stack_bytes.max,min_percent=group.percent.min,"
    "max_percent=group.percent.max";

}  // namespace

const Fields<Row> row_part = {
    Definition{"row_fields", "One kernel, for one target, in one image"},
    {&Row::kernel, &identity_fields},
    {&Row::gpu, {{"gpu", &Gpu::name, or_null, "The device whose limits were used"}}},
    {&Row::kernel, &usage_fields},
    {&Row::occupancy, {{"max_block", &Occupancy::max_block, "The largest block that launches; 0 if none does"}}},
    {"occupancy", whole, &occupancy_fields},
    {"captured", [](const Row& it) { return it.kernel.declared.captured.get(); }, &captured_fields, or_absent},
    {"group", &Row::group, &group_fields, or_absent},
    {"block_sizes", [](const Row& it) { return it.block_options.empty() ? nullptr : &it.block_options; },
     &block_size_fields, or_absent, "For a single kernel"},
};

const Fields<Row> row_fields = {Definition{"report_row", "A row and nothing else"}, {whole, &row_part}};

const Fields<Build> build_fields = {
    Definition{"build", "How regpress compiled a source"},
    {"source", &Build::source},
    {"compiler", &Build::compiler, "Its name and version"},
    {"library", &Build::library, or_null, "Of built-in functions"},
    {"target_reason", &Build::target_reason, or_null, "Why this target, when none was named"},
    {"commands", &Build::commands},
};

const Fields<Report> report_document = {
    Definition{"report",
               "regpress report. Any command that fails before it has a result prints this too, with errors and no "
               "kernels."},
    {"kernels", &Report::rows, &row_fields},
    {"summary", &Report::summary, &summary_fields},
    {"builds", &Report::builds, &build_fields},
};

const Fields<Row> occupancy_document = {Definition{"occupancy", "regpress occupancy"}, {whole, &row_part}};

void write_csv(Output& output, std::span<const Row> rows, unsigned threads) {
  const bool is_grouped = !rows.empty() && rows.front().group;
  std::vector<const void*> erased;
  for (const Row& row : rows) erased.push_back(&row);
  write_erased_csv(output, row_part, std::string(kernel_columns).append(is_grouped ? group_columns : ""), erased,
                   threads);
}

}  // namespace regpress
