// Finds the PTX of captured kernels among the files that the program loaded.
#include "base/output.hpp"
#include "capture/chunks.hpp"
#include "commands/capture/finish.hpp"
#include "containers/images.hpp"
#include "target/cuda.hpp"
#include "target/gpu_lookup.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

// A binary or a piece of PTX that the program loaded.
struct LoadedFile {
  std::shared_ptr<const Buffer> buffer;
  std::vector<Image> images;
  bool is_searchable = false;
};

void add_loaded(std::vector<LoadedFile>& files, const fs::path& path, bool is_main) {
  constexpr std::size_t small_library = 32 << 20;
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return;
  Diagnostics ignored;
  const auto buffer = Buffer::open(path);
  LoadedFile file{buffer, find_images(buffer, path, ignored), is_main || buffer->bytes().size() < small_library};
  if (!file.images.empty() || path.extension() == ".loaded") files.push_back(std::move(file));
}

std::optional<std::string> find_ptx(const std::vector<LoadedFile>& files, Bytes cubin, const std::string& symbol,
                                    const GpuChoice& gpu) {
  for (const LoadedFile& file : files) {
    if (auto ptx = ptx_beside(file.images, cubin, symbol, gpu)) return ptx;
  }
  if (auto ptx = ptx_inside(cubin, symbol)) return ptx;
  // No file has the cubin, so the driver compiled it from PTX.
  for (const LoadedFile& file : files) {
    if (file.images.empty() && defines_entry(file.buffer->bytes(), symbol)) return std::string(file.buffer->bytes());
    if (auto ptx = file.is_searchable ? ptx_among(file.images, cubin, symbol, gpu) : std::nullopt) return ptx;
  }
  for (const LoadedFile& file : files) {
    if (auto ptx = file.is_searchable ? ptx_among(images_before_link(file.buffer), cubin, symbol, gpu) : std::nullopt)
      return ptx;
  }
  return std::nullopt;
}

}  // namespace

void attach_ptx(capture::Manifest& manifest, const fs::path& code) {
  const GpuChoice gpu = choose_gpu(manifest.architecture);
  std::vector<LoadedFile> files;
  for (const fs::path& file : files_with_extension(code, ".loaded")) add_loaded(files, file, true);
  for (const std::string& program : manifest.loaded_binaries)
    add_loaded(files, program, program == manifest.loaded_binaries.front());
  for (capture::CapturedKernel& kernel : manifest.kernels) {
    if (kernel.cubin.empty() || is_left_to_library(kernel)) continue;
    const std::string stem = capture::source_stem(kernel.cubin, kernel.symbol);
    if (fs::exists(code / (stem + ".cupy"))) kernel.cupy_source = stem + ".cupy";
    if (fs::exists(code / (stem + ".ptx"))) kernel.ptx = stem + ".ptx";
    const auto ptx = !kernel.ptx.empty()
                         ? std::nullopt
                         : find_ptx(files, Buffer::open(code / kernel.cubin)->bytes(), kernel.symbol, gpu);
    if (!ptx) continue;
    kernel.ptx = capture::content_name(*ptx) + ".ptx";
    write_file(code / kernel.ptx, *ptx);
  }
}

}  // namespace regpress
