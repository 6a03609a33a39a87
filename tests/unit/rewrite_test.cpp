// What must stop each rewrite, and that a rewritten kernel computes the same on the host.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/edited_source.hpp"
#include "support/places.hpp"
#include "toolchain/scratch.hpp"

namespace regpress::testing {
namespace {

using ::testing::HasSubstr;

// The body starts on line 3.
std::string rewritten(std::string_view body, const std::string& change, std::string_view prelude = "",
                      Dialect dialect = Dialect::cuda) {
  const std::string text = fmt::format("{}\n__global__ void k(float* p, int* q, int n) {{\n{}\n}}\n", prelude, body);
  return edited({{source_of(file_of(text), "k(float*, int*, int)", dialect), change}});
}

struct Hazard {
  std::string_view code;
  std::string_view reason;
  std::string_view prelude;
};

// Each hazard takes the place of the "{}" in a body that can be rewritten without it.
void expect_refusals(std::string_view body, const std::string& change, const std::vector<Hazard>& hazards) {
  EXPECT_NO_THROW(rewritten(fmt::format(fmt::runtime(body), ";"), change));
  for (const Hazard& it : hazards) {
    EXPECT_THAT(failure_of([&] { rewritten(fmt::format(fmt::runtime(body), it.code), change, it.prelude); }),
                HasSubstr(std::string(it.reason)))
        << it.code;
  }
}

std::vector<Hazard> escapes_of_x() {
  constexpr std::string_view escapes = "may take the address of x";
  return {{"const int* r = &x;", escapes},
          {"const int& r = x;", escapes},
          {"auto&& r = (n ? x : n);", escapes},
          {"Ref r = x;", escapes, "typedef const int& Ref;"},
          {"f(x);", escapes, "void f(const int& a) {}"},
          {"f(x);", escapes, "void f(int a) {} void f(int& a, int b = 0) {}"},
          {"library(x);", escapes},
          {"Pair r = {x, 1};", escapes},
          {"auto f = [&] { return x + 1; };", escapes},
          {"decltype(x) y = 0;", escapes},
          {"KEEP(x + 0);", escapes, "#define KEEP(a) keep(&a)"},
          {"OUTER;", escapes, "#define OUTER keep(&x)"},
          {"q[0] = NAME(_);", escapes, "#define NAME(a) a##b"},
          {"v = v * x;", escapes, "V operator*(V a, const int& b) { return a; }"},
          {"{ int x = 1; q[1] = x; }", "declared again"},
          {"goto end; end:;", "has a goto"}};
}

TEST(Rewrites, ParkingRefusesEveryUseThatIsNoPlainReadOrWrite) {
  expect_refusals("const int x = threadIdx.x;\n{}\nq[x] = 1;", "park@3=x", escapes_of_x());
  expect_refusals(
      "{} int x = threadIdx.x;\nq[x] = 1;", "park@3=x",
      {{"static", "no plain variable"}, {"volatile", "no plain variable"}, {"__shared__", "no plain variable"}});
  EXPECT_NO_THROW(rewritten("int x = threadIdx.x;\nq[AT(1)] = f(x) + min(x, n);", "park@4=x",
                            "int f(int a) { return a; } \n#define AT(i) (2 * x + (i))"));
}

TEST(Rewrites, NothingMovesAProductAwayFromItsAddition) {
  constexpr std::string_view fuses = "may hold a product";
  expect_refusals("float x = p[0], y = p[1] * p[2], a[2];\na[0] = y; x += y * y; {}\np[0] = x + 1;", "park@3=x",
                  {{"x = p[1] * p[2];", fuses},
                   {"x *= 3;", fuses},
                   {"x = p[0] + p[1] * p[1];", fuses},
                   {"x = -(p[1] / 3);", fuses},
                   {"x = n ? y : 0;", fuses},
                   {"x = a[0];", fuses},
                   {"x = expf(p[1]);", fuses}});
  EXPECT_THAT(failure_of([] { rewritten("float x = p[0] * p[1];\n++n;\np[0] = x + n;", "sink@3=x"); }),
              HasSubstr(std::string(fuses)));
}

TEST(Rewrites, ParkedArraysHoldTheLargestBlockOfEveryInstance) {
  constexpr std::string_view body = "int x = threadIdx.x;\nq[x] = 1;";
  EXPECT_THAT(rewritten(body, "park@3=x"), HasSubstr("__shared__ int x_parked[1024];"));
  EXPECT_THAT(rewritten(body, "threads=64,park@3=x"), HasSubstr("x_parked[64]"));
  EXPECT_THAT(rewritten(body, "park@3=x", "", Dialect::hip), HasSubstr("address_space(3)"));
  const auto instance = [](std::string_view bounds, const std::string& change) {
    const auto file = file_of(fmt::format("template <int N>\n{} void k() {{\nint x = threadIdx.x;\n++x;\n}}", bounds));
    return edited({{source_of(file, "void k<32>()"), change}});
  };
  EXPECT_THAT(instance("__launch_bounds__(N)", "park@3=x"), HasSubstr("x_parked[N]"));
  EXPECT_THAT(instance("", "threads=32,park@3=x"), HasSubstr("x_parked[N == 32 ? 32 : 1024]"));
}

TEST(Rewrites, RecomputingDropsAConstOnlyWhereNothingCanTell) {
  expect_refusals("const int x = threadIdx.x;\n{}\nfor (;;) {{ q[x] = 1; }}", "recompute@5=x", escapes_of_x());
  const auto refusal = [](std::string_view body) { return failure_of([&] { rewritten(body, "recompute@4=x"); }); };
  EXPECT_THAT(refusal("const int x = 4;\nfloat a[2 * x];"), HasSubstr("may be a constant"));
  EXPECT_THAT(refusal("const int x = threadIdx.x, y = 4;\nq[x] = y;"), HasSubstr("shares its const"));
  EXPECT_THAT(refusal("int x;\nx = n;"), HasSubstr("has no value yet"));
  EXPECT_THAT(refusal("int& x = q[0];\n++x;"), HasSubstr("no private integer"));
  EXPECT_THAT(refusal("float x = p[0];\n++x;"), HasSubstr("no integer"));
  EXPECT_THAT(refusal("int x = n; if (n)\n++x;"), HasSubstr("does not start a loop or a statement"));
  EXPECT_THAT(refusal("int x = n; FOR_EACH(i, n)\nq[i] = x;"), ::testing::Not(""));
}

TEST(Rewrites, ALoadSinksPastNothingThatCouldChangeIt) {
  constexpr std::string_view orders = "may store to what x loads, or be a barrier";
  constexpr std::string_view body = "const float x = p[n];\nfloat s = 0; {}\np[0] = x + s;";
  expect_refusals(body, "sink@3=x",
                  {{"q[0] = 1;", orders},
                   {"*p += 1;", orders},
                   {"__syncthreads();", orders},
                   {"atomicAdd(q, 1);", orders},
                   {"asm volatile(\"\");", orders},
                   {"while (*(volatile int*)q == 0) {}", orders},
                   {"Guard guard;", orders},
                   {"WAIT;", orders, "#define WAIT __syncthreads()"},
                   {"s = sqrtf(s);", orders, "float sqrtf(float a) { return ++count; }"},
                   {"total = 1;", orders, "__device__ float total;"},
                   {"++n;", "n changes"},
                   {"p += 1;", "p changes"},
                   {"\n#undef N\n", "a directive"},
                   {"goto end; end:;", "has a goto"}});
  expect_refusals("int x = n + 1 {}\n++q[0];\nq[1] = x;", "sink@3=x",
                  {{"+ n++;", "side effects"}, {"+ next();", "side effects"}, {"+ total;", "side effects"}});
  EXPECT_THAT(failure_of([] { rewritten("int* r = &n; int x = n;\n*r = 1;\nq[0] = x;", "sink@3=x"); }),
              HasSubstr("may store"));
}

TEST(Rewrites, SelectsRefuseAnArrayThatEscapesAndWritesWithSideEffects) {
  constexpr std::string_view escapes = "may take the address of a";
  expect_refusals("float a[4];\n{}\na[n] = 1; p[0] = a[q[0]];", "select@3=a",
                  {{"f(a);", escapes},
                   {"float* r = &a[1];", escapes},
                   {"float& r = a[n];", escapes},
                   {"*(float4*)a = v;", escapes},
                   {"p[0] = AT(1);", escapes, "#define AT(i) a[i]"},
                   {"a[n++] += 1;", "side effects"},
                   {"a[n] = next();", "side effects"},
                   {"p[0] = a[n]++;", "side effects"}});
}

// Each thread of a block is a host thread, so two threads that shared a parked element would meet at the barrier.
constexpr std::string_view host_block = R"(
#include <barrier>
#include <cstdio>
#include <thread>
#include <vector>
#define __global__
#define __shared__ static
#define __CUDA_ARCH__
struct Index { unsigned x, y, z; };
thread_local Index threadIdx;
const Index blockDim = {2, 3, 2};
std::barrier<> block_barrier(12);
void __syncthreads() { block_barrier.arrive_and_wait(); }
void run(void (*kernel)(float*, int*, int)) {
  float p[64];
  int q[64];
  for (int i = 0; i < 64; ++i) p[i] = 1.0f / (i + 3), q[i] = i * 7 % 11;
  {
    std::vector<std::jthread> threads;
    for (unsigned i = 0; i < 12; ++i) threads.emplace_back([&, i] { threadIdx = {i % 2, i / 2 % 3, i / 6}; kernel(p, q, 5); });
  }
  for (int i = 0; i < 64; ++i) std::printf("%a %d ", p[i], q[i]);
  std::puts("");
}
)";

constexpr std::string_view host_kernel = R"(const int t = threadIdx.x + 2 * threadIdx.y + 6 * threadIdx.z;
int first = q[t], second = first + t, *out = q + 32 + t;
float a[4];
float sum = p[t];
for (int i = 0; i < 4; ++i) a[i] = p[t + i];
const float late = p[t + 5];
for (int i = 0; i < n; ++i) {
  a[(first + i) % 4] -= sum - p[i];
  a[q[i] % 4] = a[(t + int(a[i % 4] > 0)) % 4] + 1;
  ++a[i % 4];
  a[t % 4]--;
  sum += a[second++ % 4] * p[t + i];
}
sum += late;
__syncthreads();
p[32 + t] = sum + a[0] + a[t % 4];
*out = first + second;)";

