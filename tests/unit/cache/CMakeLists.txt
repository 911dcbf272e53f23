heddle_unit_test(test_cache SOURCES test_cache.c LIBRARIES heddle_cli)
