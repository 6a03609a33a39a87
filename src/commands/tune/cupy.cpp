#include "commands/tune/cupy.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/output.hpp"
#include "base/text.hpp"
#include "capture/chunks.hpp"

namespace regpress {
namespace {

// A capture may come from elsewhere, so it gives the compiler no flag that could name a program to run.
bool is_plain_cupy_flag(std::string_view flag) {
  const bool has_plain_characters = std::ranges::all_of(
      flag, [](char it) { return is_letter(it) || is_digit(it) || contains("_-+=./@", std::string_view(&it, 1)); });
  const std::string_view name = before(flag.substr(std::min(flag.find_first_not_of('-'), flag.size())), "=");
  return has_plain_characters && flag.starts_with('-') &&
         (flag.starts_with("-I") || flag.starts_with("-D") || flag.starts_with("-U") ||
          is_among(name, "std ftz fmad prec-div prec-sqrt use_fast_math maxrregcount restrict lineinfo"));
}

// The three quotes that are on both sides of the code; empty if it is no whole string of that kind.
std::string_view quotes_around(const CupySource& cupy) {
  const std::string_view text = cupy.python_text;
  const std::size_t end = cupy.start + cupy.source.text.size() - cupy.padding;
  for (const std::string_view quotes : {R"(""")", "'''"}) {
    if (text.substr(0, cupy.start).ends_with(quotes) && text.substr(end).starts_with(quotes)) return quotes;
  }
  return {};
}

}  // namespace

CupySource read_cupy_source(const std::filesystem::path& file, const Scratch& scratch) {
  const auto saved = Buffer::open(file);
  const rapidjson::Document description = parse_json(saved->bytes());
  const std::string_view code = json_string(description, "code").value_or("");
  const JsonValue* const generated = json_member(description, "generated");
  CupySource cupy{.is_generated = generated != nullptr && generated->IsTrue()};
  const std::filesystem::path python = json_string(description, "file").value_or("");
  if (std::error_code missing; python.extension() == ".py" && std::filesystem::is_regular_file(python, missing))
    cupy.python_text = Buffer::open(python)->bytes();
  if (const std::size_t at = cupy.python_text.find(code);
      at != std::string::npos && at == cupy.python_text.rfind(code)) {
    cupy.python_file = python;
    cupy.start = at;
    cupy.padding = std::ranges::count(cupy.python_text.substr(0, at), '\n');
  }
  CompileCommand command{
      .directory = scratch.folder() / capture::content_name(saved->bytes()), .compiler = "nvcc", .flags = {"-x", "cu"}};
  command.file = command.directory / (cupy.python_file.empty() ? "kernel.cu" : python.filename());
  const JsonValue* const flags = json_member(description, "flags");
  if (flags == nullptr || !flags->IsArray()) throw Error("the capture is damaged: {} has no flags", file.string());
  for (const JsonValue& it : flags->GetArray()) {
    if (!it.IsString() || !is_plain_cupy_flag(it.GetString()))
      throw Error("it has an option that is not passed on to nvcc: {}", it.IsString() ? it.GetString() : "?");
    command.flags.emplace_back(it.GetString());
  }
  cupy.source = {.name = command.file,
                 .file = command.file,
                 .text = std::string(cupy.padding, '\n').append(code),
                 .command = command};
  std::filesystem::create_directory(command.directory);
  write_file(command.file, cupy.source.text);
  return cupy;
}

bool suits_cupy(const CupySource& cupy, const Change& change) {
  if (cupy.is_generated) return change.flags.contains("file-registers") && knob_count(change) == 1;
  // NVRTC has other flags than nvcc, and the pragma for shared spills has backslashes.
  return !needs_flags(change) && !change.shared_spills;
}

std::vector<EditNote> generated_cupy_notes(const Change& change) {
  const auto cap = change.flags.find("file-registers");
  if (cap == change.flags.end()) return {};
  return {{fmt::format(R"(options=("--maxrregcount={}",) in its ElementwiseKernel; cupy.fuse takes no options)",
                       cap->second)}};
}

void move_into_python(Patch& patch, const CupySource& cupy) {
  const std::string copy = cupy.source.command.value_or(CompileCommand{}).file;
  const auto edits = patch.edits.extract(copy);
  patch.texts.erase(copy);
  if (!edits) return;
  const std::string_view quotes = cupy.python_file.empty() ? "" : quotes_around(cupy);
  if (quotes.empty()) throw Error("its code is not one string in triple quotes in a file of yours");
  std::set<TextEdit> moved;
  for (const TextEdit& it : edits.mapped()) {
    if (it.offset < cupy.padding || contains(it.text, "\\") || contains(it.text, quotes))
      throw Error("the edit cannot be written in its Python string as it is");
    moved.insert({it.offset - cupy.padding + cupy.start, it.length, it.text});
  }
  patch.edits[cupy.python_file].merge(moved);
  patch.texts[cupy.python_file] = cupy.python_text;
}

}  // namespace regpress