TEST(Rewrites, KeepTheResultsOnTheHost) {
  const std::vector<std::string> changes = {"none",
                                            "recompute@9=t,recompute@18=t,recompute@9=second",
                                            "park@3=t,park@4=second,park@4=out,park@5=a,park@6=sum",
                                            "sink@8=late",
                                            "select@5=a",
                                            "select@5=a,park@4=first,recompute@9=second"};
  std::string program(host_block);
  std::string calls;
  std::set<std::string> texts;
  for (const std::string& change : changes) {
    const std::string text = rewritten(host_kernel, change);
    ASSERT_TRUE(texts.insert(text).second) << change;
    program += fmt::format("namespace v{} {{\n{}}}\n", texts.size(), text);
    calls += fmt::format("run(v{}::k);", texts.size());
  }
  const Scratch scratch;
  const std::string source = scratch.write("host.cpp", fmt::format("{}int main() {{ {} }}\n", program, calls));
  const std::string output = shell_output(
      "g++ -std=c++20 -w -ffp-contract=off -pthread host.cpp && ./a.out > out && wc -l < out && sort -u out | wc -l",
      std::filesystem::path(source).parent_path());
  EXPECT_EQ(output, fmt::format("{}\n1\n", changes.size()));
}

}  // namespace
}  // namespace regpress::testing
