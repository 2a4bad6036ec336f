// Generated scenes with very many lights.
#pragma once

#include "subject.h"

namespace rayloom::bench {

/// Windows, shop signs, street lamps and strings of bulbs along a damp street, which is as long as it takes.
void makeStreet(Subject& subject, size_t lights);
/// A hall of pillars, hung with coils of glowing ribbon.
void makeNeon(Subject& subject, size_t triangles);

}  // namespace rayloom::bench
