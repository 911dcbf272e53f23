/* report_strict.c - words for the races that only --strict reports. */
#include "check/faults/wording.h"

void advise_on_strict_race(Finding *finding, Excuse excuse) {
    static const struct {
        const char *why, *help;
    } words[] = {
        [EXCUSE_EQUAL_STORES] = {N_("the threads store the same value"),
                                 N_("let only one thread store it, or store it with an atomic such as atomicExch")},
        [EXCUSE_GUESS] = {N_("the load only gives an atomic its first guess"),
                          N_("load it with cuda::atomic_ref or through a `volatile` pointer, or leave the load out")},
        [EXCUSE_NO_FENCE] = {N_("a flag or a lock lies between the two, but no fence after it"),
                             N_("call __threadfence() straight after seeing the flag or taking the lock "
                                "(__threadfence_block() reaches only the same block)")},
        [EXCUSE_PLAIN_FLAG] = {N_("the plain store comes after a fence, and so looks like the raising of a flag"),
                               N_("raise the flag or release the lock with atomicExch")},
        [EXCUSE_VOLATILE_STORE] = {N_("one store is `volatile` and the other atomic; either value may be left"),
                                   N_("if either value will do, store both with atomicExch; if not, order the two")},
    };
    finding_fact(finding, "note", _("only --strict reports this: %s"), _(words[excuse].why));
    finding_help(finding, "%s", _(words[excuse].help));
}
