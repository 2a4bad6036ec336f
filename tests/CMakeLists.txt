find_package(GTest CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp core/*.cpp usd/*.cpp)
add_executable(rayloom-tests ${sources})
target_include_directories(rayloom-tests PRIVATE .)
target_compile_options(rayloom-tests PRIVATE -O1 -Wno-deprecated -Wno-cpp)
target_link_libraries(rayloom-tests PRIVATE rayloom_hydra usdGeom usdLux usdShade GTest::gtest_main PNG::PNG OpenEXR::OpenEXR
                                            fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(rayloom-tests rayloom_cli)
install(TARGETS rayloom-tests RUNTIME DESTINATION bin COMPONENT checks)
