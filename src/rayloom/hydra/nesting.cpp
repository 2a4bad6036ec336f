#include "rayloom/hydra/nesting.h"

#include <pxr/base/arch/fileSystem.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/pointInstancer.h>

namespace rayloom::hydra {
namespace {

constexpr size_t kMostPrimLevels = 1000;
constexpr size_t kMostInstancerLevels = 64;
constexpr int64_t kMostBrackets = 2000;

/// The length of the string or asset path that `text` starts with.
size_t quotedLength(std::string_view text) {
    const std::string_view quote = text.substr(0, text.starts_with(std::string(3, text.front())) ? 3 : 1);
    const bool hasEscapes = quote != "@";
    size_t end = quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote)) end += hasEscapes && text[end] == '\\' ? 2 : 1;
    return end + quote.size();
}

void checkBelow(const UsdPrim& root) {
    std::vector<SdfPath> instancers;
    // Hydra also goes into the overs that hold prototypes.
    for (const UsdPrim& prim : UsdPrimRange(root, UsdPrimIsActive)) {
        const SdfPath path = prim.GetPath();
        while (!instancers.empty() && !path.HasPrefix(instancers.back())) instancers.pop_back();
        if (prim.IsA<UsdGeomPointInstancer>()) instancers.push_back(path);
        if (instancers.size() > kMostInstancerLevels)
            throw Error("{}: point instancers nest more than {} deep", instancers.front().GetString(),
                        kMostInstancerLevels);
        if (path.GetPathElementCount() > kMostPrimLevels)
            throw Error("{}: prims nest more than {} deep", path.GetPrefixes().front().GetString(), kMostPrimLevels);
    }
}

}  // namespace

void checkBrackets(const std::filesystem::path& file) {
    const ArchConstFileMapping mapping = ArchMapFileReadOnly(file.string());
    const std::string_view text(mapping.get(), mapping ? ArchGetFileMappingLength(mapping) : 0);
    if (!text.starts_with('#')) return;
    int64_t depth = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        switch (text[i]) {
        case '{':
        case '[':
        case '(':
            if (++depth > kMostBrackets) throw Error("its brackets nest more than {} deep", kMostBrackets);
            break;
        case '}':
        case ']':
        case ')': depth = max<int64_t>(depth - 1, 0); break;
        case '#': i = min(text.size(), text.find('\n', i)); break;
        case '/':
            if (text.substr(i).starts_with("//"))
                i = min(text.size(), text.find('\n', i));
            else if (text.substr(i).starts_with("/*"))
                i = min(text.size(), text.find("*/", i + 2)) + 1;
            break;
        case '"':
        case '\'':
        case '@': i += quotedLength(text.substr(i)) - 1; break;
        default: break;
        }
    }
}

void checkPrimNesting(const UsdStageRefPtr& stage) {
    checkBelow(stage->GetPseudoRoot());
    std::ranges::for_each(stage->GetPrototypes(), checkBelow);
}

}  // namespace rayloom::hydra
