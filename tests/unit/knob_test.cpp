// Each knob as --try takes it, and what it becomes for the compiler.
#include "commands/tune/knob.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace regpress {
namespace {

TEST(Knobs, FlagKnobsBecomeTheirOptions) {
  const std::vector<std::pair<std::string, std::string>> flags = {
      {"bypass-l1", "-Xptxas -dlcm=cg"},
      {"file-registers=64", "-maxrregcount=64"},
      {"promote-arrays",
       "-mllvm -amdgpu-promote-alloca-to-vector-max-regs=128 -mllvm -amdgpu-promote-alloca-to-vector-vgpr-ratio=1"},
      {"ptxas-level=1", "-Xptxas -O1"},
      {"scheduler=max-ilp", "-mllvm -amdgpu-sched-strategy=max-ilp"},
      {"usage-level=10", "-Xptxas --register-usage-level=10"},
  };
  for (const auto& [text, options] : flags) {
    const Change change = parse_change(text, "k.cu");
    EXPECT_EQ(text_of(change), text);
    EXPECT_EQ(shell_line(compiler_input(change).flags), options);
  }
}

TEST(Knobs, AChangeIsPrintedInOneOrder) {
  const Change change = parse_change("-DN=2,noinline@3,unroll@9=4,restrict,shared-spills,exact=8x4,blocks=2", "k.cu");
  EXPECT_EQ(text_of(change), "blocks=2,exact=8x4x1,shared-spills,restrict,unroll@9=4,noinline@3,-DN=2");
  Words directives;
  for (const auto& it : compiler_input(change).directives) directives.push_back(text_of(it));
  EXPECT_THAT(directives,
              ::testing::ElementsAre(".reqntid 8, 4, 1", ".minnctapersm 2", ".pragma \"enable_smem_spilling\";"));
}

TEST(Knobs, SourceKnobsAreWrittenAsTheyAreRead) {
  constexpr std::string_view text =
      "unroll@9=full,grid-constant=a,grid-constant=b,pad@s=2,swizzle=t,recompute@7=i,park@3=x,sink@4=y,select@5=z";
  EXPECT_EQ(text_of(parse_change(text, "k.cu")), text);
  for (const char* const launch : {"reshape@8x8x4=16x4x2", "merge@32=4,coarsen@32=2", "split@4x64=8,value@p.gain=0.5f"})
    EXPECT_EQ(text_of(parse_change(launch, "k.cu")), launch);
  EXPECT_TRUE(needs_source(parse_change("grid-constant=a", "k.cu")));
  EXPECT_THROW(parse_change("grid-constant=", "k.cu"), Error);
}

TEST(Knobs, RefuseWhatNoKnobTakes) {
  for (const char* const text :
       {"colour=3", "usage-level=11", "bypass-l1=1", "blocks=2", "unroll@x=2", "park@3", "park=x", "split@64=3",
        "split@64=2,coarsen@64=2", "merge@512=4", "coarsen@8x8x4=2", "value@n=wide"})
    EXPECT_THROW(parse_change(text, "k.cu"), Error) << text;
}

}  // namespace
}  // namespace regpress
