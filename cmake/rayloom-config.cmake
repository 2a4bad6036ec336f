# Gives rayloom::rayloom, rayloom::trace and, as the component "usd", rayloom::usd.
include(${CMAKE_CURRENT_LIST_DIR}/rayloom-targets.cmake)
foreach(component ${rayloom_FIND_COMPONENTS})
  if(rayloom_FIND_REQUIRED_${component} AND NOT TARGET rayloom::${component})
    set(rayloom_FOUND FALSE)
    set(rayloom_NOT_FOUND_MESSAGE "this Rayloom was built without the component '${component}'")
  endif()
endforeach()
