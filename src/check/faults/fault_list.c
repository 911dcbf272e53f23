/* fault_list.c - gathers faults so that the result is the same in whichever order the threads ran. */
#include "check/faults/findings.h"

static bool is_same_fault(const Fault *a, const Fault *b) {
    return a->kind == b->kind && a->site == b->site && a->object.base == b->object.base && a->excuse == b->excuse &&
           (!fault_pairs_sites(a->kind) || a->other_site == b->other_site);
}

Fault *faults_find(const Faults *faults, const Fault *like) {
    FOR_EACH (fault, *faults)
        if (is_same_fault(fault, like)) return fault;
    return NULL;
}

/* The details that are kept are those of the lowest thread. */
static void absorb(Fault *into, const Fault *more) {
    uint64_t reach = into->kind == FAULT_RACE ? (into->detail | more->detail) & REACH_ANY : 0;
    if (more->first < into->first) {
        into->first = more->first;
        into->offset = more->offset;
        into->other_site = more->other_site;
        into->other_thread = more->other_thread;
        into->detail = more->detail;
    }
    into->detail |= reach;
    into->last = MAX(into->last, more->last);
    into->low = MIN(into->low, more->low);
    into->high = MAX(into->high, more->high);
    into->count += more->count;
}

Fault *faults_add(Faults *faults, const Fault *fault) {
    Fault *known = faults_find(faults, fault);
    if (known) {
        absorb(known, fault);
        return known;
    }
    known = VEC_PUSH(*faults, *fault);
    known->text = xstrdup(fault->text);
    return known;
}

static int compare_faults(const void *left, const void *right) {
    const Fault *a = left, *b = right;
    uint64_t keys[][2] = {{a->site, b->site},
                          {a->kind, b->kind},
                          {a->first, b->first},
                          {a->object.base, b->object.base},
                          {a->other_site, b->other_site},
                          {a->excuse, b->excuse}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

void faults_sort(Faults *faults) {
    if (faults->count) qsort(faults->items, faults->count, sizeof *faults->items, compare_faults);
}

void faults_free(Faults *faults) {
    FOR_EACH (fault, *faults) free(fault->text);
    VEC_FREE(*faults);
}
