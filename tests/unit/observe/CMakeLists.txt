heddle_unit_test(test_byte_set SOURCES test_byte_set.c LIBRARIES heddle_observe)
heddle_unit_test(test_traffic SOURCES test_traffic.c LIBRARIES heddle_observe)
target_compile_definitions(test_traffic PRIVATE TIMINGS="${CMAKE_CURRENT_SOURCE_DIR}/bank_timings.txt")
