# Configures a preset if it has not been yet, and builds it. Says nothing when there is nothing to do.
set(folder ${CMAKE_CURRENT_LIST_DIR}/../build/${preset})
if(NOT EXISTS ${folder}/build.ninja)
  execute_process(COMMAND ${CMAKE_COMMAND} --preset ${preset} COMMAND_ERROR_IS_FATAL ANY)
endif()
execute_process(COMMAND ninja -C ${folder} -n OUTPUT_VARIABLE plan)
if(NOT plan MATCHES "no work to do")
  execute_process(COMMAND ${CMAKE_COMMAND} --build --preset ${preset} COMMAND_ERROR_IS_FATAL ANY)
endif()
