#include "source/triton_ir.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/tile_layout.hpp"

namespace regpress {
namespace {

constexpr std::string_view kernel_ir = R"ir(
#blocked = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#loc = loc("k.py":1:0)
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @k(%p: !tt.ptr<f32> loc("p"(#loc))) attributes {noinline = false} {
    %at = tt.make_range {end = 4096 : i32, start = 0 : i32} : tensor<4096xi32, #blocked> loc(#at)
    %0 = tt.addptr %base, %at : tensor<4096x!tt.ptr<f16>, #blocked>, tensor<4096xi32, #blocked> loc(#weights)
    %weights = tt.load %0 : tensor<4096x!tt.ptr<f16>, #blocked> loc(#weights)
    %count:2 = scf.for %i = %c0 to %n step %c1 iter_args(%count_1 = %c0, %sum_2 = %zero) -> (i32, tensor<4096xf32, #blocked>)  : i32 {
      %x = arith.extf %weights : tensor<4096xf16, #blocked> to tensor<4096xf32, #blocked> loc(#x)
      %sum_3 = arith.addf %sum_2, %x : tensor<4096xf32, #blocked> loc(#sum)
      scf.yield %count_1, %sum_3 : i32, tensor<4096xf32, #blocked> loc(#loop)
    } loc(#loop)
    %all = "tt.reduce"(%count#1) <{axis = 0 : i32}> ({
    ^bb0(%a: f32 loc(unknown), %b: f32 loc(unknown)):
      %1 = arith.addf %a, %b : f32 loc(#library)
      tt.reduce.return %1 : f32 loc(#library)
    }) : (tensor<4096xf32, #blocked>) -> f32 loc(#library)
    tt.return loc(#loc)
  } loc(#loc)
} loc(#loc)
#at = loc("at"("k.py":2:4))
#weights = loc("weights"("k.py":3:4))
#loop = loc("count"("k.py":4:4))
#x = loc("x"("k.py":5:8))
#sum = loc("sum"("k.py":6:8))
#all = loc("all"("k.py":7:4))
#library = loc(callsite("/lib/triton/language/standard.py":290:36 at #all))
)ir";

constexpr std::string_view specialised_ir = R"ir(
#four = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#eight = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [8], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @k(%p: !tt.ptr<f32>) attributes {noinline = false} {
    %kept = tt.load %0 : tensor<1024x!tt.ptr<f32>, #four> loc("kept"("k.py":2:4))
    ttg.warp_specialize(%p) attributes {requestedRegisters = array<i32: 24, 96>}
    default {
      tt.store %0, %kept : tensor<1024x!tt.ptr<f32>, #four> loc("k.py":3:4)
      ttg.warp_yield loc("k.py":1:0)
    }
    partition0(%arg1: !tt.ptr<f32> loc(unknown)) num_warps(1) {
      tt.print " row: " {hex = false, isSigned = array<i32: 1>} : %row : i32 loc("k.py":4:4)
      ttg.warp_return loc("k.py":1:0)
    }
    partition1(%arg1: !tt.ptr<f32> loc(unknown)) num_warps(8) {
      %wide = tt.load %1 : tensor<8192x!tt.ptr<f32>, #eight> loc("wide"("k.py":5:4))
      tt.store %1, %wide : tensor<8192x!tt.ptr<f32>, #eight> loc("k.py":6:4)
      ttg.warp_return loc("k.py":1:0)
    } : (!tt.ptr<f32>) -> () loc("k.py":1:0)
    tt.store %0, %kept : tensor<1024x!tt.ptr<f32>, #four> loc("k.py":7:4)
    tt.return loc("k.py":1:0)
  } loc("k.py":1:0)
}
)ir";

TEST(TritonIr, EachPartitionHasItsOwnWarpsAndTiles) {
  using ::testing::ElementsAre;
  using ::testing::Field;
  const TritonIr ir = read_triton_ir(specialised_ir);
  EXPECT_TRUE(ir.has_specialised_warps);
  EXPECT_TRUE(ir.calls_driver);
  EXPECT_THAT(ir.partitions,
              ElementsAre(Field(&Partition::warps, 4), Field(&Partition::warps, 1), Field(&Partition::warps, 8)));
  const Partition& wide = ir.partitions.at(2);
  EXPECT_EQ(wide.worker, 1);
  EXPECT_EQ(wide.requested_registers, 96);
  EXPECT_THAT(wide.lines, ElementsAre(Field(&SourceLocation::line, 5), Field(&SourceLocation::line, 6)));
  EXPECT_THAT(ir.partitions.at(0).tiles, ElementsAre(Field(&Tile::name, "kept")));
  // The tile that the default partition holds meanwhile is in other threads.
  EXPECT_THAT(ir.peak.tiles, ElementsAre(Field(&Tile::name, "wide")));
  EXPECT_EQ(ir.peak.registers(), 32);
  EXPECT_EQ(ir.peak.warps, 8);
}

int registers_of(std::string_view shape, std::string_view layout) {
  const MlirAliases aliases = {
      {"#hopper", "#ttg.nvidia_mma<{versionMajor = 3, warpsPerCTA = [4, 1], instrShape = [16, 128, 16]}>"},
      {"#ampere", "#ttg.nvidia_mma<{versionMajor = 2, warpsPerCTA = [2, 2], instrShape = [16, 8]}>"},
      {"#mfma", "#ttg.amd_mfma<{version = 3, warpsPerCTA = [1, 4], instrShape = [32, 32, 8], isTransposed = true}>"},
      {"#blocked", "#ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1]}>"}};
  return tile_of(fmt::format("tensor<{}, {}>", shape, layout), aliases).value_or(Tile{.registers = -1}).registers;
}

TEST(TileLayout, ATileIsSharedOutOrRepeated) {
  EXPECT_EQ(registers_of("128x64xf32", "#blocked"), 64);
  EXPECT_EQ(registers_of("128x64xbf16", "#blocked"), 32);
  EXPECT_EQ(registers_of("128x64xf8E4M3FN", "#blocked"), 16);
  EXPECT_EQ(registers_of("4x64xf32", "#blocked"), 8);
  EXPECT_EQ(registers_of("128x64x!tt.ptr<f16>", "#blocked"), 16);
  EXPECT_EQ(registers_of("128xf32", "#ttg.slice<{dim = 1, parent = #blocked}>"), 8);
  EXPECT_EQ(registers_of("64x64xf32", "#ttg.linear<{register = [[0, 1], [0, 0], [8, 0]], lane = [[0, 2]]}>"), 4);
  EXPECT_EQ(registers_of("64x64xf32", "#ttg.unheard_of<{}>"), -1);
}

// The PTX ISA gives each thread 4 sums of an m16n8 product, 4 registers of its m16k16 operand and 2 of its k16n8 one.
TEST(TileLayout, MatrixFragmentsAreThoseOfTheInstructions) {
  EXPECT_EQ(registers_of("32x16xf32", "#ampere"), 4);
  EXPECT_EQ(registers_of("32x16xf16", "#ttg.dot_op<{opIdx = 0, parent = #ampere, kWidth = 2}>"), 4);
  EXPECT_EQ(registers_of("16x16xf16", "#ttg.dot_op<{opIdx = 1, parent = #ampere, kWidth = 2}>"), 2);
  EXPECT_EQ(registers_of("64x128xf32", "#hopper"), 64);
  EXPECT_EQ(registers_of("64xf32", "#ttg.slice<{dim = 1, parent = #hopper}>"), 2);
  EXPECT_EQ(registers_of("32x128xf32", "#mfma"), 16);
  EXPECT_EQ(registers_of("32x8xf16", "#ttg.dot_op<{opIdx = 0, parent = #mfma, kWidth = 4}>"), 2);
}

TEST(TritonIr, ALoopKeepsWhatItCarriesAndWhatItReads) {
  const TritonIr ir = read_triton_ir(kernel_ir);
  std::vector<std::string> tiles;
  for (const Tile& it : ir.peak.tiles)
    tiles.push_back(fmt::format("{} {} {} {} {}", it.name, it.type, it.registers, it.defined.line, it.is_carried));
  EXPECT_THAT(tiles,
              ::testing::ElementsAre("sum float32 32 6 true", "x float32 32 5 false", "weights float16 16 3 false"));
  EXPECT_EQ(ir.peak.location.line, 5);
  EXPECT_EQ(ir.carried_registers, 32);
  EXPECT_EQ(ir.kernel, "k");
  EXPECT_TRUE(ir.has_loop && ir.has_float_reduction);
  EXPECT_EQ(ir.variable_of_line.at({"k.py", 7}), "all");
  EXPECT_FALSE(ir.variable_of_line.contains({"k.py", 4}));
}

TEST(TritonIr, TheLargestTileIsOfFloatsOrOfAProduct) {
  constexpr std::string_view loads = R"ir(
    %at = arith.addi %rows, %columns : tensor<512x512xi32>
    %0 = tt.load %p : tensor<512x512x!tt.ptr<i8>>
    %1 = arith.extf %x : tensor<128x64xbf16> to tensor<128x64xf32>
)ir";
  constexpr std::string_view product =
      "%2 = tt.dot %a, %b, %c : tensor<128x32xi8> * tensor<32x256xi8> -> tensor<128x256xi32>";
  EXPECT_EQ(largest_tile_bytes(loads), 128 * 64 * 4);
  EXPECT_EQ(largest_tile_bytes(fmt::format("{}{}", loads, product)), 128 * 256 * 4);
}

TEST(TritonIr, DamagedTextIsReadOrRefused) {
  int refused = 0;
  for (const std::string_view text : {kernel_ir, specialised_ir}) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      for (const std::size_t length : {std::size_t{1}, std::size_t{9}, text.size()})
        refused += static_cast<int>(!failure_of([&] { read_triton_ir(std::string(text).erase(at, length)); }).empty());
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_NO_THROW(read_triton_ir(std::string(kernel_ir) + "#x = loc(callsite(#x at #x))\n"));
}

}  // namespace
}  // namespace regpress
