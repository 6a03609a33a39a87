// The parts of verify and of tune --build that need no GPU.
#include <gmock/gmock.h>

#include <cmath>
#include <span>

#include "capture/layout.hpp"
#include "commands/tune/trial_build.hpp"
#include "commands/verify/buffer_names.hpp"
#include "model/kernel_name.hpp"

namespace regpress {
namespace {

using capture::ElementType;
using ::testing::ElementsAre;

template <typename T>
Bytes bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

TEST(Mismatch, TellsWrongStrayAndMissingWritesApart) {
  capture::Mismatch it;
  it.add(ElementType::f32, 400, bytes_of<float>({0, 0, 5, NAN}), bytes_of<float>({1, 2, 5, 4}),
         bytes_of<float>({1, 2.5, 7, NAN}));
  EXPECT_EQ(std::tuple(it.elements, it.stray_writes, it.missing_writes, it.first_byte), std::tuple(3, 1, 1, 404));
  EXPECT_EQ(std::tuple(it.expected, it.actual, it.largest_difference), std::tuple(2, 2.5, 2));
}

TEST(Mismatch, ReadsNarrowTypes) {
  const auto first_of = [](ElementType type, std::uint16_t bits) {
    capture::Mismatch it;
    it.add(type, 0, bytes_of<std::uint16_t>({0}), bytes_of<std::uint16_t>({0}), bytes_of<std::uint16_t>({bits}));
    return it.actual;
  };
  EXPECT_EQ(first_of(ElementType::f16, 0xc100), -2.5);
  EXPECT_EQ(first_of(ElementType::bf16, 0x3fc0), 1.5);
  EXPECT_EQ(first_of(ElementType::i16, 0xfffe), -2);
  EXPECT_EQ(element_type_of("unsigned long long*"), ElementType::u64);
  EXPECT_EQ(element_type_of("const uint8_t* __restrict__"), ElementType::u8);
  EXPECT_EQ(element_type_of("Particle*"), std::nullopt);
}

TEST(Layout, GapsFillTheRestOfEachPage) {
  constexpr std::uint64_t page = capture::page_bytes;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> gaps;
  const capture::Shape shape{
      .regions = {{"", page + 512, 100}, {"variable", 64, 4}, {"", page + 1024, page}, {"", 9 * page, page}}};
  for (const capture::Region& it : capture::buffers_of(shape)) gaps.emplace_back(it.address, it.bytes);
  EXPECT_THAT(std::span(gaps).subspan(shape.regions.size()),
              ElementsAre(std::pair(page, 512), std::pair(page + 612, 412), std::pair((2 * page) + 1024, page - 1024)));
}

TEST(Names, ALambdaIsFoundInsideItsWrappers) {
  const std::string name = "void k<Bounded<1, 2, f(int, float)::'lambda0'(int)>, (Mode)1>(A<int, int>, float*)";
  EXPECT_EQ(closure_in(name), "f(int, float)::'lambda0'(int)");
  EXPECT_THAT(template_arguments(name), ElementsAre("Bounded<1, 2, f(int, float)::'lambda0'(int)>", "(Mode)1"));
  EXPECT_THAT(parameter_types(name), ElementsAre("A<int, int>", "float*"));
}

bool is_same(std::string_view first, std::string_view second, std::string_view after) {
  ProgramCheck check;
  compare_output(first, second, after, check);
  return check.has_same_output();
}

TEST(ProgramOutput, OnlyWhatPlainRunsAgreeOnCounts) {
  EXPECT_TRUE(is_same("seed 1\nsum 5\n", "seed 2\nsum 5\n", "seed 3\nsum 5\n"));
  EXPECT_FALSE(is_same("seed 1\nsum 5\n", "seed 2\nsum 5\n", "seed 3\nsum 6\n"));
  EXPECT_TRUE(is_same("took 0.02 (s), 1e+03 GB/s\n", "took 0.02 (s), 1e+03 GB/s\n", "took  0.1 (s), 2e+03 GB/s\n"));
  EXPECT_FALSE(is_same("time step 5: 1.25 in 2 ms\n", "time step 5: 1.25 in 3 ms\n", "time step 5: 1.26 in 2 ms\n"));
  EXPECT_TRUE(is_same("SORT TOOK: 0.000002\n", "SORT TOOK: 0.000002\n", "SORT TOOK: 0.000001\n"));
  EXPECT_FALSE(is_same("it took 12\n", "it took 12\n", "it took 13\n"));
  EXPECT_FALSE(is_same("it took 1.5 rounds\n", "it took 1.5 rounds\n", "it took 1.6 rounds\n"));
  EXPECT_FALSE(is_same("PASS\n", "PASS\n", ""));
  EXPECT_FALSE(is_same("PASS\n", "PASS\n", "PASS\nerror\n"));
  EXPECT_TRUE(is_same("a\nretry\nPASS\n", "a\nPASS\n", "a\nretry\nretry\nPASS\n"));
}

}  // namespace
}  // namespace regpress
