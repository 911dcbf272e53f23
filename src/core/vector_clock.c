#include "core/vector_clock.h"

#include "base/vectorised.h"

VECTORISED static void raise_to(uint64_t *numbers, const uint64_t *others, unsigned count) {
    for (unsigned i = 0; i < count; i++) numbers[i] = MAX(numbers[i], others[i]);
}

void clock_join_rest(Clock *clock, const Clock *other) {
    clock_widen(clock, clock_lanes(other));
    raise_to(clock->rest, other->rest, other->rest_count);
}
