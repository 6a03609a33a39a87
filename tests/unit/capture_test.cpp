#include <gmock/gmock.h>

#include "capture/chunks.hpp"
#include "capture/manifest.hpp"
#include "commands/capture/finish.hpp"
#include "commands/report/report.hpp"
#include "support/places.hpp"
#include "toolchain/scratch.hpp"

namespace regpress::capture {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Manifest sample() {
  const Shape shape{.grid = {9, 1, 1},
                    .block = {16, 8, 1},
                    .dynamic_shared_bytes = 512,
                    .launches = 3,
                    .total_us = 30,
                    .recorded_launch = 3,
                    .parameters = std::string("\0\xff", 2),
                    .regions = {{.address = 0x7f0000000000, .bytes = 4, .chunks = {"a.1"}}}};
  return {.architecture = "sm_90", .kernels = {{.symbol = "outer_tile", .cubin = "k.cubin", .shapes = {shape}}}};
}

TEST(Capture, IsAnInputWithItsOwnBlockSize) {
  const Scratch folder;
  static_cast<void>(
      folder.write("code/k.cubin", testing::read_file(testing::source_path("examples/version_regression.cubin"))));
  write_manifest(folder.path(manifest_name), sample());
  const Shape shape = read_manifest(folder.path(manifest_name)).kernels.at(0).shapes.at(0);
  EXPECT_EQ(shape.parameters, std::string("\0\xff", 2));
  EXPECT_EQ(shape.regions.at(0).address, 0x7f0000000000);
  EXPECT_FALSE(shape.median_us);
  const Occupancy occupancy =
      report({.query = {.inputs = {folder.folder()}}}).rows.at(0).occupancy.value_or(Occupancy{});
  EXPECT_EQ(occupancy.block, 128);
  EXPECT_EQ(occupancy.dynamic_shared_bytes, 512);
}

TEST(Capture, RefusesALaterFormatAndAPathOutOfItsFolder) {
  EXPECT_THAT([] { parse_manifest(R"({"format": "regpress capture", "version": 3})"); },
              ThrowsMessage<Error>(HasSubstr("of format 3")));
  const Scratch folder;
  Manifest manifest = sample();
  manifest.kernels[0].ptx = "../other";
  write_manifest(folder.path(manifest_name), manifest);
  EXPECT_THAT([&] { read_manifest(folder.path(manifest_name)); },
              ThrowsMessage<Error>(HasSubstr("not the name of one of its files")));
}

TEST(Capture, OnlyThePagesThatALaunchDoesNotReadAreBlanked) {
  constexpr std::uint64_t page = PageUse::page_bytes;
  const Scratch folder;
  std::filesystem::create_directory(folder.path("memory"));
  ChunkWriter chunks(folder.folder(), UINT64_MAX);
  // Half a page, and then one that is untouched, read, overwritten, half written, and both read and overwritten.
  const std::size_t bytes = (5 * page) + (page / 2);
  Region region{.address = page / 2,
                .bytes = bytes,
                .chunks = {chunks.put(std::string(bytes, 'b'))},
                .result = {chunks.put(std::string(bytes, 'a'))}};
  constexpr std::uint64_t read = std::uint64_t{1} << 32U;
  blank_unread_pages(folder.folder(), region, {{0, 0, read, page, page / 2, read + page}}, chunks);
  const auto last_bytes = [&](const std::string& name) {
    std::string content(bytes, '?');
    read_chunk(folder.folder(), name, content);
    std::string each;
    for (std::size_t at = (page / 2) - 1; at < bytes; at += page) each += content[at];
    return each;
  };
  EXPECT_EQ(last_bytes(region.chunks.at(0)), std::string({'b', '\0', 'b', '\xff', 'b', 'b'}));
  EXPECT_EQ(last_bytes(region.result.at(0)), std::string({'a', '\0', 'a', 'a', 'a', 'a'}));
}

TEST(Capture, CompressedCodeIsReadBackOrRefused) {
  const Scratch folder;
  static_cast<void>(folder.write("code/k.cubin", std::string(1000, 'x')));
  const std::string name = compress_code(folder.folder(), "k.cubin");
  EXPECT_LT(std::filesystem::file_size(folder.path("code/" + name)), 100);
  EXPECT_EQ(read_code(folder.folder(), name)->bytes(), std::string(1000, 'x'));
  std::filesystem::resize_file(folder.path("code/" + name), 12);
  EXPECT_THAT([&] { read_code(folder.folder(), name); }, ThrowsMessage<Error>(HasSubstr("has changed")));
}

TEST(Capture, ChunksAreSharedLimitedAndChecked) {
  const Scratch folder;
  std::filesystem::create_directory(folder.path("memory"));
  ChunkWriter writer(folder.folder(), 40);
  const std::string zeros(100000, '\0');
  const std::string name = writer.put(zeros);
  EXPECT_EQ(writer.put(zeros), name);
  EXPECT_THAT([&] { writer.put("forty bytes that will not compress at all"); },
              ThrowsMessage<Error>(HasSubstr("--max-size")));
  std::string room(zeros.size(), 'x');
  read_chunk(folder.folder(), name, room);
  EXPECT_EQ(room, zeros);
  static_cast<void>(folder.write("memory/" + name, "other"));
  EXPECT_THAT([&] { read_chunk(folder.folder(), name, room); }, ThrowsMessage<Error>(HasSubstr("has changed")));
}

}  // namespace
}  // namespace regpress::capture
