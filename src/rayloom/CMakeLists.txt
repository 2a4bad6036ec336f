find_package(TBB CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

# The core: everything that does not need OpenUSD.
file(GLOB core_sources CONFIGURE_DEPENDS device/*.cpp bvh/*.cpp scene/*.cpp render/*.cpp)
add_library(rayloom SHARED ${core_sources})
if(RAYLOOM_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS device/*.cu bvh/*.cu scene/*.cu render/*.cu)
  target_sources(rayloom PRIVATE ${cuda_sources})
  # Shading can spare the last two bits of a quotient or a root, and most of its instructions go to them.
  set_source_files_properties(render/shade_kernels.cu render/restir_kernels.cu
                              PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false;--ftz=true")
endif()
target_include_directories(rayloom PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(rayloom PUBLIC RAYLOOM_CUDA=$<BOOL:${RAYLOOM_CUDA}>)
target_link_libraries(rayloom PUBLIC TBB::tbb fmt::fmt)
# A missing CUDA instantiation then fails here, and not when a host loads the plugin.
target_link_options(rayloom PRIVATE LINKER:--no-undefined)
install(TARGETS rayloom LIBRARY DESTINATION lib)

if(RAYLOOM_USD)
  add_subdirectory(hydra)
  add_subdirectory(cli)
endif()
