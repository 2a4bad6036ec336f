cmake_minimum_required(VERSION 3.23)
project(rayloom_example LANGUAGES CXX)

find_package(rayloom 0.1 REQUIRED)

add_executable(queries queries.cpp)
target_link_libraries(queries PRIVATE rayloom::rayloom)

# The same rays from a kernel of your own.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "")
  enable_language(CUDA)
  add_executable(own_kernel own_kernel.cu)
  target_link_libraries(own_kernel PRIVATE rayloom::trace)
endif()
