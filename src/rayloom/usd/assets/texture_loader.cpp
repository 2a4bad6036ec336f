#include "rayloom/usd/assets/texture_loader.h"

#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/usdShade/udimUtils.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <set>

#include "rayloom/image/color_encoding.h"
#include "rayloom/usd/assets/image_file.h"

namespace rayloom::usd {
namespace {

constexpr int kTileCount = kTilesASide * kTilesASide;

TextureRequest tileOf(const TextureRequest& set, int tile) {
    TextureRequest each = set;
    each.file = UsdShadeUdimUtils::ReplaceUdimPattern(set.file, std::to_string(1001 + tile));
    return each;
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
    if (!files_.empty()) load();
}

void TextureLoader::load() {
    using Entry = std::pair<const TextureRequest, File>;
    // Asked beforehand, since the scene changes while files are decoded.
    std::set<std::pair<std::string, ColorSpace>> present;
    for (const auto& [request, file] : files_) {
        for (const ColorSpace space : {ColorSpace::Linear, ColorSpace::Srgb}) {
            if (textures_->contains(request.file, space)) present.insert({request.file, space});
        }
    }
    const auto step = [](const auto& work) {
        return [work](Entry* entry) {
            File& file = entry->second;
            if (file.failure.empty()) file.failure = faultIn([&] { work(entry->first, file); }).value_or("");
            return entry;
        };
    };
    auto place = files_.begin();
    const auto next = [&](tbb::flow_control& flow) {
        return place == files_.end() ? (flow.stop(), nullptr) : &*place++;
    };
    const auto decode = step([&](const TextureRequest& request, File& file) {
        if (const auto encoding = ColorEncoding::named(request.colorSpace)) {
            file.colorSpace = encoding->transfer == kSrgbTransfer ? ColorSpace::Srgb : ColorSpace::Linear;
        } else if (request.use != TextureUse::Data) {
            file.colorSpace = detectColorSpace(request.file);
        }
        if (!present.contains({request.file, file.colorSpace})) file.image = readImage(request.file);
    });
    const auto upload = step([&](const TextureRequest& request, File& file) {
        TextureImage image = std::exchange(file.image, {});
        // Or this thread would start to decode another file while it waits for its helpers.
        tbb::this_task_arena::isolate(
            [&] { file.id = textures_->add(request.file, file.colorSpace, [&] { return std::move(image); }); });
    });
    // Only a few decoded images are in memory at a time.
    tbb::parallel_pipeline(size_t{2} * tbb::this_task_arena::max_concurrency(),
                           tbb::make_filter<void, Entry*>(tbb::filter_mode::serial_in_order, next) &
                               tbb::make_filter<Entry*, Entry*>(tbb::filter_mode::parallel, decode) &
                               tbb::make_filter<Entry*, void>(tbb::filter_mode::serial_in_order, upload));
}

TextureLoader::~TextureLoader() {
    for (const TextureId set : tileSets_) textures_->release(set);
    for (const auto& [request, file] : files_) textures_->release(file.id);
}

TextureId TextureLoader::get(const TextureRequest& request, Problems& problems) {
    const auto idOf = [&](const TextureRequest& each) {
        const File& file = files_.at(each);
        if (file.id == TextureId::None)
            problems.push_back(format("cannot read texture '{}': {}", each.file, file.failure));
        return file.id;
    };
    if (!UsdShadeUdimUtils::IsUdimIdentifier(request.file)) return idOf(request);

    std::array<TextureId, kTileCount> tiles{};
    for (int tile = 0; tile < kTileCount; ++tile)
        tiles[tile] = files_.contains(tileOf(request, tile)) ? idOf(tileOf(request, tile)) : TextureId::None;
    if (std::ranges::count(tiles, TextureId::None) == kTileCount) return idOf(request);
    return tileSets_.emplace_back(textures_->addTiles(tiles));
}

}  // namespace rayloom::usd
