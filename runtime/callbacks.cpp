#include "runtime/callbacks.hpp"

#include <bit>
#include <span>

#include "base/text.hpp"

namespace regpress::runtime {
namespace {

using Kind = Allocation::Kind;

// In the _ptsz version of a call, the null stream is the thread's own.
Handle stream_of(const DriverCall& call, Handle stream) {
  return stream == nullptr && contains(call.data->function, "_ptsz") ? std::bit_cast<Handle>(cuda::per_thread_stream)
                                                                     : stream;
}

void report_launch(const DriverCall& call, LaunchCall launch) {
  // The driver is about to refuse a launch with an impossible shape.
  if (call.data->symbol == nullptr || !capture::is_possible_block(launch.shape.block) ||
      !capture::is_possible_grid(launch.shape.grid))
    return;
  launch.symbol = call.data->symbol;
  launch.context = call.data->context;
  launch.stream = stream_of(call, launch.stream);
  launch.correlation_id = call.data->correlation_id;
  call.recorder->before_launch(launch);
}

template <Handler OnEntry>
void around_launch(const DriverCall& call) {
  call.is_entry() ? OnEntry(call) : call.recorder->after_launch(call.data->correlation_id, call.has_succeeded());
}

void on_launch(const DriverCall& call) {
  const auto& given = call.parameters<cupti::PlainLaunch>();
  const bool is_cooperative = contains(call.data->function, "Cooperative");
  report_launch(call, {.function = given.function,
                       .stream = given.stream,
                       .arguments = given.arguments,
                       .extra = is_cooperative ? nullptr : given.extra,
                       .shape = {.grid = given.grid,
                                 .block = given.block,
                                 .dynamic_shared_bytes = given.shared_bytes,
                                 .is_cooperative = is_cooperative}});
}

void on_extended_launch(const DriverCall& call) {
  const auto& given = call.parameters<cupti::ExtendedLaunch>();
  if (given.configuration == nullptr) return;
  const LaunchConfiguration& configuration = *given.configuration;
  capture::Shape shape{
      .grid = configuration.grid, .block = configuration.block, .dynamic_shared_bytes = configuration.shared_bytes};
  for (const LaunchAttribute& attribute : std::span(configuration.attributes, configuration.attribute_count)) {
    if (attribute.id == cuda::cluster_attribute)
      shape.cluster = {attribute.value[0], attribute.value[1], attribute.value[2]};
    if (attribute.id == cuda::cooperative_attribute) shape.is_cooperative = attribute.value[0] != 0;
  }
  report_launch(call, {.function = given.function,
                       .stream = configuration.stream,
                       .arguments = given.arguments,
                       .extra = given.extra,
                       .shape = shape});
}

void on_graph_launch(const DriverCall& call) {
  const auto& given = call.parameters<cupti::GraphCall>();
  call.recorder->before_graph_launch({.function = given.executable,
                                      .context = call.data->context,
                                      .stream = stream_of(call, given.operand),
                                      .correlation_id = call.data->correlation_id});
}

void on_instantiation(const DriverCall& call) {
  const auto& given = call.parameters<cupti::GraphInstantiation>();
  // A graph's kernels are counted by their times.
  call.process->timing.forbid_pauses();
  if (call.has_succeeded()) call.recorder->add_graph(*given.executable, given.graph);
}

void on_graph_update(const DriverCall& call) {
  const auto& given = call.parameters<cupti::GraphCall>();
  if (call.has_succeeded()) call.recorder->update_graph(given.executable, given.operand);
}

void on_graph_destruction(const DriverCall& call) {
  if (call.is_entry()) call.recorder->remove_graph(call.parameters<Handle>());
}

template <typename Value>
void on_node_update(const DriverCall& call) {
  if (!call.has_succeeded()) return;
  const auto& given = call.parameters<cupti::NodeUpdate<Value>>();
  call.recorder->update_node(given.executable, given.node, [&](GraphNode& node, const FunctionLookup& look_up) {
    if constexpr (std::is_same_v<Value, unsigned>) {
      node.is_enabled = given.value != 0;
    } else if constexpr (std::is_same_v<Value, Handle>) {
      set_work(node, read_graph(given.value, look_up));
    } else if constexpr (std::is_same_v<Value, const KernelNode*>) {
      // The first version of the call has a shorter struct, and always a function.
      KernelNode launch;
      std::memcpy(static_cast<void*>(&launch), given.value, offsetof(KernelNode, kernel));
      if (launch.function == nullptr) launch.kernel = given.value->kernel;
      set_work(node, launch, look_up);
    } else if constexpr (std::is_same_v<Value, const cupti::AnyNode*>) {
      const cupti::AnyNode& any = *given.value;
      const Bytes body(any.body.data(), any.body.size());
      if (any.type == cuda::kernel_node) set_work(node, load<KernelNode>(body, 0, "a node"), look_up);
      if (any.type == cuda::copy_node) set_work(node, load<Copy>(body, cupti::AnyNode::copy_offset, "a node"));
      if (any.type == cuda::fill_node) set_work(node, load<Fill>(body, 0, "a node"));
      if (any.type == cuda::child_graph_node)
        set_work(node, read_graph(std::bit_cast<Handle>(load<std::uintptr_t>(body, 0, "a node")), look_up));
    } else {
      set_work(node, *given.value);
    }
  });
}

void add_allocation(const DriverCall& call, const Allocation& allocation) {
  call.process->locked([&](ProcessState::Guarded& state) { state.allocations.add(allocation); });
}

template <Kind Memory>
void on_allocation(const DriverCall& call) {
  const auto& given = call.parameters<cupti::Allocation>();
  if (call.has_succeeded()) add_allocation(call, {*given.address, given.bytes, Memory});
}

void on_pitched_allocation(const DriverCall& call) {
  const auto& given = call.parameters<cupti::PitchedAllocation>();
  if (call.has_succeeded()) add_allocation(call, {*given.address, *given.pitch * given.height});
}

template <Kind Memory>
void on_mapping(const DriverCall& call) {
  const auto& given = call.parameters<cupti::Mapping>();
  if (call.has_succeeded()) add_allocation(call, {given.address, given.bytes, Memory});
}

// At the entry, because another thread may get the same address before the exit.
void on_free(const DriverCall& call) {
  if (!call.is_entry()) return;
  const std::uint64_t bytes = contains(call.data->function, "Unmap") ? call.parameters<cupti::Mapping>().bytes : 1;
  call.process->locked(
      [&](ProcessState::Guarded& it) { it.allocations.remove(call.parameters<DeviceAddress>(), bytes); });
}

template <bool IsSurface>
void on_texture_creation(const DriverCall& call) {
  if (!call.has_succeeded()) return;
  const auto& given = call.parameters<cupti::TextureCreation>();
  capture::Texture texture{.handle = *given.handle, .resource = {given.resource, sizeof(ResourceDescriptor)}};
  if (!IsSurface) texture.sampling = {given.sampling, cuda::texture_descriptor_bytes};
  if (!IsSurface && given.view != nullptr) texture.view = {given.view, cuda::view_descriptor_bytes};
  call.process->locked([&](ProcessState::Guarded& it) { it.textures[{texture.handle, IsSurface}] = texture; });
}

template <bool IsSurface>
void on_texture_destruction(const DriverCall& call) {
  if (!call.is_entry()) return;
  call.process->locked(
      [&](ProcessState::Guarded& it) { it.textures.erase({call.parameters<std::uint64_t>(), IsSurface}); });
}

void on_code_load(const DriverCall& call) {
  if (!call.has_succeeded()) return;
  const auto& given = call.parameters<cupti::CodeLoad>();
  if (contains(call.data->function, "Module")) call.process->code.bind_last_loaded(*given.result);
  // The plain call is given a path.
  if (std::string_view(call.data->function) != "cuModuleLoad") call.process->code.add_image(given.image);
}

void on_link_input(const DriverCall& call) {
  const auto& given = call.parameters<cupti::LinkInput>();
  if (call.has_succeeded() && given.type == cuda::ptx_input)
    call.process->code.add_image(std::string(given.data, given.size).c_str());
}

}  // namespace

Handler handler_for(std::string_view function) {
  constexpr auto handlers = std::to_array<std::pair<std::string_view, Handler>>({
      {"cuLaunchKernel cuLaunchCooperativeKernel", around_launch<on_launch>},
      {"cuLaunchKernelEx", around_launch<on_extended_launch>},
      {"cuGraphLaunch", around_launch<on_graph_launch>},
      {"cuGraphInstantiate cuGraphInstantiateWithFlags cuGraphInstantiateWithParams", on_instantiation},
      {"cuGraphExecUpdate", on_graph_update},
      {"cuGraphExecDestroy", on_graph_destruction},
      {"cuGraphExecKernelNodeSetParams", on_node_update<const KernelNode*>},
      {"cuGraphExecMemcpyNodeSetParams", on_node_update<const Copy*>},
      {"cuGraphExecMemsetNodeSetParams", on_node_update<const Fill*>},
      {"cuGraphExecChildGraphNodeSetParams", on_node_update<Handle>},
      {"cuGraphExecNodeSetParams", on_node_update<const cupti::AnyNode*>},
      {"cuGraphNodeSetEnabled", on_node_update<unsigned>},
      {"cuMemAlloc cuMemAllocManaged cuMemAllocAsync cuMemAllocFromPoolAsync", on_allocation<Kind::device>},
      {"cuMemAllocHost cuMemHostAlloc", on_allocation<Kind::host>},
      {"cuMemAllocPitch", on_pitched_allocation},
      {"cuMemMap", on_mapping<Kind::mapped>},
      {"cuMemHostRegister", on_mapping<Kind::host>},
      {"cuMemFree cuMemFreeAsync cuMemFreeHost cuMemHostUnregister cuMemUnmap", on_free},
      {"cuTexObjectCreate", on_texture_creation<false>},
      {"cuSurfObjectCreate", on_texture_creation<true>},
      {"cuTexObjectDestroy", on_texture_destruction<false>},
      {"cuSurfObjectDestroy", on_texture_destruction<true>},
      {"cuModuleLoad cuModuleLoadData cuModuleLoadDataEx cuModuleLoadFatBinary cuLibraryLoadData", on_code_load},
      {"cuLinkAddData", on_link_input},
  });
  for (const auto& [functions, handler] : handlers) {
    if (is_among(function, functions)) return handler;
  }
  return nullptr;
}

}  // namespace regpress::runtime
