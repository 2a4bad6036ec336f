# Configures a preset if it has not been yet, and builds it. Progress shows until the first build is complete, and after
# that only errors, since every command starts with this.
set(folder ${CMAKE_CURRENT_LIST_DIR}/../build/${preset})
if(NOT EXISTS ${folder}/build.ninja)
  execute_process(COMMAND ${CMAKE_COMMAND} --preset ${preset} COMMAND_ERROR_IS_FATAL ANY)
endif()
if(EXISTS ${folder}/bin/rayloom)
  set(quiet --quiet)
endif()
execute_process(COMMAND ${CMAKE_COMMAND} --build --preset ${preset} -- ${quiet} COMMAND_ERROR_IS_FATAL ANY)
