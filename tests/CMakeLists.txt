# A cmocka program: heddle_unit_test(name SOURCES a.c LIBRARIES heddle_os). `heddle_unit_tests` builds them all.
add_custom_target(heddle_unit_tests)
function(heddle_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} heddle_cmocka)
  add_dependencies(${name} heddle_headers)
  add_dependencies(heddle_unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 600
                                          ENVIRONMENT "HEDDLE_CACHE=${PROJECT_BINARY_DIR}/tests/cache;HEDDLE_VERIFY_IR=1;HEDDLE_FEW_KERNELS=1")
endfunction()

if(TARGET heddle_cmocka)
  file(GLOB unit_lists CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
  foreach(list IN LISTS unit_lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
  add_subdirectory(fuzz)
else()
  message(STATUS "No cmocka (libcmocka-dev): the unit tests are left out")
endif()

# Tests through the real command. harness.py exits with 77 when a whole file was skipped.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  file(GLOB command_tests CONFIGURE_DEPENDS commands/test_*.py)
  foreach(script IN LISTS command_tests)
    cmake_path(GET script STEM name)
    add_test(NAME commands/${name} COMMAND Python3::Interpreter -B harness.py ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/commands)
    set_tests_properties(commands/${name} PROPERTIES LABELS commands TIMEOUT 900 SKIP_RETURN_CODE 77
                                                     ENVIRONMENT HEDDLE_BUILD=${PROJECT_BINARY_DIR})
  endforeach()
  # The longest start first, so that no core is idle at the end.
  set_tests_properties(commands/test_conformance commands/test_corpus commands/test_gpu_kernels
                       commands/test_instructions commands/test_random_kernels commands/test_torch
                       PROPERTIES COST 100)
else()
  message(STATUS "No Python 3.10 or later: the tests of the command are left out")
endif()
