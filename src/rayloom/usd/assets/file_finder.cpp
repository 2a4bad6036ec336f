#include "rayloom/usd/assets/file_finder.h"

#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/sdf/zipFile.h>

#include <filesystem>
#include <set>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

std::vector<std::string> FileFinder::find(const std::string& path) {
    constexpr size_t kLongestPath = 4096;
    if (path.empty() || path.size() > kLongestPath) return {};
    if (const ArResolvedPath exact = ArGetResolver().Resolve(path)) return {exact};
    const bool isPackaged = ArIsPackageRelativePath(path);
    const std::filesystem::path plain = std::filesystem::path(path).lexically_normal();
    if (!isPackaged && (!plain.is_absolute() || !plain.has_relative_path())) return {};
    const auto [outer, name] = isPackaged ? ArSplitPackageRelativePathInner(path)
                                          : std::pair{plain.parent_path().string(), plain.filename().string()};

    // Links to one file are no ambiguity.
    std::set<std::string> targets;
    std::vector<std::string> found;
    for (const std::string& container : find(outer)) {
        const auto [first, last] = list(container, isPackaged).equal_range(TfStringToLowerAscii(name));
        for (auto entry = first; entry != last; ++entry) {
            std::error_code failure;
            const std::string target = std::filesystem::canonical(entry->second, failure);
            if (isPackaged || (!failure && targets.insert(target).second)) found.push_back(entry->second);
        }
    }
    std::ranges::sort(found);
    return found;
}

const FileFinder::Listing& FileFinder::list(const std::string& container, bool isPackage) {
    const auto [entry, isNew] = listings_.try_emplace(container);
    Listing& listing = entry->second;
    if (!isNew) return listing;
    if (!isPackage) {
        std::error_code ignored;
        for (const auto& file : std::filesystem::directory_iterator(container, ignored))
            listing.emplace(TfStringToLowerAscii(file.path().filename()), file.path());
    } else if (const std::shared_ptr<ArAsset> asset = ArGetResolver().OpenAsset(ArResolvedPath(container))) {
        for (const std::string& name : SdfZipFile::Open(asset))
            listing.emplace(TfStringToLowerAscii(TfStringReplace(name, "\\", "/")),
                            ArJoinPackageRelativePath(container, name));
    }
    return listing;
}

}  // namespace rayloom::usd
