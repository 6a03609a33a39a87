// Finds a kernel's PTX in a fatbin or a cubin.
#include <algorithm>

#include "base/text.hpp"
#include "containers/elf.hpp"
#include "containers/unpack.hpp"
#include "target/cuda.hpp"
#include "target/nvidia/call_graph.hpp"

namespace regpress {
namespace {

// Whether relocatable PTX can be linked without another file.
bool stands_alone(std::string_view ptx) {
  const std::string code = without_comments(ptx);
  for (auto rest = after(code, ".extern"); rest; rest = after(*rest, ".extern")) {
    const std::string_view declaration = before(*rest, ";");
    std::string_view function = trim(after(declaration, ".func").value_or(""));
    // The result stands before the name.
    if (function.starts_with('(')) function = trim(after(function, ")").value_or(""));
    if (!contains(declaration, ".shared") && !nvidia::is_driver_function(leading_word(function))) return false;
  }
  return true;
}

}  // namespace

bool defines_entry(std::string_view ptx, const std::string& symbol) {
  if (!contains(ptx, symbol)) return false;
  const std::vector<std::string> entries = outline_of_ptx(ptx).entries;
  return std::ranges::find(entries, symbol) != entries.end();
}

std::optional<std::string> ptx_among(std::span<const Image> images, Bytes cubin, const std::string& symbol,
                                     const GpuChoice& gpu) {
  std::optional<std::string> best;
  std::optional<int> best_rank;
  for (const Image& image : images) {
    const auto rank = image.kind == ImageKind::ptx ? ptx_rank(image.arch, gpu) : std::nullopt;
    if (rank <= best_rank) continue;
    const std::string_view text = up_to_nul(unpack(image.payload));
    if (!defines_entry(text, symbol)) continue;
    if (image.before_link == true && !(is_separately_compiled(cubin) && stands_alone(text))) continue;
    best = text;
    best_rank = rank;
  }
  return best;
}

std::optional<std::string> ptx_beside(std::span<const Image> images, Bytes cubin, const std::string& symbol,
                                      const GpuChoice& gpu) {
  constexpr std::size_t max_padding = 16;
  for (const Image& image : images) {
    const Payload& payload = image.payload;
    const std::uint64_t size = payload.compression == Compression::none ? payload.stored.size() : payload.unpacked_size;
    if (image.kind != ImageKind::cubin || size < cubin.size() || size > cubin.size() + max_padding ||
        !unpack(payload).starts_with(cubin))
      continue;
    const auto [first, last] = std::ranges::equal_range(images, image.package, {}, &Image::package);
    return ptx_among({first, last}, cubin, symbol, gpu);
  }
  return std::nullopt;
}

std::optional<std::string> ptx_inside(Bytes cubin, const std::string& symbol) {
  const ElfFile elf(cubin);
  std::string text(elf.content(".nv_debug_ptx_txt"));
  std::ranges::replace(text, '\0', '\n');
  return defines_entry(text, symbol) ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace regpress
