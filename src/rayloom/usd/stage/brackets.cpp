#include "rayloom/usd/stage/brackets.h"

#include <pxr/base/arch/fileSystem.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/work/withScopedParallelism.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/sdf/zipFile.h>
#include <pxr/usd/usd/stage.h>
#include <tbb/concurrent_set.h>
#include <tbb/concurrent_vector.h>
#include <tbb/parallel_for_each.h>

namespace rayloom::usd {
namespace {

namespace fs = std::filesystem;
using AssetPaths = std::set<std::string>;
using HeldLayers = tbb::concurrent_vector<SdfLayerRefPtr>;

constexpr int64_t kMostBrackets = 2000;

bool isLayer(const std::string& path) { return !path.empty() && UsdStage::IsSupportedFile(path); }

struct Quoted {
    std::string_view content;
    size_t length;
};

/// The string or asset path that `text` starts with.
Quoted quotedAt(std::string_view text) {
    const std::string_view quote = text.substr(0, text.starts_with(std::string(3, text.front())) ? 3 : 1);
    const bool hasEscapes = quote != "@";
    size_t end = quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote)) end += hasEscapes && text[end] == '\\' ? 2 : 1;
    return {text.substr(quote.size(), end - quote.size()), end + quote.size()};
}

/// Leaves out value clips: there can be thousands, of which a frame reads one.
AssetPaths checkText(const std::string& name, std::string_view text) {
    if (!text.starts_with('#')) return {};
    AssetPaths assets;
    int64_t depth = 0;
    bool inClips = false;
    for (size_t i = 0; i < text.size(); ++i) {
        switch (text[i]) {
        case '{':
        case '[':
        case '(':
            if (++depth > kMostBrackets)
                throw Error("cannot read '{}': its brackets nest more than {} deep", name, kMostBrackets);
            break;
        case '}':
        case ']':
        case ')': depth = max<int64_t>(depth - 1, 0); break;
        case '=': inClips = text.substr(0, text.find_last_not_of(" \t", i - 1) + 1).ends_with("assetPaths"); break;
        case '#': i = min(text.size(), text.find('\n', i)); break;
        case '/':
            if (text.substr(i).starts_with("//"))
                i = min(text.size(), text.find('\n', i));
            else if (text.substr(i).starts_with("/*"))
                i = min(text.size(), text.find("*/", i + 2)) + 1;
            break;
        case '"':
        case '\'':
        case '@': {
            const Quoted quoted = quotedAt(text.substr(i));
            if (text[i] == '@' && !inClips) assets.emplace(quoted.content);
            i += quoted.length - 1;
            break;
        }
        default: break;
        }
    }
    return assets;
}

/// A package holds all that it uses, uncompressed.
void checkPackage(const std::string& name, std::string_view bytes) {
    const SdfZipFile package = SdfZipFile::Open(name);
    for (auto member = package.begin(); member != package.end(); ++member) {
        const SdfZipFile::FileInfo info = member.GetFileInfo();
        if (isLayer(*member))
            checkText(format("{}[{}]", name, *member), bytes.substr(min(info.dataOffset, bytes.size()), info.size));
    }
}

/// Returns the assets that the file names.
AssetPaths checkFile(const std::string& name, HeldLayers& held) {
    const ArchConstFileMapping mapping = ArchMapFileReadOnly(name);
    const std::string_view bytes(mapping.get(), mapping ? ArchGetFileMappingLength(mapping) : 0);
    if (bytes.starts_with("PK")) checkPackage(name, bytes);
    if (!bytes.starts_with("PXR-USDC")) return checkText(name, bytes);
    const TfErrorMark damage;
    const SdfLayerRefPtr layer = SdfLayer::FindOrOpen(name);
    AssetPaths assets = layer ? layer->GetCompositionAssetDependencies() : AssetPaths{};
    // A damaged layer is let go, so that the stage reads it again and reports it, if it uses it.
    if (!damage.Clear() && layer) held.push_back(layer);
    return assets;
}

}  // namespace

SdfLayerRefPtrVector checkBrackets(const fs::path& root) {
    HeldLayers held;
    tbb::concurrent_set<fs::path> seen;
    const auto visit = [&](const fs::path& file, tbb::feeder<fs::path>& more) {
        std::error_code missing;
        if (!fs::is_regular_file(file, missing) || !seen.insert(fs::canonical(file, missing)).second) return;
        for (const std::string& asset : checkFile(file.string(), held)) {
            const std::string outer = ArSplitPackageRelativePathOuter(asset).first;
            if (isLayer(outer)) more.add((file.parent_path() / outer).lexically_normal());
        }
    };
    // This lets go of Python's lock, which OpenUSD may want on another thread.
    WorkWithScopedParallelism([&] { tbb::parallel_for_each(std::array{root}, visit); });
    return {held.begin(), held.end()};
}

}  // namespace rayloom::usd
