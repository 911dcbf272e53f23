/* InitMap against an array with a flag for each byte. */
#include "core/init_map.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

enum { SIZE = 1000, STEPS = 3000 };

static uint64_t random_below(uint64_t limit) {
    static uint64_t state = 1;
    state = (state * 6364136223846793005ULL) + 1442695040888963407ULL;
    return (state >> 33) % limit;
}

static void agrees_with_flags(void **unused) {
    (void)unused;
    bool written[SIZE] = {0};
    InitMap map = {0};
    init_map_start_unwritten(&map, SIZE);
    for (int step = 0; step < STEPS; step++) {
        uint64_t offset = random_below(SIZE);
        uint64_t length = random_below(SIZE - offset + 1) >> random_below(5);
        bool value = random_below(2);
        (value ? init_map_set : init_map_clear)(&map, offset, length);
        memset(written + offset, value, length);

        uint64_t from = random_below(SIZE);
        uint64_t to = from + random_below(SIZE - from + 1);
        bool wanted = random_below(2);
        uint64_t expected = from;
        while (expected < to && written[expected] != wanted) expected++;
        assert_int_equal(init_map_next(&map, from, to, wanted), expected);
    }
    init_map_fill(&map);
}

static void settles_only_when_the_last_byte_is_written(void **unused) {
    (void)unused;
    InitMap map = {0};
    init_map_expand(&map, SIZE);
    init_map_clear(&map, SIZE - 1, 1);
    assert_false(init_map_settle(&map));
    init_map_set(&map, SIZE - 1, 1);
    assert_true(init_map_settle(&map));
    assert_null(map.bits);
    assert_int_equal(init_map_next(&map, 3, SIZE, false), SIZE);
}

static void implied_stretches_count_as_written(void **unused) {
    (void)unused;
    const uint64_t stretch = INIT_STRETCH_BYTES, size = 1000 * stretch;
    InitMap map = {0};
    init_map_start_unwritten(&map, size);
    init_map_imply(&map, 2, 5);
    assert_int_equal(init_map_next(&map, 1, size, true), 2 * stretch);
    assert_int_equal(init_map_next(&map, 2 * stretch, size, false), 7 * stretch);
    init_map_clear(&map, 4 * stretch + 9, 3);
    assert_int_equal(init_map_next(&map, 2 * stretch, size, false), 4 * stretch + 9);
    assert_int_equal(init_map_next(&map, 4 * stretch + 9, size, true), 4 * stretch + 12);
    assert_int_equal(init_map_next(&map, 4 * stretch + 12, size, false), 7 * stretch);
    init_map_spell_out(&map, 6 * stretch + 1, 6 * stretch + 2);
    assert_int_equal(map.bits[7 * stretch / 64 - 1], UINT64_MAX);
    init_map_fill(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_flags),
                                       cmocka_unit_test(implied_stretches_count_as_written),
                                       cmocka_unit_test(settles_only_when_the_last_byte_is_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
