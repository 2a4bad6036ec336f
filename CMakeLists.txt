cmake_minimum_required(VERSION 3.28)
project(rayloom VERSION 0.1.0 LANGUAGES C CXX)

option(RAYLOOM_CUDA "Build the CUDA back end" ON)
option(RAYLOOM_USD "Build the Hydra plugin and the command line" ON)
option(RAYLOOM_DEVELOP "Build the tests and the benchmark, with warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${RAYLOOM_DEVELOP})

# The build folder has the layout of an installation, so programs find the plugin in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# SSE4.2 is the least that the CPU back end needs. Kernels are compiled for AVX2 as well.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-march=x86-64-v2;-mtune=generic;-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror=switch;-Wno-missing-field-initializers;-Wno-maybe-uninitialized>")

if(RAYLOOM_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPUs to compile for; later ones use the last one's PTX")
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  # Left as they are, the kernels for all GPUs pack into a smaller archive than when each is compressed alone.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--compress-mode=none>")
endif()

if(RAYLOOM_USD)
  find_package(OpenGL) # OpenUSD's targets name it, though those that we link do not use it.
  find_package(pxr CONFIG REQUIRED)
endif()

add_subdirectory(src/rayloom)
if(RAYLOOM_DEVELOP)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
