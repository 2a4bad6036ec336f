find_package(embree 4 CONFIG REQUIRED)
find_package(VulkanHeaders CONFIG REQUIRED)
find_program(GLSLC glslc REQUIRED)

foreach(shader trace.rgen trace.rmiss trace.rchit)
  add_custom_command(OUTPUT ${shader}.inc DEPENDS shaders/${shader}
                     COMMAND ${GLSLC} --target-env=vulkan1.2 -O -mfmt=num -o ${shader}.inc ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader})
  list(APPEND shader_code ${shader}.inc)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rayloom-bench ${sources} ${shader_code})
target_include_directories(rayloom-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(rayloom-bench PRIVATE rayloom_job embree Vulkan::Headers ${CMAKE_DL_LIBS})

add_executable(rayloom-steps steps/main.cpp)
target_link_libraries(rayloom-steps PRIVATE rayloom_job)
install(TARGETS rayloom-bench rayloom-steps RUNTIME DESTINATION bin COMPONENT checks)
