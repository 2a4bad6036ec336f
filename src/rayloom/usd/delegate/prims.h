// The prims that Hydra asks the delegate for.
#pragma once

#include <pxr/imaging/hd/rprim.h>
#include <pxr/imaging/hd/sprim.h>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

class Session;

/// The name of a render index whose prims all come from a `StageScene`.
inline constexpr const char* kHeadlessInstance = "rayloomHeadless";

const TfTokenVector& rprimTypes();
const TfTokenVector& sprimTypes();

/// Both give null for a type that is not in the list.
HdRprim* createRprim(const TfToken& type, const SdfPath& id, Session& session);
HdSprim* createSprim(const TfToken& type, const SdfPath& id);

}  // namespace rayloom::usd
