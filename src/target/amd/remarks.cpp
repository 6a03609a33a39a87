// Makes kernels from the output of -Rpass-analysis=kernel-resource-usage.
#include <fmt/format.h>

#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "target/amd/target.hpp"
#include "target/build_log.hpp"
#include "target/gpu_lookup.hpp"
#include "target/text_fields.hpp"

namespace regpress::amd {
namespace {

enum class Label : std::uint8_t {
  name,
  sgprs,
  vgprs,
  agprs,
  scratch,
  dynamic,
  occupancy,
  sgpr_spills,
  vgpr_spills,
  lds
};

constexpr auto labels = std::to_array<std::pair<std::string_view, Label>>({
    {" Function Name: ", Label::name},
    {" TotalSGPRs: ", Label::sgprs},
    {" SGPRs: ", Label::sgprs},
    {" VGPRs: ", Label::vgprs},
    {" AGPRs: ", Label::agprs},
    {" ScratchSize [bytes/lane]: ", Label::scratch},
    {" ScratchSize [bytes/thread]: ", Label::scratch},
    {" Dynamic Stack: ", Label::dynamic},
    {" Occupancy [waves/SIMD]: ", Label::occupancy},
    {" SGPRs Spill: ", Label::sgpr_spills},
    {" VGPRs Spill: ", Label::vgpr_spills},
    {" LDS Size [bytes/block]: ", Label::lds},
});

// The remarks on one function, or on several whose lines overlap.
class Record {
 public:
  void add(Label label, std::string_view value) { values_[label].push_back(value); }

  [[nodiscard]] std::span<const std::string_view> all(Label label) const {
    const auto found = values_.find(label);
    return found == values_.end() ? std::span<const std::string_view>() : found->second;
  }

  [[nodiscard]] bool has_all(Label label) const { return all(label).size() >= all(Label::name).size(); }

  [[nodiscard]] std::optional<std::string_view> text(Label label) const {
    return has_all(label) ? unanimous(all(label), std::identity()) : std::nullopt;
  }

  // A figure that depends on a callee is a formula.
  [[nodiscard]] std::optional<int> number(Label label) const {
    constexpr int absurd = 1 << 30;
    const auto value = parse_integer(text(label).value_or(""));
    return value >= 0 && value < absurd ? value : std::nullopt;
  }

  // Older clangs remark on device functions too, with no LDS line and an occupancy of 0.
  [[nodiscard]] bool is_device_function() const { return all(Label::lds).empty() && number(Label::occupancy) == 0; }

