// Output files appear whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

namespace rayloom::job {

/// Throws now what `writeFile` would throw for want of a folder or of permission.
void checkWritable(const std::filesystem::path& file);

/// Writes beside the file, then renames. A device or a pipe is written to as it is.
void writeFile(const std::filesystem::path& file, std::string_view bytes);

}  // namespace rayloom::job
