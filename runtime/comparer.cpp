#include "runtime/comparer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/bytes.hpp"

namespace regpress::runtime {
namespace {

// Non-negative floats sort as their bit patterns do, with NaN on top, so the kernel takes integer maxima. A difference
// is set against the values in its own 256 bytes, since the rest of a memory pool may hold anything.
constexpr const char* compare_ptx = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .entry compare(.param .u64 left, .param .u64 right, .param .u64 pairs, .param .u64 totals) {
  .reg .pred %done, %differs, %is_near;
  .reg .b32 %thread, %block, %blocks, %a<2>, %b<2>, %t, %u, %lanes, %gap32, %size32, %near32;
  .reg .b64 %left, %right, %pairs, %totals, %at, %step, %p, %x, %y, %d, %words, %gap64, %size64;
  ld.param.u64 %left, [left];  ld.param.u64 %right, [right];
  ld.param.u64 %pairs, [pairs];  ld.param.u64 %totals, [totals];
  mov.u32 %thread, %tid.x;  mov.u32 %block, %ctaid.x;  mov.u32 %blocks, %nctaid.x;
  mad.lo.u32 %thread, %block, 256, %thread;  cvt.u64.u32 %at, %thread;  mul.wide.u32 %step, %blocks, 256;
  mov.b64 %words, 0;  mov.b64 %gap64, 0;  mov.b64 %size64, 0;  mov.b32 %gap32, 0;  mov.b32 %size32, 0;
  mov.b32 %near32, 0;
next:
  setp.ge.u64 %done, %at, %pairs;
  @%done bra finish;
  mad.lo.u64 %p, %at, 8, %left;  ld.global.b32 %a0, [%p];  ld.global.b32 %a1, [%p+4];
  mad.lo.u64 %p, %at, 8, %right;  ld.global.b32 %b0, [%p];  ld.global.b32 %b1, [%p+4];
  mov.b64 %x, {%a0, %a1};  mov.b64 %y, {%b0, %b1};
  setp.ne.b64 %differs, %x, %y;  activemask.b32 %lanes;  vote.sync.any.pred %is_near, %differs, %lanes;
  and.b32 %t, %a0, 0x7fffffff;  and.b32 %u, %a1, 0x7fffffff;  max.u32 %t, %t, %u;
  max.u32 %size32, %size32, %t;  @%is_near max.u32 %near32, %near32, %t;
  and.b64 %d, %x, 0x7fffffffffffffff;  @%is_near max.u64 %size64, %size64, %d;
  setp.ne.b32 %differs, %a0, %b0;  sub.f32 %t, %a0, %b0;  and.b32 %t, %t, 0x7fffffff;
  @%differs max.u32 %gap32, %gap32, %t;  @%differs add.u64 %words, %words, 1;
  setp.ne.b32 %differs, %a1, %b1;  sub.f32 %t, %a1, %b1;  and.b32 %t, %t, 0x7fffffff;
  @%differs max.u32 %gap32, %gap32, %t;  @%differs add.u64 %words, %words, 1;
  setp.ne.b64 %differs, %x, %y;  sub.f64 %d, %x, %y;  and.b64 %d, %d, 0x7fffffffffffffff;
  @%differs max.u64 %gap64, %gap64, %d;
  add.u64 %at, %at, %step;
  bra next;
finish:
  red.global.add.u64 [%totals], %words;
  red.global.max.u64 [%totals+8], %gap64;  red.global.max.u64 [%totals+16], %size64;
  red.global.max.u32 [%totals+24], %gap32;  red.global.max.u32 [%totals+28], %near32;
  red.global.max.u32 [%totals+32], %size32;
}
)";

// The kernel's result, at the offsets that its `red` instructions use.
struct Totals {
  std::uint64_t words = 0;
  double difference64 = 0;
  double magnitude64 = 0;
  float difference32 = 0;
  float magnitude32 = 0;
  float largest_float = 0;  // of the whole buffer
};

// The low halves of doubles are random bits, so read as floats the largest is huge or a NaN. Without that sign, the
// buffer is not read as doubles, where an error in every second float would vanish. Sentinel values are no such sign.
bool may_hold_doubles(float largest) {
  constexpr auto sentinels =
      std::to_array<std::uint32_t>({0x7f7fffff, 0x7f800000, 0x7fc00000, 0x7fffffff});  // FLT_MAX, infinity, NaNs
  const auto bits = std::bit_cast<std::uint32_t>(largest);
  return bits > std::bit_cast<std::uint32_t>(1e31F) && std::ranges::find(sentinels, bits) == sentinels.end();
}

double relative_difference(double difference, double magnitude) {
  return std::isfinite(magnitude) && std::isfinite(difference / magnitude) ? difference / magnitude : HUGE_VAL;
}

}  // namespace

Comparer::Comparer() {
  Handle module = nullptr;
  driver("cuModuleLoadData", &module, compare_ptx);
  kernel_ = function_of(module, "compare");
  totals_ = allocate(sizeof(Totals));
}

Difference Comparer::compare(DeviceAddress expected, DeviceAddress actual, std::uint64_t bytes) const {
  constexpr unsigned threads = 256;
  constexpr std::uint64_t max_blocks = 1024;
  // The kernel reads aligned pairs of words. The host compares the rest.
  std::uint64_t pairs = actual % 4 == 0 ? bytes / 8 : 0;
  Totals totals;
  if (pairs > 0) {
    DeviceAddress results = totals_;
    std::array<void*, 4> arguments = {&expected, &actual, &pairs, &results};
    driver("cuMemsetD8_v2", totals_, std::uint8_t{0}, sizeof totals);
    driver("cuLaunchKernel", kernel_, static_cast<unsigned>(std::min(max_blocks, (pairs / threads) + 1)), 1U, 1U,
           threads, 1U, 1U, 0U, nullptr, arguments.data(), nullptr);
    driver("cuMemcpyDtoH_v2", &totals, totals_, sizeof totals);
  }
  Difference difference;
  if (totals.words > 0)
    difference = {totals.words, relative_difference(totals.difference32, totals.magnitude32),
                  may_hold_doubles(totals.largest_float) ? relative_difference(totals.difference64, totals.magnitude64)
                                                         : HUGE_VAL};
  if (bytes == 8 * pairs) return difference;

  std::vector<float> left(divide_up<std::uint64_t>(bytes - (8 * pairs), 4));
  std::vector<float> right(left.size());
  driver("cuMemcpyDtoH_v2", left.data(), expected + (8 * pairs), bytes - (8 * pairs));
  driver("cuMemcpyDtoH_v2", right.data(), actual + (8 * pairs), bytes - (8 * pairs));
  for (std::size_t at = 0; at < left.size(); ++at) {
    if (std::bit_cast<std::uint32_t>(left[at]) == std::bit_cast<std::uint32_t>(right[at])) continue;
    ++difference.words;
    const float magnitude = std::max(totals.magnitude32, std::abs(left[at]));
    difference.as_floats =
        std::max(difference.as_floats, relative_difference(std::abs(left[at] - right[at]), magnitude));
    difference.as_doubles = HUGE_VAL;
  }
  return difference;
}

}  // namespace regpress::runtime
