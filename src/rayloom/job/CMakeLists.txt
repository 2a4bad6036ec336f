file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rayloom_job STATIC ${sources})
target_link_libraries(rayloom_job PUBLIC rayloom_hydra CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                                  PRIVATE rayloom_image OpenEXR::OpenEXR PNG::PNG)
