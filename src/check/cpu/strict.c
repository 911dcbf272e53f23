#include "check/cpu/strict.h"

#include "check/cpu/order.h"

/* PTX's word for the accesses that do not race with each other. */
static bool is_strong(const Site *site) { return site_is_atomic(site) || site->mods & MOD_VOLATILE; }

static bool is_same_block(const Meeting *m) { return m->other >> THREAD_BITS == m->block->number; }

/* Neither of the two reads, waits or signals, so this is no flag. */
static bool overwrites_blindly(const Site *store, const Site *atomic) {
    return store->kind == SITE_STORE && !site_is_atomic(store) && !(store->flags & SITE_SIGNALS) &&
           atomic->kind == SITE_ATOMIC && !(atomic->flags & SITE_OBSERVES) &&
           store->flags & atomic->flags & SITE_UNCONDITIONAL;
}

bool minds_equal_stores(const Meeting *m) { return is_strict(m) && !(is_strong(m->site) && is_strong(m->earlier)); }

Excuse excuse_for_overlap(const Meeting *m) {
    if (!is_strong(m->site) || !is_strong(m->earlier))
        return m->site == m->earlier ? EXCUSE_EQUAL_STORES : EXCUSE_PLAIN_FLAG;
    return overwrites_blindly(m->site, m->earlier) || overwrites_blindly(m->earlier, m->site) ? EXCUSE_VOLATILE_STORE
                                                                                              : EXCUSE_NONE;
}

static Site as_by_default(const Site *site) {
    Site lenient = *site;
    if (site->strict & STRICT_GUESSES) lenient.flags |= SITE_POLLS;
    return lenient;
}

bool is_ordered_enough(const Meeting *m, Excuse *excuse) {
    Site site = as_by_default(m->site), earlier = as_by_default(m->earlier);
    if ((site.strict | earlier.strict) & STRICT_GUESSES && may_overlap(&site, &earlier, is_same_block(m))) {
        *excuse = EXCUSE_GUESS;
        return false;
    }
    if (*excuse == EXCUSE_PLAIN_FLAG || !needs_only_a_fence(m->block, m->site, m->thread, m->other, m->time))
        return false;
    /* Whoever has seen a flag may store there, as in a ticket lock. */
    if (!is_strict(m) || (m->earlier->flags & SITE_SIGNALS && is_strong(m->earlier) && is_strong(m->site))) return true;
    *excuse = EXCUSE_NO_FENCE;
    return false;
}

bool lock_lacks_fence(const Meeting *m) {
    static const Site heeds_no_flag = {.flags = SITE_UNCONDITIONAL};
    return m->earlier->strict & (is_same_block(m) ? STRICT_NO_FENCE : STRICT_NO_DEVICE_FENCE) &&
           m->site->strict & STRICT_HOLDS_LOCK &&
           !happened_before(m->block, &heeds_no_flag, m->thread, m->other, m->time);
}
