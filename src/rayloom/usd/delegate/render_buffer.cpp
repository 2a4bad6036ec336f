#include "rayloom/usd/delegate/render_buffer.h"

#include <pxr/base/gf/half.h>
#include <pxr/base/gf/vec3i.h>
#include <tbb/parallel_for.h>

#include "rayloom/device/device.h"
#include "rayloom/math/color.h"
#include "rayloom/render/settings.h"

namespace rayloom::usd {
namespace {

constexpr double kLargestHalf = 65504;

template <class T, class Convert>
void storeRow(std::span<const RenderBuffer::Pixel> pixels, size_t components, std::byte* row, const Convert& convert) {
    auto* out = reinterpret_cast<T*>(row);
    for (const RenderBuffer::Pixel& pixel : pixels) {
        for (size_t component = 0; component < components; ++component)
            *out++ = static_cast<T>(convert(pixel[component]));
    }
}

}  // namespace

bool RenderBuffer::Allocate(const GfVec3i& dimensions, HdFormat format, bool /*multiSampled*/) {
    _Deallocate();
    if (dimensions[0] == 0 || dimensions[1] == 0) return false;
    try {
        RenderSettings{.width = static_cast<uint32_t>(dimensions[0]), .height = static_cast<uint32_t>(dimensions[1])}
            .validate();
        bytes_.resize(HdDataSizeOfFormat(format) * dimensions[0] * dimensions[1]);
        hostDevice()->fill(bytes_.data(), 0, bytes_.size());
    } catch (const std::exception& error) {
        TF_WARN("%s: %s", GetId().GetText(), error.what());
        return false;
    }
    width_ = dimensions[0];
    height_ = dimensions[1];
    format_ = format;
    return true;
}

void RenderBuffer::_Deallocate() {
    bytes_ = HostBytes();
    width_ = height_ = 0;
    blank_ = true;
    converged_ = false;
}

HostBytes RenderBuffer::takeTopRowFirst() {
    const auto row = [&](size_t y) { return bytes_.data() + y * width_ * HdDataSizeOfFormat(format_); };
    tbb::parallel_for(size_t{0}, size_t{height_} / 2,
                      [&](size_t y) { std::swap_ranges(row(y), row(y + 1), row(height_ - 1 - y)); });
    HostBytes taken = std::move(bytes_);
    _Deallocate();
    return taken;
}

void RenderBuffer::write(const std::function<void(uint32_t, std::span<Pixel>)>& fillRow) {
    const size_t components = HdGetComponentCount(format_);
    const auto asFloat = [](double value) { return static_cast<float>(value); };
    tbb::parallel_for(tbb::blocked_range<uint32_t>(0, height_), [&](const tbb::blocked_range<uint32_t>& rows) {
        std::vector<Pixel> pixels(width_);
        for (uint32_t y = rows.begin(); y < rows.end(); ++y) {
            fillRow(y, pixels);
            std::byte* row = bytes_.data() + HdDataSizeOfFormat(format_) * width_ * (height_ - 1 - y);
            switch (HdGetComponentFormat(format_)) {
            case HdFormatFloat32: storeRow<float>(pixels, components, row, asFloat); break;
            case HdFormatFloat16:
                storeRow<GfHalf>(pixels, components, row,
                                 [&](double value) { return asFloat(min(value, kLargestHalf)); });
                break;
            case HdFormatUNorm8:
                storeRow<uint8_t>(pixels, components, row, [&](double value) { return quantize(asFloat(value), 8); });
                break;
            case HdFormatInt32:
                storeRow<int32_t>(pixels, components, row, [](double value) { return clamp(value, -1.0, 0x1p31 - 1); });
                break;
            default: break;
            }
        }
    });
    blank_ = false;
}

}  // namespace rayloom::usd
