#include <ImfChannelList.h>
#include <ImfStandardAttributes.h>
#include <gtest/gtest.h>

#include <random>

#include "rayloom/image/cube_map.h"
#include "rayloom/image/image_file.h"
#include "rayloom/image/texels.h"
#include "support/image_files.h"

namespace rayloom::test {
namespace {

/// From a copy of the exact size, so that AddressSanitizer sees a read past the end.
ImageFile decode(const std::string& bytes, Reading reading = Reading::Everything) {
    const std::vector<char> copy(bytes.begin(), bytes.end());
    return decodeImage(std::as_bytes(std::span(copy)), reading);
}

std::string refusalOf(const std::string& bytes) {
    try {
        decode(bytes);
        return "";
    } catch (const Error& error) {
        return error.what();
    }
}

/// As stored, from 0 to 1, with `y` from the top.
float storedAt(TextureImage& image, int x, int y, int channel = 0) {
    const size_t index = (size_t{1} * (image.height - 1 - y) * image.width + x) * image.channels + channel;
    if (image.type == TexelType::Float) return valuesOf<float>(image)[index];
    return image.type == TexelType::Byte ? static_cast<float>(valuesOf<uint8_t>(image)[index]) / 255
                                         : static_cast<float>(valuesOf<uint16_t>(image)[index]) / 65535;
}

class EachFormat : public ::testing::TestWithParam<std::string> {
protected:
    static std::vector<std::pair<std::string, std::string>> variants() {
        std::vector<std::pair<std::string, std::string>> found;
        std::ranges::copy_if(cardFiles(), std::back_inserter(found),
                             [](const auto& file) { return file.first.starts_with(GetParam()); });
        EXPECT_GE(found.size(), 2);
        return found;
    }
};
INSTANTIATE_TEST_SUITE_P(Images, EachFormat,
                         ::testing::Values("avif", "bmp", "exr", "hdr", "jpeg", "png", "tga", "tiff", "webp"),
                         [](const auto& format) { return format.param; });

TEST_P(EachFormat, GivesTheCardTheRightWayUp) {
    for (const auto& [name, bytes] : variants()) {
        ImageFile file = decode(bytes);
        ASSERT_EQ(std::pair(file.image.width, file.image.height), std::pair(kCardWidth, kCardHeight)) << name;
        ASSERT_GE(file.image.channels, 3) << name;
        EXPECT_TRUE(file.doubts.empty() && file.unreadEncoding.empty()) << name;
        EXPECT_EQ(decode(bytes, Reading::Header).encoding.transfer, file.encoding.transfer) << name;
        for (const auto& [x, y] : {std::pair{2, 2}, {45, 2}, {2, 29}, {45, 29}}) {
            for (int channel = 0; channel < file.image.channels; ++channel)
                EXPECT_NEAR(storedAt(file.image, x, y, channel), cardAt(x, y)[channel], 0.03) << name;
        }
    }
}

TEST_P(EachFormat, ACutFileIsRefusedOrHasAllItsTexels) {
    for (const auto& [name, bytes] : variants()) {
        const TextureImage whole = decode(bytes).image;
        for (size_t end = bytes.size() - 1; end < bytes.size(); end -= 1 + (bytes.size() - end) / 16) {
            const std::string cut = bytes.substr(0, end);
            EXPECT_TRUE(!refusalOf(cut).empty() || decode(cut).image.texels == whole.texels) << name << " at " << end;
        }
    }
}

TEST_P(EachFormat, DamageGivesAnErrorOrAWholeImage) {
    const char* wanted = std::getenv("RAYLOOM_CASES");
    const int cases = wanted != nullptr ? std::stoi(wanted) : 200;
    const auto files = variants();
    for (int seed = 0; seed < cases; ++seed) {
        std::mt19937 random(seed);
        std::string bytes = files[seed % files.size()].second;
        for (size_t flips = 1 + random() % 4; flips > 0; --flips) {
            // Headers are at one end or the other.
            const size_t depth = random() % (random() % 2 == 0 ? bytes.size() : min<size_t>(bytes.size(), 400));
            char& byte = bytes[random() % 4 == 0 ? bytes.size() - 1 - depth : depth];
            byte = static_cast<char>(byte ^ (random() % 2 == 0 ? 1U << random() % 8 : random()));
        }
        if (random() % 4 == 0) bytes.resize(random() % bytes.size());
        try {
            const TextureImage image = decode(bytes).image;
            ASSERT_EQ(image.texels.size(), rowBytes(image) * image.height) << "seed " << seed;
        } catch (const Error& error) {
            ASSERT_STRNE(error.what(), "") << "seed " << seed;
        }
    }
}

TEST(Images, AFlippedBitInAPngIsAlwaysRefused) {
    std::string bytes = cardFiles().at("png_8");
    for (char& byte : bytes) {
        byte ^= 4;
        EXPECT_NE(refusalOf(bytes), "");
        byte ^= 4;
    }
}

TEST(Images, AJpegWithStrayBytesIsDrawnWithADoubt) {
    std::string bytes = jpegFile(false);
    bytes.insert(bytes.size() - 2, 40, 'x');
    ImageFile file = decode(bytes);
    EXPECT_EQ(file.doubts.size(), 1);
    EXPECT_NEAR(storedAt(file.image, 2, 2), 1, 0.03);
}

TEST(Images, ASizePastTheLimitIsRefusedFromTheHeader) {
    std::string tga = cardFiles().at("tga_32");
    tga.replace(12, 4, "\x30\x75\x30\x75");
    EXPECT_NE(refusalOf(tga).find("it is 30000x30000, and the limit"), std::string::npos);
    EXPECT_NE(refusalOf("#?RADIANCE\n\n-Y 2 +X 2000000000\n").find("limit"), std::string::npos);
    Imf::Header header = exrHeader();
    header.displayWindow().max.x = 99999;
    EXPECT_NE(refusalOf(exrFile({header})).find("it is 100000x32"), std::string::npos);
}

TEST(Images, AnAvifIsTurnedAnticlockwise) {
    TextureImage image = decode(avifFile(8, 1)).image;
    ASSERT_EQ(image.width, kCardHeight);
    EXPECT_NEAR(storedAt(image, 2, 2, 1) - storedAt(image, 2, 2, 0), 1, 0.03);
    EXPECT_NEAR(storedAt(image, 2, 45, 0) - storedAt(image, 2, 45, 2), 1, 0.03);
}

TEST(Images, AnExrsDataWindowKeepsItsPlaceInTheDisplayWindow) {
    Imf::Header header = exrHeader(Imf::FLOAT);
    header.displayWindow() = {{-4, 10}, {5, 609}};
    header.dataWindow() = {{0, -20}, {8, 599}};
    TextureImage image = decode(exrFile({header}, [](auto&, int x, int y) { return 1000.0F * x + y; })).image;
    ASSERT_EQ(std::pair(image.width, image.height), std::pair(10, 600));
    for (int y = 10; y < 610; ++y) {
        for (int x = -4; x < 6; ++x) ASSERT_EQ(storedAt(image, x + 4, y - 10), x < 0 || y > 599 ? 0 : 1000 * x + y);
    }
}

TEST(Images, AnExrWithNoRgbGivesWhatItHasAndDoubtsAChoice) {
    Imf::Header header(4, 4);
    header.channels().insert("height", Imf::Channel(Imf::FLOAT));
    ImageFile file = decode(exrFile({header}));
    EXPECT_TRUE(file.image.channels == 1 && storedAt(file.image, 0, 0) == 7 && file.doubts.empty());
    EXPECT_EQ(decode(exrFile({exrHeader(Imf::HALF, "diffuse."), exrHeader(Imf::HALF, "gloss.")})).doubts.size(), 1);
}

TEST(Images, InfinityIsTheLargestHalfAndNanIsDoubted) {
    ImageFile file = decode(exrFile({exrHeader()}, [](auto&, int x, int) { return x == 0 ? kInfinity : kNan; }));
    EXPECT_EQ(storedAt(file.image, 0, 0), 65504);
    EXPECT_EQ(storedAt(file.image, 1, 0), 0);
    EXPECT_EQ(file.doubts.size(), 1);
}

TEST(Images, ACubeMapsFacesLandWhereADomeLooksForThem) {
    Imf::Header header = exrHeader();
    header.dataWindow() = header.displayWindow() = {{0, 0}, {7, 47}};
    Imf::addEnvmap(header, Imf::ENVMAP_CUBE);
    ImageFile file = decode(exrFile({header}, [](auto&, int, int y) { return std::floor(y / 8.0F); }));
    ASSERT_TRUE(file.isCubeMap);
    TextureImage map = cubeToLatLong(std::move(file.image));
    ASSERT_EQ(std::pair(map.width, map.height), std::pair(32, 16));
    // +X, -X, +Y, -Y, +Z and -Z.
    float face = 0;
    for (const auto& [x, y] : {std::pair{8, 8}, {24, 8}, {5, 0}, {5, 15}, {16, 8}, {0, 8}})
        EXPECT_EQ(storedAt(map, x, y), face++);
}

TEST(Images, MetadataGivesWrapModesAndTheEncoding) {
    const ImageFile tx = decode(tiffFile({.tiled = true, .wrapModes = "periodic,clamp"}));
    EXPECT_TRUE(tx.wrapS == Wrap::Repeat && tx.wrapT == Wrap::Clamp);
    EXPECT_EQ(tx.encoding.transfer, kSrgbTransfer);
    EXPECT_EQ(decode(tiffFile({.bits = 16})).encoding.transfer, kLinearTransfer);
    EXPECT_EQ(decode(cardFiles().at("png_16")).encoding.transfer, kLinearTransfer);
    EXPECT_EQ(decode(avifFile(10)).encoding.transfer, kSrgbTransfer);
    EXPECT_EQ(decode(avifFile(10, 0, 8)).encoding.transfer, kLinearTransfer);
    EXPECT_NE(decode(avifFile(10, 0, 16)).unreadEncoding, "");
}

/// With the colorants that Adobe RGB (1998) publishes, and its gamma of 563/256.
std::string adobeRgbProfile() {
    std::string bytes = std::string(16, 0) + "RGB " + std::string(108, 0);
    const auto append = [&](const char* name, std::initializer_list<uint32_t> numbers) {
        bytes += name;
        for (const uint32_t number : numbers) {
            for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
        }
    };
    append("", {4});
    uint32_t offset = 180;
    for (const char* tag : {"rXYZ", "gXYZ", "bXYZ", "gTRC"}) append(tag, {std::exchange(offset, offset + 20), 20});
    append("XYZ ", {0, 0x9c18, 0x4fa5, 0x04fc});
    append("XYZ ", {0, 0x348d, 0xa02c, 0x0f95});
    append("XYZ ", {0, 0x2631, 0x102f, 0xbe9c});
    append("curv", {0, 1, 563 << 16, 0});
    return bytes;
}

TEST(Images, AnIccProfileIsFollowedOrNamedAsUnread) {
    const std::string profile = adobeRgbProfile();
    const ColorTransform toRec709(decode(jpegFile(false, false, profile)).encoding, kRec709);
    // Adobe RGB's red is that of Rec.709, 1.398 times as bright.
    EXPECT_LT(length(toRec709({0.5F, 0, 0}) - Vec3{1.398F * 0.21776F, 0, 0}), 1e-3);
    for (size_t end = 1; end < profile.size() - 6; end += 7)
        EXPECT_EQ(decode(jpegFile(false, false, profile.substr(0, end))).unreadEncoding, "ICC profile");
}

}  // namespace
}  // namespace rayloom::test
