/* checkpoint.c - a buffer is copied just before the first launch that overwrites what it, or an earlier one of the
 * series, may have loaded. Running the series again rewrites the other buffers as they were. */
#include "check/cpu/checkpoint.h"

#include "check/cpu/shadow.h"
#include "check/prove/proof.h"
#include "core/changes.h"
#include "os/workers.h"

#include <string.h>

enum { MAX_SERIES = 128, MIN_SAVED_BYTES = 32 << 10, MIN_DIVIDED_BYTES = 256 << 10 };

typedef struct {
    uint64_t serial;
    void *kernel;
    Launch launch; /* with arguments of its own */
} Member;

static struct {
    VEC(Member) members;
    Allocations loaded, copied;
    size_t first_due; /* of those to be copied now */
    unsigned shares;
    Moment next;      /* when a launch would start if nothing came between */
    uint64_t credit;  /* the bytes that launches copied for themselves, or would have, less those copied here */
    uint64_t reserve; /* that a series was ended for lack of, and the next must start with */
} series;

void checkpoint_end_series(void) {
    FOR_EACH (member, series.members) free((void *)member->launch.arguments);
    series.members.count = series.loaded.count = series.copied.count = 0;
}

static bool is_among(const Allocations *list, const Allocation *allocation) {
    FOR_EACH (each, *list)
        if (*each == allocation) return true;
    return false;
}

static bool can_run_again(const Checker *c) {
    for (const Site *site = c->attempt.sites; site < c->attempt.sites + c->attempt.site_count; site++)
        if (site->kind == SITE_ATOMIC || site->kind == SITE_WAIT ||
            site->mods & (MOD_VOLATILE | MOD_ATOMIC | MOD_POLLS))
            return false;
    FOR_EACH (buffer, c->attempt.proof->buffers)
        if (allocation_changed_after((*buffer)->allocation, changes_now())) return false;
    return c->attempt.proof->origins == ALL_ORIGINS;
}

static void copy_share(void *context, unsigned share) {
    (void)context;
    for (size_t i = series.first_due; i < series.copied.count; i++) {
        const Allocation *allocation = series.copied.items[i];
        uint64_t begin = allocation->size * share / series.shares, end = allocation->size * (share + 1) / series.shares;
        memcpy(allocation->shadow->saved + begin, device_bytes(allocation->base) + begin, end - begin);
    }
}

/* Returns their size. */
static uint64_t list_copies_due(const Proof *proof) {
    uint64_t bytes = 0;
    series.first_due = series.copied.count;
    FOR_EACH (buffer, proof->buffers) {
        Allocation *allocation = (*buffer)->allocation;
        bool loses_input =
            (*buffer)->needs_restoring || (allocation->shadow->may_write && is_among(&series.loaded, allocation));
        if (!loses_input || is_among(&series.copied, allocation)) continue;
        VEC_ADD(series.copied, allocation);
        bytes += allocation->size;
    }
    return bytes;
}

bool checkpoint_join(Checker *checker, void *kernel, bool may_fail) {
    const Checker *c = checker;
    if (series.next != changes_now()) series.credit = series.reserve = 0;
    if (series.next != changes_now() || series.members.count == MAX_SERIES) checkpoint_end_series();
    series.next = changes_now() + 1;
    uint64_t own = may_fail ? checker_proved_input(c) : 0;
    series.credit += own;
    bool is_welcome = (series.members.count || own >= MIN_SAVED_BYTES) && can_run_again(c);
    uint64_t due = is_welcome ? list_copies_due(c->attempt.proof) : 0;
    if (!is_welcome || due - due / 8 + (series.members.count ? 0 : series.reserve) > series.credit) {
        if (series.members.count) series.reserve += due;
        checkpoint_end_series();
        return false;
    }
    series.credit -= MIN(due, series.credit);
    series.shares = due >= MIN_DIVIDED_BYTES ? c->attempt.workers : 1;
    if (due) workers_run(series.shares, copy_share, NULL);
    FOR_EACH (buffer, c->attempt.proof->buffers)
        if ((*buffer)->allocation->shadow->was_read && !is_among(&series.loaded, (*buffer)->allocation))
            VEC_ADD(series.loaded, (*buffer)->allocation);
    size_t bytes = c->kernel.function->argument_bytes;
    Member *member = VEC_PUSH(series.members, (Member){c->serial, kernel, *c->launch});
    member->launch.arguments = memcpy(xcalloc(bytes + 1, 1), c->launch->arguments, bytes);
    member->launch.checks = 0;
    return true;
}

void checkpoint_go_back(const Checker *checker, void (*run_again)(void *kernel, const Launch *launch)) {
    if (!series.members.count || VEC_LAST(series.members).serial != checker->serial) return;
    FOR_EACH (each, series.copied) memcpy(device_bytes((*each)->base), (*each)->shadow->saved, (*each)->size);
    for (size_t i = 0; i + 1 < series.members.count; i++)
        run_again(series.members.items[i].kernel, &series.members.items[i].launch);
    checkpoint_end_series();
}
