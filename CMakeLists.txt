cmake_minimum_required(VERSION 3.28)
project(rayloom VERSION 0.1.0 LANGUAGES C CXX)

set(RAYLOOM_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF or AUTO")
set(RAYLOOM_USD AUTO CACHE STRING "Build the Hydra plugin and rayloom::usd: ON, OFF or AUTO")
set(RAYLOOM_CLI AUTO CACHE STRING "Build the command line: ON, OFF or AUTO")
set(RAYLOOM_PYTHON AUTO CACHE STRING "Build the Python package: ON, OFF or AUTO")
set(RAYLOOM_PYTHON_FOLDER lib/python/rayloom CACHE STRING "Where the Python package is installed, from the prefix")
set(RAYLOOM_SANITIZE "" CACHE STRING "What to pass to -fsanitize, in a build without CUDA")
option(RAYLOOM_DEVELOP "Build the tests and the benchmark, with warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${RAYLOOM_DEVELOP})

# The build folder has the layout of an installation, so programs find the plugin in the same way in both.
set(tree ${PROJECT_BINARY_DIR})
if(SKBUILD)
  # In a wheel, the package's folder is the prefix.
  set(tree ${PROJECT_BINARY_DIR}/rayloom)
  set(RAYLOOM_PYTHON_FOLDER .)
endif()
include(cmake/dependencies.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${tree}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${tree}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib" ${outside_rpath})
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# SSE4.2 is the least that the CPU back end needs. Kernels are compiled for AVX2 as well.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-march=x86-64-v2;-mtune=generic;-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror=switch;-Wno-missing-field-initializers;-Wno-maybe-uninitialized>")

if(RAYLOOM_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${RAYLOOM_SANITIZE} -fno-sanitize-recover=all -w)
  add_link_options(-fsanitize=${RAYLOOM_SANITIZE})
endif()

if(RAYLOOM_CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  # Left as they are, the kernels for all GPUs pack into a smaller archive than when each is compressed alone.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--compress-mode=none>")
endif()

add_subdirectory(src/rayloom)
if(RAYLOOM_DEVELOP)
  add_subdirectory(tests)
endif()
if(RAYLOOM_DEVELOP AND RAYLOOM_CLI)
  add_subdirectory(bench)
endif()
