// Output files appear whole or not at all.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string_view>

namespace rayloom::job {

/// The same for all of a file's names.
using FileId = std::pair<dev_t, ino_t>;
/// Empty if there is no such file.
std::optional<FileId> idOf(const std::filesystem::path& file);

/// Where a name leads, with every link followed, also to a file that is not there yet.
std::filesystem::path destinationOf(const std::filesystem::path& file);

/// Whether a file is open as one of this process's streams, and has other text or will get some.
bool isLog(const std::filesystem::path& file);

/// Throws now what `writeFile` would throw for want of a folder or of permission.
void checkWritable(const std::filesystem::path& file);

/// Writes beside the file, then renames. A device or a pipe is written to as it is, and a file that is open as one of
/// this process's streams is appended to.
void writeFile(const std::filesystem::path& file, std::string_view bytes);

}  // namespace rayloom::job
