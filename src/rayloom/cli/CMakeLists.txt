find_package(CLI11 CONFIG REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
find_package(OpenEXR CONFIG REQUIRED GLOBAL)
find_package(indicators CONFIG REQUIRED)
find_package(PNG REQUIRED)

add_library(rayloom_output_file OBJECT output_file.cpp)
target_link_libraries(rayloom_output_file PUBLIC rayloom)

add_executable(rayloom_cli image_encoding.cpp inspect.cpp main.cpp render.cpp)
set_target_properties(rayloom_cli PROPERTIES OUTPUT_NAME rayloom)
target_compile_definitions(rayloom_cli PRIVATE RAYLOOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(rayloom_cli PRIVATE rayloom_hydra rayloom_output_file CLI11::CLI11 nlohmann_json::nlohmann_json indicators::indicators
                                          OpenEXR::OpenEXR PNG::PNG)
install(TARGETS rayloom_cli RUNTIME DESTINATION bin)
