# The core: everything that does not need OpenUSD.
set(core_folders util device bvh scene shading sensor film render api)
list(TRANSFORM core_folders APPEND /*.cpp OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ${patterns})
add_library(rayloom SHARED ${core_sources})
if(RAYLOOM_CUDA)
  list(TRANSFORM core_folders APPEND /*.cu OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS ${patterns})
  target_sources(rayloom PRIVATE ${cuda_sources})
  # Shading can spare the last two bits of a quotient or a root, and most of its instructions go to them.
  set_source_files_properties(render/path/shade_kernels.cu render/restir/kernels.cu
                              PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false;--ftz=true")
  set_source_files_properties(render/preview/kernels.cu PROPERTIES COMPILE_OPTIONS --use_fast_math)
  set_source_files_properties(render/raster/kernels.cu PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false")
endif()
target_include_directories(rayloom PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:include>)
target_compile_features(rayloom PUBLIC cxx_std_20)
target_compile_definitions(rayloom PUBLIC $<BUILD_INTERFACE:RAYLOOM_CUDA=$<BOOL:${RAYLOOM_CUDA}>>)
target_link_libraries(rayloom PUBLIC $<BUILD_INTERFACE:TBB::tbb>)
# A missing CUDA instantiation then fails here, and not when a host loads the plugin.
target_link_options(rayloom PRIVATE LINKER:--no-undefined)

# What rayloom/trace.h asks of the compiler.
add_library(rayloom_trace INTERFACE)
set_target_properties(rayloom_trace PROPERTIES EXPORT_NAME trace)
target_link_libraries(rayloom_trace INTERFACE rayloom)
target_compile_options(rayloom_trace INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-msse4.2> $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)

# rayloom.h and trace.h, with all that they include.
set(headers rayloom.h trace.h util/error.h util/option.h device/device_info.h
            math/affine.h math/box.h math/range.h math/sampling.h math/scalar.h math/vector.h
            bvh/build_options.h bvh/instance.h bvh/load_record.h bvh/node.h bvh/ray.h bvh/triangle_pair.h
            bvh/traverse/box_test.h bvh/traverse/crossings.h bvh/traverse/hit_search.h bvh/traverse/stack.h
            bvh/traverse/stackless.h bvh/traverse/traversal.h bvh/traverse/triangle_test.h
            scene/ids.h scene/light/light.h shading/light_picking.h sensor/camera.h sensor/distortion.h
            film/aov.h film/passes.h render/settings.h
            api/array.h api/box_tree.h api/on_device.h api/options.h api/renderer.h api/scalar_type.h api/scene.h)
target_sources(rayloom INTERFACE FILE_SET HEADERS BASE_DIRS .. FILES ${headers})
install(TARGETS rayloom rayloom_trace EXPORT rayloom LIBRARY DESTINATION lib COMPONENT programs FILE_SET HEADERS COMPONENT headers)

if(image_libraries)
  add_subdirectory(image)
endif()
if(RAYLOOM_USD)
  add_subdirectory(usd)
endif()
if(RAYLOOM_CLI)
  add_subdirectory(job)
  add_subdirectory(cli)
endif()
if(RAYLOOM_PYTHON)
  add_subdirectory(python)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(rayloom-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT rayloom NAMESPACE rayloom:: FILE rayloom-targets.cmake DESTINATION lib/cmake/rayloom COMPONENT headers)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/rayloom-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/rayloom-config-version.cmake
        DESTINATION lib/cmake/rayloom COMPONENT headers)
