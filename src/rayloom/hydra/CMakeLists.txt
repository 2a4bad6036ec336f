find_package(PNG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rayloom_hydra SHARED ${sources})
target_compile_definitions(rayloom_hydra PRIVATE MFB_PACKAGE_NAME=hdRayloom MFB_ALT_PACKAGE_NAME=hdRayloom)
# Nothing here needs OpenGL, so a headless machine needs no GL or X library.
target_link_libraries(rayloom_hydra PUBLIC rayloom PRIVATE hd hdsi hio pxOsd usdImaging usdLux usdRender usdShade PNG::PNG)
target_compile_options(rayloom_hydra PRIVATE -Wno-deprecated -Wno-cpp)
# OpenUSD needs Python's symbols. A Python host has its own, so only programs link the library.
target_link_libraries(rayloom_hydra INTERFACE Python3::Python)

set(resources plugin/usd/hdRayloom/resources)
configure_file(plugInfo.json ${PROJECT_BINARY_DIR}/${resources}/plugInfo.json COPYONLY)
install(TARGETS rayloom_hydra LIBRARY DESTINATION lib)
install(FILES plugInfo.json DESTINATION ${resources})
