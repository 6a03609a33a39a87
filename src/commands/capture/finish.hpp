// The steps from what the capture library left in a folder to a finished capture.
#pragma once

#include "capture/chunks.hpp"
#include "commands/capture/capture.hpp"

namespace regpress {

std::vector<std::filesystem::path> files_with_extension(const std::filesystem::path& folder,
                                                        std::string_view extension);

// One for each process of the program, with the launches in its graphs recorded.
std::vector<capture::Manifest> process_manifests(const std::filesystem::path& folder, const CaptureOptions& options);

// Processes that ran the same code share one kernel. The kernel with the most time comes first.
capture::Manifest merged(std::vector<capture::Manifest> processes);

void attach_ptx(capture::Manifest& manifest, const std::filesystem::path& code);

// Writes the manifest, and calls `work` for each recorded launch, on as many threads as a small GPU has room for.
void replay_each(const std::filesystem::path& folder, const capture::Manifest& manifest, const Progress& progress,
                 std::string_view task, const std::function<void(std::size_t kernel, std::size_t shape)>& work);

// Keeps only the recorded launches that matter, and whose replay gives what the program got.
void confirm_launches(const std::filesystem::path& folder, capture::Manifest& manifest, const CaptureOptions& options);

// Fills with one byte the pages that the launch did not read, so that they take no room.
void blank_unread_pages(const std::filesystem::path& folder, capture::Region& region, const PageUse& use,
                        capture::ChunkWriter& chunks);
// Does so for each large launch that has PTX, and keeps the result if its replay is as good as before.
void trim_launches(const std::filesystem::path& folder, capture::Manifest& manifest, const Progress& progress);

}  // namespace regpress
