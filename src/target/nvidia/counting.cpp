// Instruments PTX to count its basic blocks and memory accesses. The routines that it calls are in data/ptx.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "target/cuda.hpp"
#include "target/nvidia/ptx_statements.hpp"

namespace regpress {
namespace {

struct Access {
  std::string_view address;  // "%rd4+16"
  bool is_shared = false;
  bool is_generic = false;
  bool uses_l1 = false;
  bool writes = false;
  bool only_writes = false;
  int bytes = 4;
};

int bytes_of(const std::vector<std::string_view>& suffixes) {
  int elements = 1;
  int bits = 32;
  for (const std::string_view suffix : suffixes) {
    const auto number = parse_integer<std::uint8_t>(suffix.substr(std::min<std::size_t>(1, suffix.size())));
    if (number) (suffix.starts_with('v') ? elements : bits) = *number;
  }
  return elements * bits / 8;
}

std::optional<Access> access_of(const nvidia::PtxInstruction& instruction) {
  const std::vector<std::string_view> parts = split(instruction.opcode, '.');
  const auto has = [&](std::string_view names) {
    return std::ranges::any_of(parts, [&](std::string_view it) { return contains_word(names, before(it, "::")); });
  };
  const bool is_copy = parts.size() > 2 && parts[0] == "cp" && (parts[2] == "ca" || parts[2] == "cg");
  const bool reads = is_copy || parts[0] == "ld" || parts[0] == "ldu";
  if ((!reads && !contains_word("st atom red", parts[0])) || has("param local const")) return std::nullopt;
  auto address = after(instruction.operands, "[");
  if (is_copy && address) address = after(*address, "[");
  if (!address) return std::nullopt;
  return Access{.address = before(*address, "]"),
                .is_shared = has("shared") && !is_copy,
                .is_generic = !has("shared global"),
                .uses_l1 = reads && !has("cg cv volatile relaxed acquire"),
                .writes = !reads,
                .only_writes = parts[0] == "st",
                .bytes = bytes_of(parts)};
}

// Opens a scope in which %counted_at is the address, and %counted_on is 1 if the thread makes the access.
std::string address_prologue(const Access& access, std::string_view guard) {
  const std::string_view base = trim(before(access.address, "+"));
  const std::string_view offset = trim(after(access.address, "+").value_or("0"));
  std::string text = "{ .reg .b64 %counted_at; .reg .b32 %counted_low, %counted_on; .reg .pred %counted_p;\n";
  // A shared address may have 32 bits or 64, and cvt takes the low half of either.
  text += access.is_shared ? fmt::format("{} %counted_low, {}; cvt.u64.u32 %counted_at, %counted_low;",
                                         base.starts_with('%') ? "cvt.u32.u32" : "mov.u32", base)
                           : fmt::format("mov.u64 %counted_at, {};", base);
  text += fmt::format(" add.s64 %counted_at, %counted_at, {}; mov.u32 %counted_on, 1;\n", offset);
  if (!guard.empty()) {
    text += guard.starts_with('!') ? fmt::format("@{} mov.u32 %counted_on, 0;\n", guard.substr(1))
                                   : fmt::format("@!{} mov.u32 %counted_on, 0;\n", guard);
  }
  if (access.is_generic && base.starts_with('%'))
    text += "isspacep.global %counted_p, %counted_at; @!%counted_p mov.u32 %counted_on, 0;\n";
  return text;
}

std::string counting_call(const Access& access, std::string_view guard, std::size_t counter) {
  const std::string text = address_prologue(access, guard);
  const int bytes = std::clamp(access.bytes, 4, 16);
  if (!access.is_shared) {
    return text + fmt::format("call regpress_global, ({}, %counted_at, %counted_on, {:d}, {:d}); }}\n", counter,
                              access.uses_l1, access.writes);
  }
  constexpr int row_bytes = 128;
  return text + fmt::format(
                    "shr.u64 %counted_at, %counted_at, {};\n"
                    "call regpress_shared, ({}, %counted_at, %counted_on, {}); }}\n",
                    std::countr_zero(static_cast<unsigned>(bytes)), counter, row_bytes / bytes);
}

std::string page_mark(const Access& access, std::string_view guard) {
  return address_prologue(access, guard) +
         fmt::format(
             ".reg .b64 %counted_table; mov.u64 %counted_table, {}; setp.ne.u32 %counted_p, %counted_on, 0;\n"
             "bfe.u64 %counted_at, %counted_at, {}, {}; mad.lo.u64 %counted_at, %counted_at, 8, %counted_table;\n"
             "@%counted_p {}; }}\n",
             counters_variable, std::countr_zero(PageUse::page_bytes), std::countr_zero(PageUse::table_pages),
             access.only_writes ? fmt::format("red.global.add.u32 [%counted_at], {}", access.bytes)
                                : "st.global.u32 [%counted_at+4], 1");
}

std::string counting_routines(std::size_t sites, CacheSizes caches) {
  std::string text(embedded_file("ptx/counting.ptx"));
  const auto fill = [&](std::string_view name, auto value) {
    for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name))
      text.replace(at, name.size(), std::to_string(value));
  };
  fill("<copies>", counter_copies);
  fill("<counters_per_copy>", sites * site_counters.size());
  fill("<counters>", sites * site_counters.size() * counter_copies);
  fill("<l1_sectors>", caches.l1_bytes / counted_sector_bytes);
  fill("<l2_sectors>", caches.l2_bytes / counted_sector_bytes);
  return text;
}

