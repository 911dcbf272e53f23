#include "check/following.h"

#include "base/memory.h"

enum { SPAN_FACTOR = 8, MAX_SPAN = 512 };

unsigned follow_at_first(FollowHistory *history) {
    unsigned kinds = 0;
    history->launches++;
    for (unsigned i = 0; i < FOLLOW_KINDS; i++) kinds |= (unsigned)(history->launches <= history->kinds[i].until) << i;
    return kinds;
}

/* The next launch tries without them. Each time that this fails at once, they are kept for longer. */
void follow_was_needed(FollowHistory *history, unsigned kinds) {
    for (unsigned i = 0; i < FOLLOW_KINDS; i++) {
        if (!(kinds >> i & 1)) continue;
        uint64_t span = history->launches <= history->kinds[i].until + 2 ? history->kinds[i].span : 0;
        history->kinds[i].until = history->launches + span;
        history->kinds[i].span = MIN(MAX(span, 1) * SPAN_FACTOR, MAX_SPAN);
    }
}
