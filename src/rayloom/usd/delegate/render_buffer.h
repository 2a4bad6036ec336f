#pragma once

#include <pxr/imaging/hd/renderBuffer.h>

#include <array>
#include <atomic>
#include <functional>
#include <span>

#include "rayloom/device/host_memory.h"
#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Pixels on the host, from the bottom row up. Only the thread that executes a pass writes them.
class RenderBuffer final : public HdRenderBuffer {
public:
    using HdRenderBuffer::HdRenderBuffer;

    bool Allocate(const GfVec3i& dimensions, HdFormat format, bool multiSampled) override;
    unsigned int GetWidth() const override { return width_; }
    unsigned int GetHeight() const override { return height_; }
    unsigned int GetDepth() const override { return 1; }
    HdFormat GetFormat() const override { return format_; }
    bool IsMultiSampled() const override { return false; }
    void* Map() override { return ++mappers_, bytes_.data(); }
    void Unmap() override { --mappers_; }
    bool IsMapped() const override { return mappers_ > 0; }
    void Resolve() override {}
    bool IsConverged() const override { return converged_; }

    void setConverged(bool converged) { converged_ = converged; }
    /// Whether nothing has been written since it was allocated.
    bool isBlank() const { return blank_; }

    /// Every 32-bit id fits a double exactly.
    using Pixel = std::array<double, 4>;
    /// Sets each row from `fillRow(y, pixels)`, where y counts from the top.
    void write(const std::function<void(uint32_t y, std::span<Pixel> pixels)>& fillRow);
    /// Leaves it with no pixels.
    HostBytes takeTopRowFirst();

private:
    void _Deallocate() override;

    uint32_t width_ = 0;
    uint32_t height_ = 0;
    HdFormat format_ = HdFormatInvalid;
    HostBytes bytes_;
    std::atomic<int> mappers_ = 0;
    std::atomic<bool> converged_ = false;
    bool blank_ = true;
};

}  // namespace rayloom::usd
