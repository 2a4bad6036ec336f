#include "rayloom/hydra/texture_loader.h"

#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/usdShade/udimUtils.h>
#include <tbb/parallel_for_each.h>

#include "rayloom/hydra/image_file.h"

namespace rayloom::hydra {
namespace {

constexpr int kTileCount = kTilesASide * kTilesASide;

TextureRequest tileOf(const TextureRequest& set, int tile) {
    return {UsdShadeUdimUtils::ReplaceUdimPattern(set.file, std::to_string(1001 + tile)), set.colorSpace};
}

}  // namespace

TextureLoader::TextureLoader(Textures& textures, std::span<const TextureRequest> requests) : TextureLoader(textures) {
    for (const TextureRequest& request : requests) {
        if (!files_.try_emplace(request).second || !UsdShadeUdimUtils::IsUdimIdentifier(request.file)) continue;
        files_[request].failure = "it has no tiles";
        for (int tile = 0; tile < kTileCount; ++tile) {
            if (const TextureRequest each = tileOf(request, tile); ArGetResolver().Resolve(each.file))
                files_.try_emplace(each);
        }
    }
    std::vector<std::pair<const TextureRequest, File>*> pending;
    for (auto& file : files_) {
        if (file.second.failure.empty()) pending.push_back(&file);
    }
    // A few at a time, so that the decoded images are never all in memory at once.
    const size_t batchSize = size_t{2} * tbb::this_task_arena::max_concurrency();
    for (size_t first = 0; first < pending.size(); first += batchSize)
        load(std::span(pending).subspan(first, min(batchSize, pending.size() - first)));
}

void TextureLoader::load(std::span<std::pair<const TextureRequest, File>*> batch) {
    const auto attempt = [](File& file, const auto& step) {
        if (file.failure.empty()) file.failure = faultIn(step).value_or("");
    };
    tbb::parallel_for_each(batch, [&](auto* entry) {
        auto& [request, file] = *entry;
        attempt(file, [&] {
            file.colorSpace = request.colorSpace ? *request.colorSpace : detectColorSpace(request.file);
            if (!textures_->contains(request.file, file.colorSpace)) file.image = readImage(request.file);
        });
    });
    for (auto* entry : batch) {
        auto& [request, file] = *entry;
        attempt(file, [&] {
            file.id =
                textures_->add(request.file, file.colorSpace, [&] { return std::move(file.image).value_or(Image{}); });
        });
        file.image.reset();
    }
}

TextureLoader::~TextureLoader() {
    for (const TextureId set : tileSets_) textures_->release(set);
    for (const auto& [request, file] : files_) textures_->release(file.id);
}

TextureId TextureLoader::get(const TextureRequest& request, Problems& problems) {
    const auto idOf = [&](const TextureRequest& each) {
        const File& file = files_.at(each);
        if (file.id == TextureId::None)
            problems.push_back(text("cannot read texture '{}': {}", each.file, file.failure));
        return file.id;
    };
    if (!UsdShadeUdimUtils::IsUdimIdentifier(request.file)) return idOf(request);

    std::array<TextureId, kTileCount> tiles{};
    for (int tile = 0; tile < kTileCount; ++tile)
        tiles[tile] = files_.contains(tileOf(request, tile)) ? idOf(tileOf(request, tile)) : TextureId::None;
    if (std::ranges::count(tiles, TextureId::None) == kTileCount) return idOf(request);
    return tileSets_.emplace_back(textures_->addTiles(tiles));
}

}  // namespace rayloom::hydra
