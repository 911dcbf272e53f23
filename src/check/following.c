#include "check/following.h"

#include "base/memory.h"

enum { MIN_SPAN = 16, SPAN_FACTOR = 4, MAX_SPAN = 1024 };

unsigned follow_at_first(FollowHistory *history) {
    unsigned kinds = 0;
    history->launches++;
    for (unsigned i = 0; i < FOLLOW_KINDS; i++) kinds |= (unsigned)(history->launches <= history->kinds[i].until) << i;
    return kinds;
}

/* A trace is dropped at once, and the others, which cost little, after a few launches. Each time that the next attempts
 * without one fail, it is kept for longer. */
void follow_was_needed(FollowHistory *history, unsigned kinds) {
    for (unsigned i = 0; i < FOLLOW_KINDS; i++) {
        if (!(kinds >> i & 1)) continue;
        uint64_t span = history->launches <= history->kinds[i].until + 2 ? history->kinds[i].span : 0;
        if (1U << i != FOLLOW_ALL) span = MAX(span, MIN_SPAN);
        history->kinds[i].until = history->launches + span;
        history->kinds[i].span = MIN(MAX(span, 1) * SPAN_FACTOR, MAX_SPAN);
    }
}
