#include "commands/tune/trial_build.hpp"

#include <algorithm>
#include <thread>

#include "base/buffer.hpp"
#include "base/environment.hpp"
#include "base/output.hpp"
#include "base/rapidjson.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "load/compile_commands.hpp"
#include "toolchain/tools.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view recording_compiler = R"sh(#!/bin/sh
[ -z "$REGPRESS_CALLS" ] || printf '%s\0' "$(pwd -P)" "$@" >"$(mktemp "$REGPRESS_CALLS/XXXXXXXX")"
exec {} "$@"
)sh";

std::optional<fs::path> own_database(const Query& query, const std::string& program) {
  if (query.compile_commands) return database_in(*query.compile_commands);
  const auto nearest = nearest_database("program");
  return nearest ? nearest : nearest_database(program);
}

// The trees to try: the smallest that holds the working folder and the sources, and then the whole checkout.
std::vector<fs::path> roots_for(const Query& query, const std::optional<fs::path>& database) {
  std::vector<fs::path> sources(query.inputs.begin(), query.inputs.end());
  if (database) {
    for (const CompileCommand& it : parse_compile_commands(decode_text(Buffer::open(*database)->bytes()), *database))
      sources.push_back(it.file);
  }
  fs::path root = fs::current_path();
  for (const fs::path& source : sources) {
    while (fs::weakly_canonical(source).lexically_relative(root).string().starts_with("..")) root = root.parent_path();
  }
  for (fs::path folder = root; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git")) return folder == root ? std::vector{root} : std::vector{root, folder};
  }
  return {root};
}

void touch(const fs::path& file) { fs::last_write_time(file, fs::file_time_type::clock::now()); }

// Writes a database entry for each CUDA source of a call of nvcc. The call's first word is its working folder.
void write_entries(rapidjson::Writer<rapidjson::StringBuffer>& json, const Words& call, const std::string& nvcc) {
  const auto is_input = [](const std::string& word) {
    return !word.starts_with('-') && is_among(fs::path(word).extension().string(), ".cu .cpp .cc .cxx .c .o .a .so");
  };
  const bool is_all_cuda =
      std::ranges::find(call, "cu") != call.end() || std::ranges::find(call, "-x=cu") != call.end();
  for (std::size_t file = 1; file < call.size(); ++file) {
    const std::string extension = fs::path(call[file]).extension();
    const bool is_cuda = extension == ".cu" || (is_all_cuda && extension.starts_with(".c"));
    if (!is_input(call[file]) || !is_cuda || !fs::exists(fs::path(call.front()) / call[file])) continue;
    json.StartObject();
    for (const auto& [key, value] : {std::pair("directory", call.front()), std::pair("file", call[file])}) {
      json.Key(key);
      json.String(value.c_str());
    }
    json.Key("arguments");
    json.StartArray();
    json.String(nvcc.c_str());
    for (std::size_t at = 1; at < call.size(); ++at) {
      if (at == file || call[at - 1] == "-o" || !is_input(call[at])) json.String(call[at].c_str());
    }
    json.EndArray();
    json.EndObject();
  }
}

}  // namespace

TrialBuild::TrialBuild(std::string build_command, CaptureOptions program, const Query& query)
    : build_command_(std::move(build_command)), program_(std::move(program)) {
  if (program_.progress) program_.progress("Building a copy of the tree", 0, 0);
  const auto database = own_database(query, program_.command.front());
  std::string failure;
  for (const fs::path& root : roots_for(query, database)) {
    copy_ = std::make_unique<TreeCopy>(root, program_.settings.max_bytes);
    failure = failure_of([&] { database ? build({}) : build_and_record_calls(); });
    if (failure.empty()) return;
  }
  throw Error("the build fails in a copy of {}, before any edit: {}", copy_->root().string(), failure);
}

void TrialBuild::build(const Words& variables) const try {
  run_checked({.words = {"sh", "-c", copy_->into_copy(build_command_)},
               .directory = copy_->into_copy(fs::current_path()),
               .variables = variables});
} catch (const Error& error) {
  throw Error("{}", copy_->out_of_copy(error.what()));
}

void TrialBuild::build_and_record_calls() {
  const auto nvcc = find_tool(Tool::nvcc);
  if (!nvcc) {
    build({});
    return;
  }
  for (const auto& entry : fs::recursive_directory_iterator(copy_->into_copy(copy_->root()))) {
    if (is_among(entry.path().extension().string(), ".cu .cpp .cc .cxx") && !entry.is_symlink()) touch(entry);
  }
  const Scratch calls;
  fs::permissions(scratch_.write("bin/nvcc", fmt::format(recording_compiler, shell_line({*nvcc}))),
                  fs::perms::owner_all);
  build({fmt::format("PATH={}:{}", scratch_.path("bin"), environment("PATH").value_or("")),
         "REGPRESS_CALLS=" + calls.folder().string()});
  std::set<Words> all;
  for (const auto& entry : fs::directory_iterator(calls.folder())) {
    const std::string text(Buffer::open(entry.path())->bytes());
    Words call;
    for (const std::string_view word : split(std::string_view(text).substr(0, text.size() - 1), '\0'))
      call.push_back(copy_->out_of_copy(std::string(word)));
    all.insert(std::move(call));
  }
  rapidjson::StringBuffer text;
  rapidjson::Writer json(text);
  json.StartArray();
  for (const Words& call : all) write_entries(json, call, *nvcc);
  json.EndArray();
  if (std::string_view(text.GetString()) != "[]") database_ = scratch_.write("compile_commands.json", text.GetString());
}

ProgramCheck TrialBuild::check(const Patch& patch, const TranslationUnits& units) {
  Words command = program_.command;
  for (std::string& word : command) word = copy_->into_copy(word);
  const auto announce = [&](std::string_view stage) {
    if (program_.progress) program_.progress(stage, 0, 0);
  };
  const auto run_program = [&](std::string_view stage) {
    announce(stage);
    return time_program(command, copy_->into_copy(fs::current_path()));
  };
  ProgramCheck check;
  check.failure = failure_of([&] {
    std::map<std::string, std::string> contents;
    for (auto& [path, content] : patch.contents()) {
      if (copy_->into_copy(path) == path) throw Error("{} lies outside the tree that was copied", path);
      contents[copy_->into_copy(path)] = std::move(content);
    }
    const auto a_second_later = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    const TimedRun first = run_program("Running the program as it is");
    // A program that seeds its random numbers with the time must show that before the patch.
    std::this_thread::sleep_until(a_second_later);
    const TimedRun second = run_program("Running the program as it is");
    check.status_before = first.outcome.status;
    if (first.kernels_us && second.kernels_us) check.before_us = std::min(*first.kernels_us, *second.kernels_us);
    overwrite_files(contents);
    // Many Makefiles do not track headers.
    for (const auto& unit : units) {
      const std::string source = unit->job.real_file();
      if (unit->is_touched_by(patch) && copy_->into_copy(source) != source) touch(copy_->into_copy(source));
    }
    announce("Building the patched tree");
    if (const std::string failure = failure_of([&] { build({}); }); !failure.empty())
      throw Error("it does not build: {}", failure);
    const TimedRun after = run_program("Running the patched program");
    if (after.launches == first.launches && after.outcome.status == first.outcome.status)
      throw Error("it runs the same kernels as before, so the build command has not rebuilt it");
    check.after_us = after.kernels_us;
    check.status_after = after.outcome.status;
    for (const auto stream : {&Outcome::output, &Outcome::messages})
      compare_output(first.outcome.*stream, second.outcome.*stream, after.outcome.*stream, check);
  });
  return check;
}

}  // namespace regpress
