#include "target/tuning.hpp"

#include "containers/images.hpp"
#include "containers/unpack.hpp"
#include "target/compute_unit.hpp"
#include "target/cuda.hpp"
#include "target/nvidia/target.hpp"

namespace regpress::nvidia {
namespace {

struct NvidiaTuning final : TargetTuning {
  NvidiaTuning() : TargetTuning({.back_end = BackEnd::ptxas, .cap_excludes_bounds = true}) {}

  // Each budget with the fewest blocks that force it, the tightest budget first.
  [[nodiscard]] std::vector<BudgetStep> steps(const ComputeUnit& unit, const BlockDemand& demand) const override {
    constexpr int fewest_registers = 24;
    const BlockDemand smallest{.threads = demand.threads, .registers = 1, .shared_bytes = demand.shared_bytes};
    std::vector<BudgetStep> steps;
    for (int blocks = 1; blocks <= unit.blocks(smallest); ++blocks) {
      const int budget = unit.register_budget(smallest, blocks).value_or(0);
      if (budget >= fewest_registers && (steps.empty() || budget < steps.front().registers))
        steps.insert(steps.begin(), step_for(unit, budget, blocks));
    }
    return steps;
  }

  [[nodiscard]] BudgetStep step_for(const ComputeUnit& /*unit*/, int registers, int blocks) const override {
    return {.registers = registers,
            .register_cap = registers,
            .min_blocks = blocks > 0 ? std::optional(blocks) : std::nullopt};
  }

  [[nodiscard]] Dialect dialect(bool /*has_runtime_headers*/) const override { return Dialect::cuda; }

  [[nodiscard]] bool has_grid_constants(std::string_view arch) const override {
    constexpr int first_sm_with_grid_constants = 70;
    return sm_number(arch) >= first_sm_with_grid_constants;
  }

  [[nodiscard]] std::vector<Words> other_configurations(Language language) const override {
    if (language == Language::opencl) return {};
    return {Words{}, Words{"-G"}};
  }

  [[nodiscard]] std::optional<std::string> embedded_ptx(const Kernel& kernel, const Gpu& gpu) const override {
    const Module& module = *kernel.module;
    if (!module.image || module.image->kind != ImageKind::cubin) return std::nullopt;
    Diagnostics already_reported;
    const auto cubin = unpacked_copy(module.image->payload);
    const std::vector<Image> images = find_images(module.image->payload.buffer, module.file, already_reported);
    const std::string& symbol = kernel.name->symbol;
    if (auto ptx = ptx_beside(images, cubin->bytes(), symbol, {&gpu, module.arch})) return ptx;
    if (auto ptx = ptx_inside(cubin->bytes(), symbol)) return ptx;
    return ptx_among(images_before_link(module.image->payload.buffer), cubin->bytes(), symbol, {&gpu, module.arch});
  }
};

}  // namespace

const TargetTuning& NvidiaTarget::tuning() const {
  static const NvidiaTuning instance;
  return instance;
}

}  // namespace regpress::nvidia
