#include "fixture.h"

#include "check/cpu/table.h"

static void it_agrees_with_an_array_through_growth_and_clearing(void **state) {
    (void)state;
    enum { FIRSTS = 300, SECONDS = 3 };
    Table table = {0};
    uint32_t random = 5;
    for (int generation = 0; generation < 3; generation++) {
        uint64_t model[FIRSTS][SECONDS] = {0};
        for (int step = 0; step < 2000; step++) {
            random = random * 1664525 + 1013904223;
            uint64_t first = (random >> 8) % FIRSTS, second = (random >> 24) % SECONDS;
            assert_int_equal(table_get(&table, first << 32, second), model[first][second]);
            table_set(&table, first << 32, second, model[first][second] = random);
        }
        table_clear(&table);
    }
    table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_agrees_with_an_array_through_growth_and_clearing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
