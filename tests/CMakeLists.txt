find_package(GTest CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/scenes.cpp core/*.cpp)
add_executable(rayloom-tests ${sources})
target_include_directories(rayloom-tests PRIVATE .)
target_compile_options(rayloom-tests PRIVATE -O1 -Wno-deprecated -Wno-cpp)
target_link_libraries(rayloom-tests PRIVATE rayloom GTest::gtest_main fmt::fmt)
install(TARGETS rayloom-tests RUNTIME DESTINATION bin COMPONENT checks)

if(image_libraries)
  file(GLOB sources CONFIGURE_DEPENDS support/image_files.cpp image/*.cpp)
  target_sources(rayloom-tests PRIVATE ${sources})
  target_link_libraries(rayloom-tests PRIVATE rayloom_image ${image_libraries})
endif()

if(RAYLOOM_CLI)
  file(GLOB sources CONFIGURE_DEPENDS support/usd.cpp usd/*.cpp)
  target_sources(rayloom-tests PRIVATE ${sources})
  target_link_libraries(rayloom-tests PRIVATE rayloom_hydra usdGeom usdLux usdShade PNG::PNG OpenEXR::OpenEXR
                                              nlohmann_json::nlohmann_json)
  add_dependencies(rayloom-tests rayloom_cli)
endif()
