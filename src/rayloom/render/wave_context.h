#pragma once

#include "rayloom/sensor/wave_sensor.h"
#include "rayloom/shading/albedo_table.h"
#include "rayloom/shading/light_sampler.h"

namespace rayloom {

/// What the kernels that shade a wave share.
struct WaveContext {
    FlatScene scene;
    AlbedoTable albedo;
    WaveSensor sensor;
    LightPicking picking;

    RAYLOOM_HD const Wave& wave() const { return sensor.wave; }
    RAYLOOM_HD LightSampler lights() const { return {scene, scene.lights.emitters, picking}; }
};

}  // namespace rayloom