 private:
  std::map<Label, std::vector<std::string_view>> values_;
};

struct Records {
  std::vector<Record> records;
  int stray_lines = 0;
};

Records records_in(std::string_view log, bool by_job) {
  Records found;
  std::map<std::string, std::size_t> latest;
  for (const std::string_view line : split_lines(log)) {
    if (!contains(line, "remark:")) continue;
    const auto* const label = std::ranges::find_if(labels, [&](const auto& it) { return contains(line, it.first); });
    if (label == labels.end()) continue;
    // The source location is part of the prefix, and tells most functions of one job apart.
    const std::string job = by_job ? job_id(before(line, label->first)) : "";
    const bool is_open = latest.contains(job);
    if (label->second == Label::name && (!is_open || found.records[latest[job]].has_all(Label::vgpr_spills))) {
      latest[job] = found.records.size();
      limits::check(found.records.size() + 1, limits::kernels, "kernels");
      found.records.emplace_back();
    } else if (!is_open) {
      ++found.stray_lines;
      continue;
    }
    found.records[latest[job]].add(label->second, trim(before(after(line, label->first).value_or(""), " [-R")));
  }
  return found;
}

std::optional<int> total_registers(std::optional<int> vgprs, std::optional<int> agprs, const Gpu* gpu) {
  if (!vgprs || !agprs) return std::nullopt;
  if (*agprs == 0) return vgprs;
  if (gpu == nullptr) return std::nullopt;
  return gpu->accumulators == Accumulators::unified ? round_up(*vgprs, 4) + *agprs : std::max(*vgprs, *agprs);
}

Kernel kernel_of(const Record& record, const Gpu* gpu) {
  const auto agprs =
      record.all(Label::agprs).empty() && record.has_all(Label::scratch) ? 0 : record.number(Label::agprs);
  const auto scratch = record.number(Label::scratch);
  const auto dynamic = record.text(Label::dynamic);
  Kernel kernel{
      .registers = total_registers(record.number(Label::vgprs), agprs, gpu),
      .scalar_registers = record.number(Label::sgprs),
      .accumulator_registers = agprs,
      .shared_bytes = record.number(Label::lds),
      .stack_bytes = scratch,
      .stack_is_bounded = dynamic == "True" || dynamic == "False" ? std::optional(dynamic == "False") : std::nullopt,
      .spills = spills_from(record.number(Label::vgpr_spills), record.number(Label::sgpr_spills), scratch),
      .provisional = false};
  if (const auto waves = record.number(Label::occupancy); waves && gpu != nullptr)
    kernel.wave_size = wave_size_shown_by(*waves, kernel, *gpu);
  return kernel;
}

std::set<std::string> archs_mentioned(std::string_view log) {
  std::set<std::string> archs;
  for (const std::string_view marker :
       {"--offload-arch=gfx", "--amdgpu-target=gfx", "-mcpu=gfx", "compiling for gfx"}) {
    for (auto rest = after(log, marker); rest; rest = after(*rest, marker)) {
      archs.insert(fmt::format("gfx{}", leading_word(*rest)));
    }
  }
  return archs;
}

void report_missing_figures(const Record& record, const Kernel& kernel, Diagnostics& diagnostics) {
  const std::string& file = kernel.module->file;
  const std::string& name = kernel.name->demangled;
  if (!record.has_all(Label::lds)) {
    diagnostics.fail(file, fmt::format("the log is cut short: it lacks some remarks on {}", name));
  } else if (kernel.registers && kernel.scalar_registers && kernel.stack_bytes && kernel.shared_bytes) {
    return;
  } else if (record.all(Label::name).size() > 1) {
    diagnostics.warn(file,
                     fmt::format("the remarks on {} are mixed with another job's, so some figures are unknown", name));
  } else if (record.number(Label::vgprs) && kernel.accumulator_registers > 0 && !kernel.registers) {
    diagnostics.warn(file, fmt::format("{} has AGPRs, and how they count depends on the GPU; give --gpu", name));
  } else {
    diagnostics.warn(
        file, fmt::format("clang gives formulas for {}, which calls other code; the binary has the figures", name));
  }
}

}  // namespace

// "local memory (131072) exceeds limit (65536) in 'k'"; older clangs write "in function 'k'".
std::vector<SharedOverflow> shared_overflows_in(std::string_view log) {
  constexpr std::string_view mark = "local memory (";
  std::vector<SharedOverflow> overflows;
  if (!contains(log, mark)) return overflows;
  for (const std::string_view line : split_lines(log)) {
    const std::string_view rest = after(line, mark).value_or("");
    const auto bytes = parse_integer<std::uint32_t>(leading_word(rest));
    const auto limit = parse_integer<std::uint32_t>(word_after(rest, ") exceeds limit ("));
    const std::string_view quoted = after(rest, "'").value_or("");
    if (bytes && limit && contains(quoted, "'")) overflows.push_back({before(quoted, "'"), *bytes, *limit});
  }
  return overflows;
}

// Remarks name no architecture. It is the only one that the log's command lines mention, or else that of `origin`.
LoadResult AmdTarget::read_log(std::string_view log, const Module& origin, NameTable& names) const {
  LoadResult loaded;
  if (const std::string_view last = unterminated_line(log); contains(last, "remark:") && !contains(last, " [-R")) {
    log.remove_suffix(last.size());
    loaded.diagnostics.fail(origin.file, ends_inside_line);
  }
  const Records found = parse_interleaved([&](bool by_job) { return records_in(log, by_job); });
  const std::vector<SharedOverflow> overflows = shared_overflows_in(log);
  if (found.stray_lines > 0)
    loaded.diagnostics.fail(origin.file, "it has remarks with no function's name before them; is its start cut off?");
  if (found.records.empty() && overflows.empty()) return loaded;
  const std::set<std::string> mentioned = archs_mentioned(log);
  const auto module = std::make_shared<Module>(origin);
  module->target = this;
  if (mentioned.size() > 1) {
    loaded.diagnostics.warn(origin.file, fmt::format("it is from a build for {}, and remarks do not say which is which",
                                                     fmt::join(mentioned, " and ")));
    module->arch.clear();
  } else if (mentioned.size() == 1) {
    module->arch = *mentioned.begin();
  }
  const Gpu* const gpu = architecture_of(module->arch);
  for (const Record& record : found.records) {
    if (record.is_device_function()) continue;
    const Kernel unnamed = kernel_of(record, gpu);
    for (const std::string_view symbol : record.all(Label::name)) {
      Kernel& kernel = loaded.kernels.emplace_back(unnamed);
      kernel.name = names.name_of(symbol);
      kernel.module = module;
      report_missing_figures(record, kernel, loaded.diagnostics);
    }
  }
  if (gpu != nullptr && gpu->has_cu_mode) spread_wave_size(loaded.kernels, contains(log, "-mwavefrontsize64"));
  add_shared_overflows(loaded, overflows, *module, names);
  return loaded;
}

}  // namespace regpress::amd
