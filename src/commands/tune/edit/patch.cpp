#include "commands/tune/edit/patch.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/output.hpp"

namespace regpress {
namespace {

constexpr std::size_t context_lines = 3;

std::size_t line_start(std::string_view text, std::size_t at) { return at == 0 ? 0 : text.rfind('\n', at - 1) + 1; }
std::size_t line_end(std::string_view text, std::size_t at) {
  return std::min(text.find('\n', at), text.size() - 1) + 1;
}

std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t at = 0; at < text.size(); at += lines.back().size())
    lines.push_back(text.substr(at, line_end(text, at) - at));
  return lines;
}

// A run of whole lines of the old text, with the edits inside it.
struct Replacement {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::set<TextEdit> edits;  // offsets count from `begin`
};

std::vector<Replacement> replacements_of(std::string_view text, const std::set<TextEdit>& edits) {
  std::vector<Replacement> all;
  for (const TextEdit& edit : edits) {
    const std::size_t begin = line_start(text, edit.offset);
    if (all.empty() || begin >= all.back().end) all.push_back({.begin = begin});
    all.back().end = std::max(all.back().end, line_end(text, edit.offset + edit.length));
    all.back().edits.insert({edit.offset - all.back().begin, edit.length, edit.text});
  }
  return all;
}

class Hunk {
 public:
  void add(char sign, std::string_view lines) {
    for (const std::string_view line : whole_lines(lines))
      lines_.push_back(
          fmt::format("{}{}{}", sign, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n"));
  }

  void replace(std::string_view old_text, std::string_view new_text) {
    // If whole lines were only inserted, the old line is shown as context.
    const std::size_t kept = old_text.ends_with('\n')
                                 ? std::string("\n").append(new_text).rfind(std::string("\n").append(old_text))
                                 : std::string::npos;
    const bool is_kept = kept != std::string::npos;
    if (is_kept) add('+', new_text.substr(0, kept));
    add(is_kept ? ' ' : '-', old_text);
    add('+', new_text.substr(is_kept ? kept + old_text.size() : 0));
  }

  // `growth` is that of the hunks so far. Without fuzz, patch(1) takes uneven context to mean the file's start or end.
  std::string finish(std::ptrdiff_t line, std::ptrdiff_t& growth) {
    const auto is_change = [](const std::string& it) { return it.front() != ' '; };
    const auto extra = [&](const auto& first, const auto& last) {
      return std::max<std::ptrdiff_t>(0, std::find_if(first, last, is_change) - first - std::ptrdiff_t{context_lines});
    };
    lines_.erase(lines_.end() - extra(lines_.rbegin(), lines_.rend()), lines_.end());
    const std::ptrdiff_t skipped = extra(lines_.begin(), lines_.end());
    lines_.erase(lines_.begin(), lines_.begin() + skipped);
    const auto without = [&](char sign) {
      return std::ranges::count_if(lines_, [&](const std::string& it) { return it.front() != sign; });
    };
    const std::ptrdiff_t shift = std::exchange(growth, growth + without('-') - without('+'));
    return fmt::format("@@ -{},{} +{},{} @@\n{}", line + skipped, without('+'), line + skipped + shift, without('-'),
                       fmt::join(lines_, ""));
  }

 private:
  std::vector<std::string> lines_;
};

std::size_t context_start(std::string_view text, std::size_t at) {
  for (std::size_t step = 0; step < context_lines && at > 0; ++step) at = line_start(text, at - 1);
  return at;
}

std::size_t context_end(std::string_view text, std::size_t at) {
  for (std::size_t step = 0; step < context_lines && at < text.size(); ++step) at = line_end(text, at);
  return at;
}

std::string apply_edits(std::string_view text, const std::set<TextEdit>& edits) {
  std::string result;
  std::size_t done = 0;
  for (const TextEdit& edit : edits) {
    if (edit.offset < done || edit.offset + edit.length > text.size()) throw Error("two edits overlap");
    result.append(text.substr(done, edit.offset - done)).append(edit.text);
    done = edit.offset + edit.length;
  }
  return result.append(text.substr(done));
}

// Empty if nothing changes.
std::string unified_diff(const std::string& name, std::string_view text, const std::set<TextEdit>& edits) {
  const std::vector<Replacement> all = replacements_of(text, edits);
  std::string diff;
  std::ptrdiff_t growth = 0;
  for (auto next = all.begin(); next != all.end();) {
    Hunk hunk;
    const std::size_t start = context_start(text, next->begin);
    std::size_t done = start;
    do {
      const std::string_view old_text = text.substr(next->begin, next->end - next->begin);
      hunk.add(' ', text.substr(done, next->begin - done));
      hunk.replace(old_text, apply_edits(old_text, next->edits));
      done = (next++)->end;
    } while (next != all.end() && context_start(text, next->begin) <= context_end(text, done));
    hunk.add(' ', text.substr(done, context_end(text, done) - done));
    diff += hunk.finish(std::ranges::count(text.substr(0, start), '\n') + 1, growth);
  }
  // patch(1) needs a tab after a file name that has spaces.
  return diff.empty() ? diff
                      : fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n{2}", name,
                                    name.find(' ') == std::string::npos ? "" : "\t", diff);
}

}  // namespace

std::map<std::string, std::string> Patch::contents() const {
  std::map<std::string, std::string> all;
  for (const auto& [path, file_edits] : edits) all[path] = apply_edits(texts.at(path), file_edits);
  return all;
}

std::string Patch::diff() const {
  std::string all;
  for (const auto& [path, file_edits] : edits)
    all += unified_diff(std::filesystem::proximate(path), texts.at(path), file_edits);
  return all;
}

void Patch::apply() const {
  for (const auto& [path, file_edits] : edits) {
    if (Buffer::open(path)->bytes() != texts.at(path))
      throw Error("{} has changed since it was read, so no file was patched", path);
  }
  overwrite_files(contents());
}

}  // namespace regpress
