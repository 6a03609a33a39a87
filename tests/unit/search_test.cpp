// The search and its statistics, against a GPU that is made up.
#include "commands/tune/timed_search.hpp"

#include <gmock/gmock.h>

#include <random>

#include "commands/capture/measurer.hpp"

namespace regpress {
namespace {

// Looks up a variant's time by its fingerprint. A variant without a time gives wrong output.
class FakeGpu final : public Measurer {
 public:
  explicit FakeGpu(std::map<std::string, double> times) : times_(std::move(times)) {}

  Verdict verify(const ReplayCode& it) override {
    return {times_.contains(it.fingerprint) ? Verification::identical : Verification::wrong, "it differs"};
  }

  // It slows as it warms up, and now and then something else delays a run.
  std::optional<double> time(const ReplayCode& it, std::int64_t /*extra_shared_bytes*/) override {
    ++runs;
    return times_.at(it.fingerprint) * (1 + (0.0005 * runs)) * std::normal_distribution(1.0, 0.004)(random_) *
           (runs % 17 == 0 ? 3 : 1);
  }

  int runs = 0;

 private:
  std::map<std::string, double> times_;
  std::seed_seq seed_{7};
  std::mt19937 random_{seed_};
};

Candidate named(const char* change) { return {.variant = {.change = change}, .fingerprint = change}; }

TEST(Search, FindsTheFastestAndNeverTimesAWrongOne) {
  std::array all = {named("none"), named("slow"), named("wrong"), named("good"), named("best")};
  FakeGpu gpu({{"none", 100}, {"slow", 150}, {"good", 93}, {"best", 90}});
  const auto ranked = rank_by_timing({all.data(), &all[1], &all[2], &all[3], &all[4]}, gpu);
  EXPECT_EQ(ranked.front()->variant.change, "best");
  EXPECT_EQ(all[2].variant.verification, Verification::wrong);
  EXPECT_FALSE(all[2].variant.time_us);
  EXPECT_LT(gpu.runs, 60);
}

TEST(Search, TimesWhatIsCompiledEvenAfterTheDeadline) {
  std::array all = {named("none"), named("best")};
  FakeGpu gpu({{"none", 100}, {"best", 90}});
  const Deadline past{Deadline::Clock::now() - std::chrono::seconds(1)};
  EXPECT_EQ(rank_by_timing({all.data(), &all[1]}, gpu, past).front()->variant.change, "best");
}

TEST(Search, AVariantMayNotSlowOrBreakAnotherLaunchShape) {
  const auto shape = [](const std::map<std::string, double>& times, double weight) {
    return Benchmark::Shape{[times] { return std::make_unique<FakeGpu>(times); }, weight};
  };
  Benchmark benchmark({shape({{"none", 100}, {"fine", 50}, {"slows", 40}, {"breaks", 30}}, 3),
                       shape({{"none", 100}, {"fine", 100}, {"slows", 110}}, 1)});
  const Benchmark::Evaluation fine = benchmark.evaluate(named("none"), named("fine"));
  EXPECT_EQ(fine.objection, "");
  EXPECT_NEAR(fine.speedup.value, 1.6, 0.03);
  EXPECT_THAT(benchmark.evaluate(named("none"), named("slows")).objection,
              ::testing::HasSubstr("slows launch shape 2"));
  EXPECT_THAT(benchmark.evaluate(named("none"), named("breaks")).objection, ::testing::HasSubstr("it differs"));
}

TEST(Statistics, TheIntervalHoldsTheTruthNineTimesInTen) {
  std::seed_seq seed{3};
  std::mt19937 random(seed);
  for (const std::size_t count : {6, 12, 40}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> samples(count);
      for (double& sample : samples) sample = std::normal_distribution(100.0, 2.0)(random);
      const Estimate estimate = estimate_of(samples);
      held += static_cast<int>(estimate.low <= 100 && 100 <= estimate.high);
    }
    EXPECT_GE(held, 900) << count;
    EXPECT_LT(held, 1000) << count;
  }
}

}  // namespace
}  // namespace regpress
