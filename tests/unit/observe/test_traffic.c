/* The passes through shared memory, against cycles that tests/gpu/time_banks.cu measured on an H200. */
#include "observe/traffic.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { LANES = 32, PATTERNS = 380 };

/* A line has the cycles, `ld` or `st`, the bytes, and each lane's element or -1. */
static void check_pattern(const char *line) {
    char *rest;
    uint32_t cycles = (uint32_t)(strtod(line, &rest) + 0.5), lanes = 0;
    bool is_load = strncmp(rest, " ld", 3) == 0;
    uint32_t bytes = (uint32_t)strtoul(rest + 3, &rest, 10);
    uint64_t addresses[LANES];
    for (unsigned lane = 0; lane < LANES; lane++) {
        long element = strtol(rest, &rest, 10);
        addresses[lane] = (uint64_t)element * bytes;
        lanes |= (uint32_t)(element >= 0) << lane;
    }
    uint32_t passes = count_bank_use(addresses, lanes, bytes, is_load).passes;
    if (passes != cycles) fail_msg("%u passes for %s", passes, line);
}

static void each_pass_is_a_measured_cycle(void **state) {
    (void)state;
    FILE *timings = fopen(TIMINGS, "r");
    assert_non_null(timings);
    unsigned count = 0;
    for (char line[256]; timings && fgets(line, sizeof line, timings); count++) check_pattern(line);
    assert_int_equal(count, PATTERNS);
    if (timings) fclose(timings);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_pass_is_a_measured_cycle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
