#include "runtime/microbenchmarks.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace regpress::runtime {
namespace {

// {0} is the number of the dependency chain. Each %a starts as the address of a shared word that holds its own address,
// and each %d as an address in the data, where every element points to another.
struct Operation {
  std::string_view name;
  std::string_view instruction;
};

constexpr auto operations = std::to_array<Operation>({
    {"fp32", "fma.rn.f32 %a{0}, %a{0}, %k, %k;"},
    {"integer", "shf.l.wrap.b32 %a{0}, %a{0}, %a{0}, %k;"},
    {"fp64", "fma.rn.f64 %d{0}, %d{0}, %data, %data;"},
    {"fp16", "fma.rn.f16x2 %a{0}, %a{0}, %k, %k;"},
    {"special", "ex2.approx.ftz.f32 %a{0}, %a{0};"},
    {"convert", "cvt.rzi.s32.f32 %a{0}, %a{0};"},
    {"shared", "ld.volatile.shared.u32 %a{0}, [%a{0}];"},
    {"l1", "ld.global.ca.u64 %d{0}, [%d{0}];"},
    {"l2", "ld.global.cg.u64 %d{0}, [%d{0}];"},
    {"barrier", "bar.sync 0; add.f32 %a{0}, %a{0}, %k;"},
    {"atomic", "red.global.add.f32 [%data], %a{0};"},
});

constexpr std::string_view prologue = R"(
.visible .entry {}_{}(.param .u64 data, .param .u32 mask, .param .u32 iterations, .param .u64 clocks) {{
  .reg .pred %p;
  .reg .b32 %a<8>, %k, %iterations, %thread, %threads, %t, %u;
  .reg .b64 %d<8>, %data, %clocks, %cycles<2>, %time<2>;
  .shared .align 4 .b32 words[1024];
  ld.param.u64 %data, [data];  ld.param.u32 %k, [mask];  ld.param.u32 %iterations, [iterations];  ld.param.u64 %clocks, [clocks];
  mov.u32 %t, %tid.x;  mov.u32 %u, words;  mad.lo.u32 %u, %t, 4, %u;
  st.volatile.shared.u32 [%u], %u;
  mov.u32 %thread, %ctaid.x;  mov.u32 %threads, %ntid.x;  mad.lo.u32 %thread, %thread, %threads, %t;
  mov.u32 %t, %nctaid.x;  mul.lo.u32 %threads, %threads, %t;
)";

constexpr std::string_view chain_start = R"(  ld.volatile.shared.u32 %a{0}, [%u];
  mad.lo.u32 %t, %threads, {0}, %thread;  and.b32 %t, %t, %k;  mad.wide.u32 %d{0}, %t, 8, %data;
)";

constexpr std::string_view loop_start = R"(  mov.u64 %time0, %globaltimer;  mov.u64 %cycles0, %clock64;
again:
  .pragma "nounroll";
)";

constexpr std::string_view loop_end = R"(  sub.u32 %iterations, %iterations, 1;  setp.ne.u32 %p, %iterations, 0;
  @%p bra again;
)";

// A store that the compiler cannot rule out keeps each chain alive.
constexpr std::string_view chain_end =
    R"(  cvt.u32.u64 %t, %d{0};  setp.eq.u32 %p, %t, %a{0};  setp.eq.and.u32 %p, %k, 1, %p;
  @%p st.global.u32 [%clocks+16], %t;
)";

constexpr std::string_view epilogue = R"(  mov.u64 %cycles1, %clock64;  mov.u64 %time1, %globaltimer;
  sub.u64 %cycles1, %cycles1, %cycles0;  sub.u64 %time1, %time1, %time0;
  setp.eq.u32 %p, %thread, 0;
  @%p st.global.v2.u64 [%clocks], {%cycles1, %time1};
  ret;
}
)";

constexpr std::string_view fixed_kernels = R"(.version 6.0
.target sm_53
.address_size 64
.visible .entry nothing(.param .u64 data, .param .u32 mask, .param .u32 iterations, .param .u64 clocks) { ret; }

// Each thread copies 16 bytes to `mask` elements further on.
.visible .entry copy(.param .u64 data, .param .u32 mask, .param .u32 iterations, .param .u64 clocks) {
  .reg .b32 %t, %block, %size, %v<4>;
  .reg .b64 %from, %to;
  mov.u32 %t, %tid.x;  mov.u32 %block, %ctaid.x;  mov.u32 %size, %ntid.x;  mad.lo.u32 %t, %block, %size, %t;
  ld.param.u64 %from, [data];  mad.wide.u32 %from, %t, 16, %from;
  ld.param.u32 %t, [mask];  mad.wide.u32 %to, %t, 16, %from;
  ld.global.v4.u32 {%v0, %v1, %v2, %v3}, [%from];
  st.global.v4.u32 [%to], {%v0, %v1, %v2, %v3};
  ret;
}

// Makes each element point `stride` elements further on, within `mask`.
.visible .entry link(.param .u64 data, .param .u32 mask, .param .u32 stride, .param .u64 clocks) {
  .reg .b32 %t, %block, %size, %next;
  .reg .b64 %data, %own, %other;
  mov.u32 %t, %tid.x;  mov.u32 %block, %ctaid.x;  mov.u32 %size, %ntid.x;  mad.lo.u32 %t, %block, %size, %t;
  ld.param.u32 %next, [stride];  add.u32 %next, %next, %t;  ld.param.u32 %size, [mask];  and.b32 %next, %next, %size;
  ld.param.u64 %data, [data];  mad.wide.u32 %own, %t, 8, %data;  mad.wide.u32 %other, %next, 8, %data;
  st.global.u64 [%own], %other;
  ret;
}
)";

constexpr std::string_view bulk_copy_header = ".version 8.0\n.target sm_90\n.address_size 64\n";

constexpr std::string_view bulk_copy_start = R"(  .shared .align 16 .b8 tile[16];
  .shared .align 8 .b64 arrived;
  mbarrier.init.shared::cta.b64 [arrived], 1;
  fence.proxy.async;
)";

constexpr std::string_view bulk_copy_round = R"(  mbarrier.arrive.expect_tx.shared::cta.b64 %d0, [arrived], 16;
  cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%data], 16, [arrived];
waiting:
  mbarrier.try_wait.shared::cta.b64 %p, [arrived], %d0;
  @!%p bra waiting;
)";

std::string repeated(std::string_view line, int count, int chains) {
  std::string lines;
  for (int at = 0; at < count; ++at) lines += fmt::format(fmt::runtime(line), at % chains) + "\n";
  return lines;
}

std::string kernel_text(std::string_view name, int chains, std::string_view body, std::string_view start = "") {
  return fmt::format("{}{}{}{}{}{}{}{}", fmt::format(prologue, name, chains), repeated(chain_start, chains, chains),
                     start, loop_start, body, loop_end, repeated(chain_end, chains, chains), epilogue);
}

}  // namespace

std::string microbenchmark_ptx() {
  std::string ptx(fixed_kernels);
  for (const Operation& operation : operations) {
    for (const int chains : {1, 8})
      ptx += kernel_text(operation.name, chains, repeated(operation.instruction, unroll_factor, chains));
  }
  return ptx + kernel_text("long_loop", 8, repeated(operations.front().instruction, long_loop_instructions, 8));
}

std::string bulk_copy_ptx() {
  return std::string(bulk_copy_header) + kernel_text("bulk_copy", 1, bulk_copy_round, bulk_copy_start);
}

}  // namespace regpress::runtime
