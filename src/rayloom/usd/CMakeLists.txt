file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(rayloom_hydra SHARED ${sources})
target_compile_definitions(rayloom_hydra PRIVATE MFB_PACKAGE_NAME=hdRayloom MFB_ALT_PACKAGE_NAME=hdRayloom)
# Nothing here needs OpenGL, so a headless machine needs no GL or X library.
target_link_libraries(rayloom_hydra PUBLIC rayloom PRIVATE rayloom_image hd hdsi pxOsd usdImaging usdLux usdRender usdShade usdSkel usdUtils)
target_compile_options(rayloom_hydra PRIVATE -Wno-deprecated -Wno-cpp)
# Parsing OpenUSD's headers is most of the time that a file here takes.
target_precompile_headers(rayloom_hydra PRIVATE <pxr/imaging/hd/renderIndex.h> <pxr/imaging/hd/retainedDataSource.h>
                          <pxr/imaging/hd/sceneDelegate.h> <pxr/usd/usd/primRange.h> <pxr/usd/usd/stage.h> <tbb/parallel_for.h>)
# OpenUSD needs Python's symbols. A Python host has its own, so only programs link the library.
if(TARGET Python3::Python)
  target_link_libraries(rayloom_hydra INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${Python3_LIBRARIES}>)
endif()
set_target_properties(rayloom_hydra PROPERTIES EXPORT_NAME usd)

set(resources plugin/usd/hdRayloom/resources)
configure_file(plugInfo.json ${tree}/${resources}/plugInfo.json COPYONLY)
install(TARGETS rayloom_hydra EXPORT rayloom LIBRARY DESTINATION lib COMPONENT programs)
install(FILES ../usd.h DESTINATION include/rayloom COMPONENT headers)
install(FILES plugInfo.json DESTINATION ${resources} COMPONENT programs)
