#pragma once

#include <map>
#include <string>
#include <vector>

namespace rayloom::usd {

/// Finds files as Windows would, whatever the letter case. It lists each folder or USDZ package once.
class FileFinder {
public:
    /// The file at an absolute or package-relative path or, failing that, all whose paths differ only in case.
    std::vector<std::string> find(const std::string& path);

private:
    /// Paths, by their names in lower case.
    using Listing = std::multimap<std::string, std::string>;

    const Listing& list(const std::string& container, bool isPackage);

    std::map<std::string, Listing> listings_;
};

}  // namespace rayloom::usd
