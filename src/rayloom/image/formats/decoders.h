// One decoder for each format. See `decodeImage`.
#pragma once

#include "rayloom/image/formats/byte_reader.h"
#include "rayloom/image/image_file.h"
#include "rayloom/image/texels.h"

namespace rayloom {

ImageFile decodeAvif(Bytes bytes, Reading reading);
ImageFile decodeBmp(Bytes bytes, Reading reading);
ImageFile decodeExr(Bytes bytes, Reading reading);
ImageFile decodeHdr(Bytes bytes, Reading reading);
ImageFile decodeJpeg(Bytes bytes, Reading reading);
ImageFile decodePng(Bytes bytes, Reading reading);
ImageFile decodeTga(Bytes bytes, Reading reading);
ImageFile decodeTiff(Bytes bytes, Reading reading);
ImageFile decodeWebp(Bytes bytes, Reading reading);

/// TGA has no signature.
bool mayBeTga(Bytes bytes);

}  // namespace rayloom
