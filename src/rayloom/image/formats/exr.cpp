#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <tbb/parallel_for.h>

#include <cstring>
#include <set>

#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"

namespace rayloom {
namespace {

class ExrStream final : public Imf::IStream {
public:
    explicit ExrStream(Bytes bytes) : IStream("texture"), bytes_(bytes) {}

    int64_t size() override { return static_cast<int64_t>(bytes_.size()); }
    uint64_t tellg() override { return position_; }
    void seekg(uint64_t position) override { position_ = position; }
    bool isStatelessRead() const override { return true; }

    int64_t read(void* to, uint64_t count, uint64_t offset) override {
        return static_cast<int64_t>(copyAt(bytes_, offset, count, to));
    }
    bool read(char* to, int count) override {
        if (read(to, count, position_) != count) throw Iex::InputExc("it ends early");
        position_ += count;
        return position_ < bytes_.size();
    }

private:
    Bytes bytes_;
    uint64_t position_ = 0;
};

/// Prints nothing, and uses none of OpenEXR's threads.
struct OpenedExr {
    ExrStream stream;
    Imf::MultiPartInputFile file;

    explicit OpenedExr(Bytes bytes)
        : stream(bytes),
          file("texture",
               Imf::ContextInitializer()
                   .setInputStream(&stream)
                   .setErrorHandler([](exr_const_context_t, exr_result_t, const char*) {})
                   .disableChunkReconstruction(true),
               0) {}
};

/// The channels that make the texture.
struct Selection {
    /// From the best to the worst.
    enum class Rank : uint8_t { Unlayered, MainLayer, OtherLayer, AnyChannel };

