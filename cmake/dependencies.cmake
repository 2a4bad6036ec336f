# Finds what each optional part needs, and settles whether it is built. AUTO builds what it can; ON fails if it cannot.
macro(settle part needs)
  if(NOT "${${part}}" STREQUAL AUTO AND ${part} AND NOT (${ARGN}))
    message(FATAL_ERROR "${part} is on, but needs ${needs}")
  elseif(${part} AND (${ARGN}))
    set(${part} ON)
  else()
    message(STATUS "Building without ${part}, which needs ${needs}")
    set(${part} OFF)
  endif()
endmacro()

if(RAYLOOM_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPUs to compile for; later ones use the last one's PTX")
  find_package(CUDAToolkit 13 QUIET)
endif()
settle(RAYLOOM_CUDA "nvcc 13 or later on the PATH" CUDAToolkit_NVCC_EXECUTABLE AND CUDAToolkit_FOUND)

if(RAYLOOM_PYTHON)
  find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(Python_FOUND)
    find_package(nanobind CONFIG QUIET)
  endif()
endif()
settle(RAYLOOM_PYTHON "Python 3.10 or later, with its headers and nanobind" nanobind_FOUND)

if(SKBUILD)
  # First what is installed beside this Python, as in a conda environment, and then the oneTBB that pip has fetched.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix)"
                  OUTPUT_VARIABLE python_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.metadata as m; print(m.distribution('tbb-devel').locate_file('../../..').resolve())"
                  OUTPUT_VARIABLE tbb_prefix OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  list(APPEND CMAKE_PREFIX_PATH ${python_prefix} ${tbb_prefix})
  set(Python3_EXECUTABLE ${Python_EXECUTABLE})
endif()
find_package(TBB 2021.5 CONFIG REQUIRED)

# The decoders need no OpenUSD, so their tests also run in a sanitized build.
if(RAYLOOM_USD OR RAYLOOM_DEVELOP)
  find_package(PNG 1.6.45 QUIET)
  find_package(TIFF 4.5 QUIET)
  find_package(libjpeg-turbo 3.1 CONFIG QUIET)
  find_package(OpenEXR 3.4 CONFIG QUIET)
  find_package(WebP CONFIG QUIET)
  find_package(libavif 1.2 CONFIG QUIET)
  if(PNG_FOUND AND TIFF_FOUND AND libjpeg-turbo_FOUND AND OpenEXR_FOUND AND WebP_FOUND AND libavif_FOUND)
    set(image_libraries PNG::PNG TIFF::TIFF libjpeg-turbo::turbojpeg OpenEXR::OpenEXR WebP::webp WebP::webpdemux avif)
  endif()
endif()

if(RAYLOOM_USD)
  find_package(OpenGL QUIET) # OpenUSD's targets name it, though those that we link do not use it.
  find_package(pxr CONFIG QUIET)
endif()
settle(RAYLOOM_USD "OpenUSD 25.11 with its imaging libraries, libpng, libjpeg-turbo, libtiff, libwebp, libavif and OpenEXR"
       TARGET usdImaging AND PXR_VERSION EQUAL 2511 AND image_libraries)

if(RAYLOOM_CLI AND RAYLOOM_USD)
  foreach(package CLI11 fmt indicators nlohmann_json)
    find_package(${package} CONFIG QUIET)
  endforeach()
endif()
settle(RAYLOOM_CLI "RAYLOOM_USD, CLI11, fmt, indicators and nlohmann_json"
       CLI11_FOUND AND fmt_FOUND AND indicators_FOUND AND nlohmann_json_FOUND)

# A wheel shares OpenUSD's oneTBB, or else brings its own.
if(SKBUILD AND RAYLOOM_USD)
  set(outside_rpath ${PXR_CMAKE_DIR}/lib)
elseif(SKBUILD)
  get_target_property(tbb_library TBB::tbb LOCATION)
  file(REAL_PATH ${tbb_library} tbb_library)
  file(MAKE_DIRECTORY ${tree}/lib)
  file(COPY_FILE ${tbb_library} ${tree}/lib/libtbb.so.12)
  install(FILES ${tree}/lib/libtbb.so.12 DESTINATION lib)
endif()
