file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(rayloom_image STATIC ${sources})
target_link_libraries(rayloom_image PUBLIC rayloom PRIVATE ${image_libraries})
