/* gaps.c - names what the checker gave up on in a launch. */
#include "check/cpu/context.h"
#include "diag/unchecked.h"
#include "os/i18n.h"

void note_gaps(const Checker *c) {
    static const char *const messages[GAP_COUNT] = {
        [GAP_ORDER] = N_("data races in kernel `%s` that come after more fences and flags than heddle follows"),
        [GAP_OVERFLOW] = N_("data races in kernel `%s` on words that more threads use than heddle remembers"),
        [GAP_LARGE_LOCALS] = N_("unwritten values that kernel `%s` keeps in large local arrays"),
        [GAP_FACTORS] = N_("unwritten values that kernel `%s` gives to tensor cores"),
        [GAP_ASYNC_COPY] = N_("asynchronous copies in kernel `%s`, which has more in flight than heddle remembers"),
    };
    for (Gap gap = 0; gap < GAP_COUNT; gap++) {
        if (!(c->gaps >> gap & 1)) continue;
        char *message = format_string(_(messages[gap]), c->kernel.function->name);
        unchecked_note(c->kernel.function->name, message);
        free(message);
    }
}