// Puts code before each instruction, and the result of `declarations` at the top.
std::string instrumented(std::string_view ptx, std::string_view entry,
                         const std::function<std::string(const nvidia::PtxInstruction&)>& code_before,
                         const std::function<std::string()>& declarations) {
  const std::string code = without_comments(ptx);
  const std::size_t header = code.find('\n', code.find(".address_size"));
  std::string text;
  std::size_t copied = header;
  for (const nvidia::PtxInstruction& instruction : nvidia::ptx_instructions(code, entry)) {
    if (instruction.offset < header) break;
    text.append(code, copied, instruction.offset - copied);
    copied = instruction.offset;
    text += code_before(instruction);
  }
  if (copied == header) throw Error("the PTX has no code for {}", entry);
  return fmt::format("{}\n{}{}{}", std::string_view(code).substr(0, header), declarations(), text,
                     std::string_view(code).substr(copied));
}

}  // namespace

CountingPtx counting_ptx(std::string_view ptx, std::string_view entry, CacheSizes caches) {
  CountingPtx counting;
  const auto calls_for = [&](const nvidia::PtxInstruction& instruction) {
    const auto add_site = [&](bool is_access) {
      counting.sites.push_back({.line = instruction.line, .is_access = is_access});
      return (counting.sites.size() - 1) * site_counters.size();
    };
    std::string calls = instruction.starts_block ? fmt::format("call regpress_block, ({});\n", add_site(false)) : "";
    if (const auto access = access_of(instruction)) calls += counting_call(*access, instruction.guard, add_site(true));
    return calls;
  };
  counting.text = instrumented(ptx, entry, calls_for, [&] { return counting_routines(counting.sites.size(), caches); });
  return counting;
}

std::string page_marking_ptx(std::string_view ptx, std::string_view entry) {
  const auto mark_for = [](const nvidia::PtxInstruction& instruction) {
    const std::string_view opcode = instruction.opcode;
    if (is_among(before(opcode, "."), "tex tld4 suld sust wmma multimem") || contains(opcode, ".bulk"))
      throw Error("the addresses of {} cannot be followed", opcode);
    const auto access = access_of(instruction);
    return access && !access->is_shared ? page_mark(*access, instruction.guard) : "";
  };
  return instrumented(ptx, entry, mark_for, [] {
    return fmt::format(".visible .global .align 8 .u64 {}[{}];\n", counters_variable, PageUse::table_pages);
  });
}

}  // namespace regpress
