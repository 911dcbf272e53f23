heddle_library(USES check/gpu device/gpu/driver)
set(helpers ${CMAKE_CURRENT_SOURCE_DIR}/helpers.ptx)
set_source_files_properties(machine.c PROPERTIES OBJECT_DEPENDS ${helpers} COMPILE_DEFINITIONS HELPERS_PTX="${helpers}")
