#include <algorithm>

#include "base/limits.hpp"
#include "base/parallel.hpp"
#include "load/file.hpp"
#include "load/inputs.hpp"
#include "load/kind.hpp"
#include "target/cuda.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

bool links_to_ancestor(const fs::path& link) {
  std::error_code ignored;
  const fs::path way_down = fs::canonical(link.parent_path(), ignored).lexically_relative(fs::canonical(link, ignored));
  return !way_down.empty() && *way_down.begin() != "..";
}

// CMake leaves the programs with which it has tested the compilers in folders such as CMakeFiles/3.25.1.
bool is_ignored_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  if (folder.parent_path().filename() != "CMakeFiles") return name == ".git";
  return is_among(name, "CMakeScratch CMakeTmp") || (is_digit(name.front()) && !name.ends_with(".dir"));
}

// Links to folders are not followed, so there are no loops.
void list_files(const fs::path& folder, std::vector<std::string>& files, Diagnostics& diagnostics, int depth = 0) {
  if (depth > limits::folder_depth) {
    diagnostics.fail(folder.string(),
                     fmt::format("it lies over {} folders deep, which is the limit", limits::folder_depth));
    return;
  }
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code unreadable;
    if (entry->is_directory(unreadable)) {
      if (entry->is_symlink(unreadable)) {
        if (links_to_ancestor(entry->path())) diagnostics.warn(entry->path().string(), "skipped: this link is a loop");
      } else if (!is_ignored_folder(entry->path())) {
        list_files(entry->path(), files, diagnostics, depth + 1);
      }
    } else if (entry->is_regular_file(unreadable)) {
      files.push_back(entry->path().lexically_normal());
    } else if (unreadable && is_named_like_output(entry->path())) {
      diagnostics.fail(entry->path().string(), "cannot open it: " + unreadable.message());
    } else if (unreadable) {
      diagnostics.warn(entry->path().string(), "skipped: " + unreadable.message());
    }
  }
  if (error) diagnostics.fail(folder.string(), "cannot be listed: " + error.message());
}

std::vector<OpenedFile> take(std::vector<OpenedFile>& files, FileKind kind) {
  std::vector<OpenedFile> taken;
  for (OpenedFile& file : files) {
    if (file.kind == kind) taken.push_back(std::move(file));
  }
  return taken;
}

// An object, the archive that holds it and the program that links it have the same images.
void drop_duplicate_images(std::vector<OpenedFile>& binaries) {
  std::multimap<std::size_t, std::pair<const OpenedFile*, Payload>> by_size;
  for (OpenedFile& file : binaries) {
    std::erase_if(file.images, [&](const Image& image) {
      const auto [first, last] = by_size.equal_range(image.payload.stored.size());
      const bool is_copy = std::any_of(first, last, [&](const auto& entry) {
        const auto& [holder, payload] = entry.second;
        const DeclaredLaunch& other = holder->framework_launch;
        return holder != &file && other.framework_threads == file.framework_launch.framework_threads &&
               other.dynamic_shared_bytes == file.framework_launch.dynamic_shared_bytes &&
               payload.stored == image.payload.stored;
      });
      if (!is_copy) by_size.emplace(image.payload.stored.size(), std::pair(&file, image.payload));
      return is_copy;
    });
  }
}

// The figures of linked code replace the provisional ones of its objects.
void drop_superseded(std::vector<Kernel>& kernels) {
  std::set<std::pair<std::string_view, std::string_view>> linked;
  for (const Kernel& kernel : kernels) {
    if (kernel.provisional == false) linked.emplace(kernel.name->symbol, kernel.module->arch);
  }
  std::erase_if(kernels, [&](const Kernel& kernel) {
    return kernel.provisional == true && linked.contains({kernel.name->symbol, kernel.module->arch});
  });
}

// Headers are compiled through the sources that include them, and notes that quote code are not compiled at all.
bool is_translation_unit(const OpenedFile& file) {
  const std::string extension = fs::path(file.name).extension();
  if (extension == ".c") return file.sources.front().language == Language::openmp;
  return is_among(extension, ".cu .hip .cl .ll .s .cpp .cc .cxx");
}

// Empty unless the folder is a build tree that has a database.
fs::path database_of_build(const fs::path& folder) {
  std::error_code missing;
  const bool is_build = fs::exists(folder / "CMakeCache.txt", missing) || fs::exists(folder / "build.ninja", missing);
  return is_build && fs::exists(database_in(folder), missing) ? database_in(folder) : fs::path();
}

LoadResult read_by_precedence(std::vector<OpenedFile> files, const fs::path& database, const InputOptions& options,
                              NameTable& names) {
  LoadResult loaded;
  std::set<std::string_view> seen;
  const auto add = [&](std::vector<OpenedFile>& group) {
    read_files(group, options, names);
    for (OpenedFile& file : group) {
      for (const Kernel& kernel : file.loaded.kernels) seen.insert(kernel.name->symbol);
      loaded.add(std::move(file.loaded));
    }
  };
  std::vector<OpenedFile> binaries = take(files, FileKind::binary);
  const bool has_images = std::ranges::any_of(binaries, [](const OpenedFile& file) { return !file.archs.empty(); });
  drop_duplicate_images(binaries);
  add(binaries);
  drop_superseded(loaded.kernels);

  std::vector<OpenedFile> logs = take(files, FileKind::log);
  for (OpenedFile& log : logs) {
    const auto erased =
        std::erase_if(log.loaded.kernels, [&](const Kernel& it) { return seen.contains(it.name->symbol); });
    if (erased > 0 && log.loaded.kernels.empty()) log.loaded.diagnostics = {};
  }
  add(logs);

  std::vector<OpenedFile> ptx = take(files, FileKind::ptx);
  std::erase_if(ptx, [&](const OpenedFile& file) {
    if (options.gpu && options.gpu->gpu->target != &target_for(Language::ptx)) return true;
    return std::ranges::all_of(outline_of_ptx(file.sources.front().text).entries,
                               [&](const auto& it) { return seen.contains(it); });
  });
  add(ptx);

  std::vector<OpenedFile> sources = take(files, FileKind::source);
  std::erase_if(sources, std::not_fn(is_translation_unit));
  if (!has_images && loaded.kernels.empty()) {
    if (!database.empty()) sources = {open_file(database, true, options, names)};
    add(sources);
  }
  for (const OpenedFile& file : take(files, FileKind::other)) loaded.diagnostics.add(file.loaded.diagnostics);
  return loaded;
}

}  // namespace

LoadResult read_folder(const std::string& folder, const InputOptions& options, NameTable& names) {
  LoadResult loaded;
  std::vector<std::string> paths;
  list_files(folder, paths, loaded.diagnostics);
  std::ranges::sort(paths);
  std::vector<OpenedFile> files(paths.size());
  parallel_for(paths.size(), options.threads, options.progress, "Opening files",
               [&](std::size_t at) { files[at] = open_file(paths[at], false, options, names); });
  for (OpenedFile& zip : take(files, FileKind::zip)) {
    std::ranges::move(open_members(zip, options, names), std::back_inserter(files));
    loaded.diagnostics.add(zip.loaded.diagnostics);
  }
  loaded.add(read_by_precedence(std::move(files), database_of_build(folder), options, names));
  return loaded;
}

void read_zip(OpenedFile& zip, const InputOptions& options, NameTable& names) {
  std::vector<OpenedFile> members = open_members(zip, options, names);
  for (const OpenedFile& member : members) zip.archs.insert(member.archs.begin(), member.archs.end());
  zip.loaded.add(read_by_precedence(std::move(members), {}, options, names));
}

}  // namespace regpress
