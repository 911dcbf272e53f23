heddle_unit_test(test_ptx SOURCES test_ptx.c fixture.c LIBRARIES heddle_ptx heddle_check_instrument)
heddle_unit_test(test_analyses SOURCES test_analyses.c fixture.c LIBRARIES heddle_ptx heddle_check_instrument)
heddle_unit_test(test_expression SOURCES test_expression.c
                 LIBRARIES heddle_check_faults heddle_os)
heddle_unit_test(test_table SOURCES test_table.c LIBRARIES heddle_check_cpu heddle_os)
heddle_unit_test(test_proofs SOURCES test_proofs.c fixture.c
                 LIBRARIES heddle_core heddle_ptx heddle_check_prove)
heddle_unit_test(test_affine SOURCES test_affine.c fixture.c
                 LIBRARIES heddle_core heddle_ptx heddle_check_prove)
heddle_unit_test(test_domains SOURCES test_domains.c LIBRARIES heddle_check_prove)

# For commands/test_gpu_lowering.
add_executable(rewrite_ptx ${PROJECT_SOURCE_DIR}/tests/gpu/rewrite_ptx.c ${PROJECT_SOURCE_DIR}/tests/gpu/rewriting.c)
set_target_properties(rewrite_ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(rewrite_ptx PRIVATE heddle_check_gpu heddle_device_gpu)
add_library(idle_driver SHARED ${PROJECT_SOURCE_DIR}/tests/gpu/idle_driver.c)
set_target_properties(idle_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/idle
                                             OUTPUT_NAME cuda SUFFIX .so.1)
