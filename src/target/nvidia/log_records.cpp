#include "target/nvidia/log_records.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/limits.hpp"
#include "target/build_log.hpp"
#include "target/text_fields.hpp"

namespace regpress::nvidia {
namespace {

// The number in front of `unit`; "32+16" is a sum.
std::optional<std::int64_t> amount(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view head = line.substr(0, end);
  std::int64_t sum = 0;
  for (const std::string_view term : split(head.substr(head.find_last_not_of("0123456789+") + 1), '+')) {
    const auto value = parse_integer<std::int32_t>(term);
    if (!value) return std::nullopt;
    sum += *value;
  }
  return sum;
}

std::optional<FrameLine> frame_in(std::string_view line) {
  const auto stack = amount(line, " bytes stack frame");
  const auto stores = amount(line, " bytes spill stores");
  const auto loads = amount(line, " bytes spill loads");
  return stack && stores && loads ? std::optional(FrameLine{*stack, *stores, *loads}) : std::nullopt;
}

std::optional<UsageLine> usage_in(std::string_view message) {
  constexpr std::int64_t absurd_figure = 1 << 24;
  const auto registers = amount(message, " registers");
  if (!registers || *registers > absurd_figure || (!message.starts_with("Used ") && !message.starts_with("used ")))
    return {};
  // A line that was cut may have lost its shared memory.
  const std::string_view last = message.substr(message.find_last_of(' ') + 1);
  constexpr std::array endings = {"registers", "barriers", "size",     "stack",   "mem",
                                  "]",         "textures", "surfaces", "samplers"};
  if (std::ranges::none_of(endings, [&](std::string_view ending) { return last.ends_with(ending); })) return {};
  const auto barriers = amount(message, " barriers");
  const auto cumulative = amount(message, " bytes cumulative stack");
  return UsageLine{
      .registers = static_cast<int>(*registers),
      .barriers = barriers ? std::optional(static_cast<int>(std::min(*barriers, absurd_figure))) : std::nullopt,
      .shared = amount(message, " bytes smem").value_or(0),
      .local = amount(message, " bytes lmem").value_or(0),
      .stack = cumulative ? cumulative : amount(message, " stack,"),
      .parameter_bank = amount(message, " bytes cmem[0]"),
      .has_sums = contains(message, "+")};
}

std::string quoted(std::string_view text) {
  const std::string_view rest = after(text, "'").value_or("");
  return std::string(contains(rest, "' for '") ? before(rest, "' for '") : rest.substr(0, rest.rfind('\'')));
}

constexpr std::size_t no_record = -1;

// A line of figures names no function, and belongs to the record that was opened before it. While several records await
// such a line, each of them gets all the candidates.
template <typename Line>
struct PendingLines {
  std::vector<std::size_t> records;
  std::vector<Line> lines;

  template <typename Deliver>
  void add(const Line& line, Deliver deliver) {
    lines.push_back(line);
    if (lines.size() < records.size()) return;
    for (const std::size_t record : records) deliver(record, lines);
    *this = {};
  }
};

struct Job {
  PendingLines<FrameLine> frames;
  PendingLines<UsageLine> usages;
  PendingLines<UsageLine> linked_usages;
  std::size_t latest = no_record;
};

class RecordReader {
 public:
  LogRecords read(std::string_view log, bool by_job) {
    for (const std::string_view line : split_lines(log)) {
      const std::size_t tool = std::min(line.find("ptxas "), line.find("nvlink "));
      const std::size_t frame = line.find(" bytes stack frame");
      if (tool == std::string_view::npos && frame == std::string_view::npos) continue;
      const std::size_t start = tool < frame ? tool : line.substr(0, frame).find_last_not_of("0123456789") + 1;
      Job& job = jobs_[by_job ? job_id(line.substr(0, start)) : ""];
      if (frame != std::string_view::npos) {
        read_frame(job, line.substr(start));
      } else {
        read_message(job, trim(after(line.substr(start), ":").value_or("")), line[start] == 'n');
      }
    }
    for (LogRecord& record : found_.records) record.stack_is_unbounded = unbounded_.contains(record.symbol);
    return std::move(found_);
  }

 private:
  void read_message(Job& job, std::string_view message, bool is_linker) {
    if (message.starts_with("Compiling entry function")) {
      job.latest = add(job.usages, {.symbol = quoted(message), .arch = std::string(word_after(message, "' for '"))});
    } else if (const auto name = after(message, "Function properties for "); name && is_linker) {
      add(job.linked_usages,
          {.symbol = quoted(*name), .arch = std::string(word_after(message, "(target: ")), .is_linked = true});
    } else if (name) {
      expect_frame(job, *name);
    } else if (contains(message, "cannot be statically determined")) {
      unbounded_.insert(quoted(message));
    } else if (message.ends_with(" bytes gmem") || contains(message, " bytes gmem,")) {
      job.latest = no_record;
    } else if (const auto usage = usage_in(trim(before(message, "(target:")))) {
      read_usage(is_linker ? job.linked_usages : job.usages, *usage);
    }
  }

  std::size_t add(PendingLines<UsageLine>& usages, LogRecord record) {
    usages.records.push_back(found_.records.size());
    limits::check(found_.records.size() + 1, limits::kernels, "kernels");
    found_.records.push_back(std::move(record));
    return usages.records.back();
  }

  void expect_frame(Job& job, std::string_view symbol) {
    const auto open = std::ranges::find_if(job.usages.records, [&](std::size_t index) {
      return found_.records[index].symbol == symbol && !found_.records[index].names_its_frame;
    });
    job.frames.records.push_back(open == job.usages.records.end() ? no_record : *open);
    if (open != job.usages.records.end()) {
      found_.records[*open].names_its_frame = true;
    } else if (job.latest != no_record && !symbol.starts_with("__internal")) {
      found_.records[job.latest].has_callees = true;
    }
  }

  void read_frame(Job& job, std::string_view line) {
    const auto frame = frame_in(line);
    if (!frame || job.frames.records.empty()) return;
    job.frames.add(*frame, [&](std::size_t record, const std::vector<FrameLine>& frames) {
      if (record != no_record) {
        found_.records[record].frames = frames;
      } else if (job.latest != no_record && frames.size() == 1 && frame->stores > 0) {
        found_.records[job.latest].callees_spill = true;
      }
    });
  }

  void read_usage(PendingLines<UsageLine>& open, const UsageLine& usage) {
    if (open.records.empty()) {
      ++found_.stray_lines;
      return;
    }
    if (open.lines.size() + 1 == open.records.size()) share_frames_by_symbol(open.records);
    open.add(usage, [&](std::size_t record, const auto& usages) { found_.records[record].usages = usages; });
  }

  // When a kernel is compiled for two architectures at once, either frame may belong to either record.
  void share_frames_by_symbol(const std::vector<std::size_t>& overlapping) {
    std::map<std::string_view, std::vector<FrameLine>> frames;
    for (const std::size_t index : overlapping) {
      const LogRecord& record = found_.records[index];
      std::ranges::copy(record.frames, std::back_inserter(frames[record.symbol]));
    }
    for (const std::size_t index : overlapping) found_.records[index].frames = frames[found_.records[index].symbol];
  }

  LogRecords found_;
  std::map<std::string, Job> jobs_;
  std::set<std::string> unbounded_;
};

}  // namespace

LogRecords records_in(std::string_view log) {
  return parse_interleaved([&](bool by_job) { return RecordReader().read(log, by_job); });
}

}  // namespace regpress::nvidia