    Rank rank;
    int part;
    std::string layer;
    std::vector<std::string> channels;
    bool hasChroma = false;
};

std::optional<Selection> selectIn(const Imf::ChannelList& list, int part, const std::string& layer) {
    const std::string prefix = layer.empty() ? "" : layer + ".";
    const auto has = [&](const char* name) { return list.findChannel(prefix + name) != nullptr; };
    const auto endsWith = [&](const char* name) { return layer.ends_with(name); };
    const bool isMain = std::ranges::any_of(std::array{"Combined", "rgba", "RGBA", "beauty", "Beauty"}, endsWith);
    using enum Selection::Rank;
    Selection selection{layer.empty() ? Unlayered : isMain ? MainLayer : OtherLayer, part, layer};

    using Names = std::array<const char*, 4>;
    for (const auto& [red, green, blue, alpha] :
         {Names{"R", "G", "B", "A"}, Names{"r", "g", "b", "a"}, Names{"red", "green", "blue", "alpha"},
          Names{"X", "Y", "Z", "A"}, Names{"x", "y", "z", "a"}}) {
        const bool isVector = std::tolower(*red) == 'x';
        const int count = int{has(red)} + int{has(green)} + int{has(blue)};
        if (count == 0 || (isVector && (!has(green) || (has(red) && count < 3)))) continue;
        // Y with no X is luminance.
        if (isVector ? !has(red) : count == 1) {
            selection.channels = {prefix + (has(red) ? red : has(green) ? green : blue)};
        } else {
            selection.channels = {prefix + red, prefix + green, prefix + blue};
        }
        if (has(alpha)) selection.channels.push_back(prefix + alpha);
        selection.hasChroma = isVector && has("RY") && has("BY");
        return selection;
    }
    return {};
}

/// The best first.
std::vector<Selection> selections(const Imf::MultiPartInputFile& file) {
    std::vector<Selection> found;
    for (int part = 0; part < file.parts(); ++part) {
        const Imf::Header& header = file.header(part);
        if (header.hasType() && Imf::isDeepData(header.type())) continue;
        std::set<std::string> layers;
        header.channels().layers(layers);
        layers.insert("");
        for (const std::string& layer : layers) {
            if (const auto selection = selectIn(header.channels(), part, layer)) found.push_back(*selection);
        }
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
            found.push_back({Selection::Rank::AnyChannel, part, "", {channel.name()}});
    }
    if (found.empty()) throw Error("a deep EXR cannot be a texture");
    std::ranges::stable_sort(found, {}, &Selection::rank);
    return found;
}

TextureImage imageFor(const Imath::Box2i& window, size_t channels) {
    return checkedImage(int64_t{window.max.x} - window.min.x + 1, int64_t{window.max.y} - window.min.y + 1,
                        static_cast<int64_t>(channels), TexelType::Float);
}

void readAttributes(const Imf::Header& header, ImageFile& file) {
    if (Imf::hasWrapmodes(header)) applyWrapModes(Imf::wrapmodes(header), file);
    file.isCubeMap = Imf::hasEnvmap(header) && Imf::envmap(header) == Imf::ENVMAP_CUBE;
    if (Imf::hasChromaticities(header)) {
        const Imf::Chromaticities& given = Imf::chromaticities(header);
        const auto xy = [](const Imath::V2f& point) { return Vec2{point.x, point.y}; };
        file.encoding.primaries = {xy(given.red), xy(given.green), xy(given.blue), xy(given.white)};
    }
    if (!Imf::hasColorInteropID(header)) return;
    const std::string& name = Imf::colorInteropID(header);
    if (const auto named = ColorEncoding::named(name)) {
        file.encoding = *named;
    } else if (!Imf::hasChromaticities(header)) {
        file.unreadEncoding = format("colour space '{}'", name);
    }
}

/// Copies the part of `window`, whose texels run from the top, that lies within the picture's `display` window.
void place(const float* texels, const Imath::Box2i& window, const Imath::Box2i& display, TextureImage& image) {
    const int64_t left = max(window.min.x, display.min.x);
    const int64_t count = min(window.max.x, display.max.x) - left + 1;
    for (int64_t y = max(window.min.y, display.min.y); count > 0 && y <= min(window.max.y, display.max.y); ++y) {
        const int64_t from = (y - window.min.y) * (window.size().x + 1) + left - window.min.x;
        const int64_t to = (display.max.y - y) * image.width + left - display.min.x;
        std::memcpy(&image.texels[to * texelBytes(image)], texels + from * image.channels, count * texelBytes(image));
    }
}

/// In bands of rows on all cores. A band is a whole number of chunks under every compression.
void readChannels(Bytes bytes, const Selection& selection, const Imath::Box2i& data, const Imath::Box2i& display,
                  TextureImage& image) {
    constexpr int kBandRows = 256;
    tbb::parallel_for(0, data.size().y / kBandRows + 1, [&](int index) {
        Imath::Box2i band = data;
        band.min.y += index * kBandRows;
        band.max.y = band.min.y + min(kBandRows - 1, data.max.y - band.min.y);
        TextureImage rows = imageFor(band, image.channels);
        allocate(rows);
        Imf::FrameBuffer frame;
        for (size_t i = 0; i < selection.channels.size(); ++i) {
            frame.insert(selection.channels[i], Imf::Slice::Make(Imf::FLOAT, &valuesOf<float>(rows)[i], band,
                                                                 texelBytes(rows), rowBytes(rows)));
        }
        OpenedExr opened(bytes);
        Imf::InputPart part(opened.file, selection.part);
        part.setFrameBuffer(frame);
        part.readPixels(band.min.y, band.max.y);
        place(valuesOf<float>(rows).data(), band, display, image);
    });
}

void readLuminanceAndChroma(Bytes bytes, const Selection& selection, const Imath::Box2i& data,
                            const Imath::Box2i& display, TextureImage& image) {
    ExrStream stream(bytes);
    Imf::RgbaInputFile file(selection.part, stream, selection.layer, 0);
    const size_t width = data.size().x + 1;
    std::vector<Imf::Rgba> halves(width * (data.size().y + 1));
    file.setFrameBuffer(Imf::ComputeBasePointer(halves.data(), data), 1, width);
    file.readPixels(data.min.y, data.max.y);
    std::vector<float> texels;
    for (const Imf::Rgba& texel : halves) {
        const std::array<float, 4> rgba{texel.r, texel.g, texel.b, texel.a};
        texels.insert(texels.end(), rgba.begin(), rgba.begin() + image.channels);
    }
    place(texels.data(), data, display, image);
}

ImageFile readExr(Bytes bytes, Reading reading) {
    const OpenedExr opened(bytes);
    const std::vector<Selection> found = selections(opened.file);
    const Selection& selection = found.front();
    const Imf::Header& header = opened.file.header(selection.part);
    ImageFile file;
    readAttributes(header, file);
    if (found.size() > 1 && selection.rank > Selection::Rank::MainLayer && found[1].rank == selection.rank)
        file.doubts.push_back(format("it has no R, G and B of its own, so '{}' is read", selection.channels.front()));

    const size_t channels = selection.channels.size() + (selection.hasChroma ? 2 : 0);
    const Imath::Box2i& data = header.dataWindow();
    const Imath::Box2i& display = file.isCubeMap ? data : header.displayWindow();
    file.image = imageFor(display, channels);
    // OpenEXR allocates for these too.
    const int32_t dataWidth = imageFor(data, channels).width;
    if (header.hasTileDescription()) {
        const Imf::TileDescription& tile = header.tileDescription();
        checkedImage(max<int64_t>(tile.xSize, dataWidth), tile.ySize, 4, TexelType::Float);
    }
    if (reading == Reading::Header) return file;

    allocate(file.image);
    if (data != display) std::ranges::fill(file.image.texels, std::byte{});
    // Also for chroma, whose reader would print what is wrong with a damaged file.
    readChannels(bytes, selection, data, display, file.image);
    if (selection.hasChroma) readLuminanceAndChroma(bytes, selection, data, display, file.image);
    return file;
}

}  // namespace

ImageFile decodeExr(Bytes bytes, Reading reading) {
    try {
        return readExr(bytes, reading);
    } catch (const Iex::BaseExc& error) {
        failAsDamaged(error.what());
    }
}

}  // namespace rayloom
