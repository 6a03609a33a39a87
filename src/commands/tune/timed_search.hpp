// Searches the variants of one kernel by timing them on its recorded launches.
#pragma once

#include "commands/tune/kernel_search.hpp"
#include "commands/tune/timing.hpp"

namespace regpress {

// The recorded launches of a kernel, the one with the most time first.
class Benchmark {
 public:
  struct Shape {
    std::function<std::unique_ptr<Measurer>()> open;
    double weight = 1;
  };

  struct Evaluation {
    std::vector<PairedTiming> timings;  // for each shape
    Estimate speedup;                   // of all shapes together
    std::string objection;              // why the variant may not win
    Verdict verdict;                    // the worst among the shapes

    void record_in(Variant& variant) const;
  };

  explicit Benchmark(std::vector<Shape> shapes) : shapes_(std::move(shapes)), measurers_(shapes_.size()) {}

  Measurer& measurer(std::size_t shape);
  // Verifies and times a variant afresh on every shape.
  Evaluation evaluate(const Candidate& original, const Candidate& variant);

 private:
  std::vector<Shape> shapes_;
  std::vector<std::unique_ptr<Measurer>> measurers_;
};

struct TimedChoice {
  Choice choice;
  std::map<const Candidate*, Benchmark::Evaluation> evaluations;
};

// The requested variants must have been compiled. For the fastest, a greedy local search combines the leaders' knobs.
TimedChoice search_by_timing(Goal goal, VariantSet& variants, Benchmark& benchmark, const SearchOptions& options);

}  // namespace regpress
