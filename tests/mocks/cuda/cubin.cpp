#include "cubin.hpp"

#include <elf.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string_view>

#include "status.hpp"

namespace mock {
namespace {

template <typename T>
T read_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

class Elf {
 public:
  explicit Elf(const char* image) : image_(image), header_(read_at<Elf64_Ehdr>(image)) {}

  // The tables of headers come last in a cubin.
  [[nodiscard]] std::string_view bytes() const {
    return {image_, std::max(header_.e_shoff + (header_.e_shnum * sizeof(Elf64_Shdr)),
                             header_.e_phoff + (header_.e_phnum * sizeof(Elf64_Phdr)))};
  }

  [[nodiscard]] Elf64_Shdr section(std::size_t index) const {
    return read_at<Elf64_Shdr>(image_ + header_.e_shoff + (index * sizeof(Elf64_Shdr)));
  }

  [[nodiscard]] std::string_view section_name(std::size_t index) const {
    return index < header_.e_shnum ? image_ + section(header_.e_shstrndx).sh_offset + section(index).sh_name : "";
  }

  [[nodiscard]] std::string_view content(std::string_view name) const {
    for (std::size_t index = 0; index < header_.e_shnum; ++index) {
      if (section_name(index) == name) return {image_ + section(index).sh_offset, section(index).sh_size};
    }
    return {};
  }

 private:
  const char* image_;
  Elf64_Ehdr header_;
};

// Visits the value of each record of one attribute in a .nv.info section.
template <typename Value, typename Visit>
void for_each_attribute(std::string_view records, Visit visit) {
  struct Header {
    std::uint8_t format;
    std::uint8_t attribute;
    std::uint16_t size;
  };
  constexpr std::uint8_t sized_format = 4;
  while (!records.empty()) {
    const auto header = read_at<Header>(records.data());
    if (header.attribute == Value::attribute) visit(read_at<Value>(records.data() + sizeof header));
    records.remove_prefix(sizeof header + (header.format == sized_format ? header.size : 0));
  }
}

// EIATTR_REGCOUNT
struct RegisterCount {
  static constexpr std::uint8_t attribute = 0x2f;
  std::uint32_t symbol;
  std::uint32_t registers;
};

// EIATTR_KPARAM_INFO
struct ParameterInfo {
  static constexpr std::uint8_t attribute = 0x17;
  std::uint32_t index;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t placement : 18;
  std::uint32_t bytes : 14;
};

KernelInfo read_kernel(const Elf& elf, const std::string& name, std::size_t symbol) {
  KernelInfo kernel;
  for_each_attribute<RegisterCount>(elf.content(".nv.info"), [&](const RegisterCount& count) {
    if (count.symbol == symbol) kernel.registers = count.registers;
  });
  for_each_attribute<ParameterInfo>(elf.content(".nv.info." + name), [&](const ParameterInfo& parameter) {
    kernel.parameters[parameter.ordinal] = {parameter.offset, parameter.bytes};
  });
  return kernel;
}

Cubin read_cubin(const char* image) {
  const Elf elf(image);
  require(read_at<Elf64_Ehdr>(image).e_type != ET_REL, CUDA_ERROR_INVALID_IMAGE);
  Cubin cubin{.bytes = std::string(elf.bytes())};
  const std::string_view symbols = elf.content(".symtab");
  for (std::size_t index = 0; index < symbols.size() / sizeof(Elf64_Sym); ++index) {
    const auto symbol = read_at<Elf64_Sym>(symbols.data() + (index * sizeof(Elf64_Sym)));
    const std::string name = elf.content(".strtab").data() + symbol.st_name;
    const std::string_view section = elf.section_name(symbol.st_shndx);
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) cubin.kernels[name] = read_kernel(elf, name, index);
    if (symbol.st_size == 0) continue;
    if (section == ".nv.global") cubin.initial_values[name] = std::string(symbol.st_size, '\0');
    if (section == ".nv.global.init" || section == ".nv.constant3")
      cubin.initial_values[name] = elf.content(section).substr(symbol.st_value, symbol.st_size);
  }
  return cubin;
}

// A file in memory that a child process can open by its path.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { ::close(descriptor_); }

  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = ::memfd_create("jit", 0);
};

std::string compile_ptx(const char* ptx) {
  const MemoryFile input;
  const MemoryFile output;
  std::ofstream(input.path()) << ptx;
  std::array<std::string, 4> words = {PTXAS, "-arch=sm_90", "--output-file=" + output.path(), input.path()};
  const std::array<char*, 5> arguments = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  pid_t child = 0;
  int status = 0;
  require(::posix_spawn(&child, PTXAS, nullptr, nullptr, arguments.data(), environ) == 0,
          CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
  require(::waitpid(child, &status, 0) == child && status == 0, CUDA_ERROR_INVALID_PTX);
  return read_file(output.path());
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  require(file.good(), CUDA_ERROR_FILE_NOT_FOUND);
  return (std::ostringstream() << file.rdbuf()).str();
}

Cubin read_image(const char* image) {
  struct FatbinHeader {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_bytes;
    std::uint64_t payload_bytes;
  };
  constexpr std::uint32_t fatbin_magic = 0xba55ed50;
  if (std::memcmp(image, ELFMAG, SELFMAG) == 0) return read_cubin(image);
  const auto header = read_at<FatbinHeader>(image);
  if (header.magic != fatbin_magic) return read_cubin(compile_ptx(image).data());
  const std::size_t cubin = std::string_view(image, header.header_bytes + header.payload_bytes).find(ELFMAG);
  require(cubin != std::string_view::npos, CUDA_ERROR_NO_BINARY_FOR_GPU);
  return read_cubin(image + cubin);
}

}  // namespace mock
