#include "rayloom/usd/assets/texture_loader.h"

#include <pxr/usd/usdShade/udimUtils.h>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

namespace rayloom::usd {
namespace {

TextureRequest tileOf(TextureRequest set, int tile) {
    for (std::string* path : {&set.file, &set.anchored})
        *path = UsdShadeUdimUtils::ReplaceUdimPattern(*path, std::to_string(1001 + tile));
    return set;
}

}  // namespace

TextureLoader::TextureLoader(Textures& textures, std::span<const TextureRequest> requests) : TextureLoader(textures) {
    if (requests.empty()) return;
    locate(requests);
    load(readHeaders());
}

TextureLoader::~TextureLoader() {
    for (const TextureId id : made_) textures_->release(id);
    for (const auto& [request, entry] : entries_) textures_->release(entry.id);
}

void TextureLoader::locate(std::span<const TextureRequest> requests) {
    FileFinder finder;
    for (const TextureRequest& request : requests) {
        if (entries_.contains(request)) continue;
        if (!UsdShadeUdimUtils::IsUdimIdentifier(request.file)) {
            entries_[request].file.locate(request, finder);
            continue;
        }
        entries_[request].failure = "it has no tiles";
        for (int tile = 0; tile < kTileCount; ++tile) {
            const TextureRequest each = tileOf(request, tile);
            if (TextureFile file; file.locate(each, finder)) entries_[each].file = std::move(file);
        }
    }
}

std::vector<TextureLoader::Entry*> TextureLoader::readHeaders() {
    tbb::parallel_for_each(entries_, [](std::pair<const TextureRequest, Entry>& each) {
        each.second.attempt([&] { each.second.file.readHeader(each.first); });
    });
    std::map<TextureFile::Key, const Entry*> firsts;
    std::vector<Entry*> absent;
    for (auto& [request, entry] : entries_) {
        if (!entry.failure.empty()) continue;
        entry.loadedBy = firsts.try_emplace(entry.file.key(), &entry).first->second;
        if (entry.loadedBy != &entry) continue;
        if (const auto& [name, colorSpace] = entry.file.key(); textures_->contains(name, colorSpace)) {
            entry.id = textures_->add(name, colorSpace, nullptr);
        } else {
            absent.push_back(&entry);
        }
    }
    return absent;
}

void TextureLoader::load(std::span<Entry* const> entries) {
    auto place = entries.begin();
    const auto next = [&](tbb::flow_control& flow) {
        return place == entries.end() ? (flow.stop(), nullptr) : *place++;
    };
    // Isolated, or a thread would start on another file while it waits for its helpers.
    const auto isolated = [](Entry* entry, const auto& work) {
        entry->attempt([&] { tbb::this_task_arena::isolate(work); });
    };
    const auto decode = [&](Entry* entry) {
        isolated(entry, [&] { entry->image = entry->file.readTexels(); });
        return entry;
    };
    const auto upload = [&](Entry* entry) {
        const TextureFile::Key& key = entry->file.key();
        isolated(entry, [&] {
            entry->id = textures_->add(key.first, key.second, [&] { return std::exchange(entry->image, {}); });
        });
    };
    // Only a few decoded images are in memory at a time.
    tbb::parallel_pipeline(size_t{2} * tbb::this_task_arena::max_concurrency(),
                           tbb::make_filter<void, Entry*>(tbb::filter_mode::serial_in_order, next) &
                               tbb::make_filter<Entry*, Entry*>(tbb::filter_mode::parallel, decode) &
                               tbb::make_filter<Entry*, void>(tbb::filter_mode::serial_in_order, upload));
}

TextureId TextureLoader::idOf(const TextureRequest& request, Problems& problems) const {
    const Entry& entry = entries_.at(request);
    std::ranges::copy(entry.file.problems(), std::back_inserter(problems));
    if (entry.loadedBy->id == TextureId::None)
        problems.push_back(format("cannot read texture '{}': {}", request.file, entry.loadedBy->failure));
    return entry.loadedBy->id;
}

TextureId TextureLoader::addConstant(Vec4 color) {
    const auto bytes = std::as_bytes(std::span(&color, 1));
    const std::string name = "constant " + std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return made_.emplace_back(textures_->add(name, ColorSpace::Linear, [&] {
        return TextureImage{1, 1, 4, TexelType::Float, {bytes.begin(), bytes.end()}};
    }));
}

TextureId TextureLoader::get(const TextureRequest& request, Problems& problems, Vec4 fallback) {
    if (!UsdShadeUdimUtils::IsUdimIdentifier(request.file)) return idOf(request, problems);

    TileSet set{};
    for (int tile = 0; tile < kTileCount; ++tile) {
        const TextureRequest each = tileOf(request, tile);
        set.tiles[tile] = entries_.contains(each) ? idOf(each, problems) : TextureId::None;
    }
    if (std::ranges::count(set.tiles, TextureId::None) == kTileCount) return idOf(request, problems);
    set.fallback = addConstant(fallback);
    return made_.emplace_back(textures_->addTiles(set));
}

}  // namespace rayloom::usd
