/* report_threads.c - words for what goes wrong between threads: races, barriers, masks and deadlocks. */
#include "check/exchange.h"
#include "check/faults/slips.h"
#include "ir/specials.h"
#include "ir/waves.h"

#include <string.h>

static bool is_racing_on(const Fault *fault, const Object *object) {
    return fault->kind == FAULT_RACE && fault->object.base == object->base;
}

static bool loses_updates(const Wording *w, const Object *object) {
    FOR_EACH (fault, *w->faults)
        if (is_racing_on(fault, object) &&
            site_of(w, fault->site)->flags & site_of(w, fault->other_site)->flags & SITE_UPDATES)
            return true;
    return false;
}

/* Whether the kernel waits on a flag or a lock, or draws tickets. In a library's kernel, only the user's functors
 * count. */
static bool uses_flags(const Wording *w) {
    const CheckedKernel *kernel = w->scene->kernel;
    bool *is_users = function_is_cccls(kernel->function) ? module_users_files(kernel->module) : NULL, found = false;
    for (const Site *site = w->scene->sites; site < w->scene->sites + w->scene->site_count; site++)
        found |= site->flags & (SITE_POLLS | SITE_OBSERVES) &&
                 (!is_users || is_users[MIN(site->place.file, kernel->module->files.count)]);
    free(is_users);
    return found;
}

/* A GPU keeps one pair of threads for each fault, and the CPU stops counting in time. Others may reach further. */
static unsigned reach_of_races(const Wording *w, const Object *object, bool *is_complete) {
    unsigned reach = 0;
    FOR_EACH (fault, *w->faults) {
        if (!is_racing_on(fault, object)) continue;
        reach |= (fault->detail & REACH_ANY) | reach_between(fault->first, fault->other_thread);
        *is_complete &= fault->detail & REACH_ANY && !(fault->stopped_counting && object->kind == OBJECT_GLOBAL);
    }
    return reach;
}

/* If another array needs __syncthreads(), that is most likely the one missing barrier. */
static bool needs_block_barrier(const Wording *w) {
    FOR_EACH (fault, *w->faults)
        if (fault->kind == FAULT_RACE && fault->object.kind == OBJECT_SHARED && fault->detail & REACH_BLOCK)
            return true;
    return false;
}

/* A race between a load and a store of one line, or NULL. */
static const Fault *reads_and_writes(const Wording *w, const Object *object) {
    FOR_EACH (fault, *w->faults)
        if (is_racing_on(fault, object) && site_of(w, fault->site)->kind != site_of(w, fault->other_site)->kind &&
            same_line(location_of(w, fault->site), location_of(w, fault->other_site)))
            return fault;
    return NULL;
}

static bool is_followed_by_syncwarp(const Wording *w, const Site *access) {
    for (const Site *site = w->scene->sites; site < w->scene->sites + w->scene->site_count; site++)
        if (site->op == OP_SYNCWARP && site->place.file == access->place.file &&
            site->place.line - access->place.line <= 1)
            return true;
    return false;
}

static void advise_within_warp(Wording *w, Finding *finding, const Fault *race) {
    const Fault *step = reads_and_writes(w, &race->object);
    if (step && is_followed_by_syncwarp(w, site_of(w, step->site)))
        advise(w, finding,
               _("a __syncwarp() after the line comes too late: in the line itself, one thread writes "
                 "what another has yet to read"));
    else if ((site_of(w, race->site)->mods | site_of(w, race->other_site)->mods) & MOD_VOLATILE)
        advise(w, finding,
               _("a warp's threads need not run in step, and `volatile` orders nothing; put __syncwarp() "
                 "between each write and the reads of it"));
    else
        advise(w, finding,
               _("these threads share a warp, but need not run in step; put __syncwarp() between the "
                 "two, where every thread of the warp reaches it"));
    if (step)
        advise(w, finding,
               _("read, wait, then write, as in `v = s[t] + s[t + d]; __syncwarp(); s[t] = v; "
                 "__syncwarp();`"));
}

static void advise_on_race(Wording *w, Finding *finding, const Fault *race) {
    bool is_complete = true;
    unsigned reach = reach_of_races(w, &race->object, &is_complete);
    bool same_block = !(reach & REACH_GRID);
    const Site *a = site_of(w, race->site), *b = site_of(w, race->other_site);
    bool is_one_line = same_line(location_of(w, race->site), location_of(w, race->other_site));
    const Launch *launch = w->scene->launch;
    const char *ignored = ignored_block_index(w->scene->kernel->function, launch->grid);
    if (ignored && reach == REACH_GRID && race->low != race->high) {
        hint_at_block_index(finding, ignored);
    } else if (site_is_atomic(a) && site_is_atomic(b)) {
        finding_help(finding,
                     _("an atomic of block scope is atomic only within its block; use the one without `_block`"));
    } else if ((a->mods | b->mods) & MOD_ASYNC && same_block && a->kind != b->kind) {
        advise(w, finding,
               _("a thread's wait covers only its own asynchronous copies; put __syncthreads() between "
                 "the wait and the reads, and between the reads and the next copy to that place"));
    } else if (!site_is_atomic(a) && !site_is_atomic(b) && uses_flags(w) &&
               (!same_block || loses_updates(w, &race->object))) {
        advise(w, finding,
               _("a flag or a lock orders only what comes before a fence: call __threadfence() after "
                 "the writes and before "
                 "raising or releasing it (__threadfence_block() reaches only the same block)"));
    } else if (loses_updates(w, &race->object)) {
        advise(w, finding,
               _("each thread reads, changes and writes back, so updates get lost; use an atomic such as atomicAdd"));
    } else if (a->kind == SITE_STORE && b->kind == SITE_STORE && is_one_line && !reads_and_writes(w, &race->object)) {
        finding_help(finding, _("give each thread an element of its own, or let only one thread write"));
    } else if (!same_block) {
        advise(w, finding,
               _("blocks run in any order, and __syncthreads() does not reach across them; write to a "
                 "second buffer, or do the rest in a second kernel"));
    } else if (!is_complete && race->object.kind == OBJECT_GLOBAL && dim3_volume(launch->grid) > 1) {
        advise(w, finding,
               _("write to a second buffer, or do the rest in a second kernel; __syncthreads() helps "
                 "only if no other block uses these elements"));
    } else if (!(reach & REACH_BLOCK) &&
               ((is_complete && !needs_block_barrier(w)) || dim3_volume(launch->block) <= WARP_SIZE ||
                (a->mods | b->mods) & MOD_VOLATILE)) {
        advise_within_warp(w, finding, race);
    } else if (is_one_line) {
        advise(w, finding,
               _("put __syncthreads() between the two (read into a variable, wait, then write), where "
                 "every thread of the block reaches it"));
    } else if (race->site < race->other_site && a->kind != SITE_LOAD && b->kind == SITE_LOAD) {
        advise(w, finding,
               _("put __syncthreads() between the two (in a loop, at the end of each turn), where every "
                 "thread of the block reaches it"));
    } else {
        advise(w, finding, _("put __syncthreads() between the two, where every thread of the block reaches it"));
    }
}

static void note_other_lines(Wording *w, Finding *finding, const Fault *race, const Subject *subject,
                             const char *said) {
    FOR_EACH (fault, *w->faults) {
        uint32_t sites[] = {fault->site, fault->other_site};
        for (size_t i = 0; i < COUNT_OF(sites) && is_racing_on(fault, &race->object); i++) {
            const char *key = phrase(w, " %u ", location_of(w, sites[i]).line);
            if (strstr(said, key)) continue;
            said = phrase(w, "%s%s", said, key);
            finding_related(finding, access_location(w, sites[i], subject), _("another access that races %s %s"),
                            verb_of(site_of(w, sites[i])), subject->quoted);
        }
    }
}

void report_race(Wording *w, const Fault *fault, bool *told) {
    Fault all = *fault;
    FOR_EACH (other, *w->faults) {
        if (!is_racing_on(other, &fault->object)) continue;
        told[other - w->faults->items] = true;
        all.low = MIN(all.low, other->low);
        all.high = MAX(all.high, other->high);
        if (!other->excuse == !fault->excuse ? other->count > fault->count : !other->excuse) fault = other;
    }
    bool writes = site_of(w, fault->site)->kind != SITE_LOAD;
    uint32_t write = writes ? fault->site : fault->other_site, other = writes ? fault->other_site : fault->site;
    ThreadId writer = writes ? fault->first : fault->other_thread,
             other_thread = writes ? fault->other_thread : fault->first;
    Fault at_write = *fault;
    at_write.site = write;
    Subject subject = subject_of(w, &at_write);
    at_write.site = other;
    Subject other_subject = subject_of(w, &at_write);
    SrcLoc at = access_location(w, write, &subject), other_at = access_location(w, other, &other_subject);
    const char *element = elements_phrase(w, &subject, fault->offset, fault->offset);

    Finding *finding = finding_new(KIND_DATA_RACE, at,
                                   fault->object.kind == OBJECT_SHARED && subject.name
                                       ? _("threads of kernel `%s` race on %s in shared memory")
                                       : _("threads of kernel `%s` race on %s"),
                                   w->kernel, subject.quoted);
    finding_label(finding, access_width(at), _("%s %s %s of %s"), thread_phrase(w, writer), verb_of(site_of(w, write)),
                  element, subject.quoted);
    const Launch *launch = w->scene->launch;
    uint64_t count = fault->count + (fault->other_thread < fault->first || fault->other_thread > fault->last);
    uint64_t total = dim3_volume(launch->grid) * dim3_volume(launch->block);
    set_first_thread(w, finding, writer, count);
    finding_fact(finding, "threads", "%s",
                 count == total ? phrase(w, _("all %" PRIu64), total)
                                : phrase(w, _("at least %" PRIu64 " of %" PRIu64), count, total));
    if (element_at_offset(&subject, all.low) != element_at_offset(&subject, all.high))
        finding_fact(finding, "note", _("there are races on %s"), elements_phrase(w, &subject, all.low, all.high));
    if (fault->stopped_counting)
        finding_fact(finding, "note",
                     _("there were so many that heddle stopped counting, so more threads and elements may race"));
    if (subject.name && other_subject.name && strcmp(subject.name, other_subject.name) != 0)
        finding_fact(finding, "note", _("%s and %s are the same memory"), subject.quoted, other_subject.quoted);
    finding_related(finding, other_at, _("with nothing to say which comes first, %s %s the same element"),
                    thread_phrase(w, other_thread), verb_of(site_of(w, other)));
    note_other_lines(w, finding, fault, &subject, phrase(w, " %u  %u ", at.line, other_at.line));
    note_launch(w, finding, NULL);
    if (fault->excuse)
        advise_on_strict_race(finding, fault->excuse);
    else if (!hint_at_guard_operator(w, finding, fault))
        advise_on_race(w, finding, fault);
    Place kernel = w->scene->kernel->function->place;
    finding_submit(finding, phrase(w, "%u %u %s", kernel.file, kernel.line,
                                   subject.name ? subject.name : phrase(w, "%u", at.line)));
}

void report_divergent_barrier(Wording *w, const Fault *fault, bool *told) {
    Finding *finding = finding_new(KIND_BARRIER_DIVERGENCE, location_of(w, fault->site),
                                   _("threads of one block of kernel `%s` wait at different barriers"), w->kernel);
    finding_label(finding, 0, _("%s waits here"), thread_phrase(w, fault->first));
    note_threads(w, finding, fault);
    finding_fact(finding, "note", _("a GPU may hang, or let the threads through too early"));
    uint32_t said = fault->site;
    FOR_EACH (other, *w->faults) {
        if (other->kind != FAULT_BARRIER) continue;
        told[other - w->faults->items] = true;
        if (other->site != said && other->site != fault->site)
            finding_related(finding, location_of(w, other->site),
                            same_line(location_of(w, other->site), location_of(w, fault->site))
                                ? _("meanwhile %s waits at the same line, but in another call of its function,")
                                : _("meanwhile %s waits at the barrier"),
                            thread_phrase(w, other->first));
        said = other->site;
    }
    note_launch(w, finding, NULL);
    advise(w, finding,
           _("every thread that has not returned must reach the same __syncthreads(); move it out of the "
             "branch or loop that only some take"));
    finding_submit(finding, NULL);
}

void report_deadlock_fault(Wording *w, const Fault *fault, bool *told) {
    FOR_EACH (other, *w->faults) /* those at barriers only wait for the ones that spin */
        if (other->kind == FAULT_DEADLOCK && site_of(w, other->site)->kind == SITE_WAIT &&
            site_of(w, fault->site)->kind != SITE_WAIT)
            fault = other;
    bool spins = site_of(w, fault->site)->kind == SITE_WAIT;
    Finding *finding = finding_new(KIND_DEADLOCK, location_of(w, fault->site),
                                   _("kernel `%s` can never finish: every remaining thread waits"), w->kernel);
    finding_label(finding, 0,
                  spins ? _("waits for a change that no remaining thread can make")
                        : _("waits for threads that cannot come"));
    note_threads(w, finding, fault);
    FOR_EACH (other, *w->faults) {
        if (other->kind != FAULT_DEADLOCK) continue;
        told[other - w->faults->items] = true;
        if (other != fault)
            finding_related(finding, location_of(w, other->site),
                            site_of(w, other->site)->kind == SITE_WAIT
                                ? PLURAL_("also stuck: %" PRIu64 " thread in the loop",
                                          "also stuck: %" PRIu64 " threads in the loop", other->count)
                                : PLURAL_("also stuck: %" PRIu64 " thread waiting for the others",
                                          "also stuck: %" PRIu64 " threads waiting for the others", other->count),
                            other->count);
    }
    note_launch(w, finding, NULL);
    if (fault->detail)
        finding_help(
            finding,
            _("%s cannot start, because a GPU holds only so many at once; a block must not wait for a later one"),
            phrase(w, PLURAL_("%s block", "%s blocks", fault->detail), phrase(w, "%" PRIu64, fault->detail)));
    else if (site_of(w, fault->site)->op == OP_ATOM && site_of(w, fault->site)->mode != MODE_ADD)
        finding_help(
            finding,
            _("if this takes a lock, see that it starts free and that every path releases it, early returns too"));
    finding_submit(finding, NULL);
}

static const char *operation_name(const Site *site) {
    return site->op == OP_SHFL       ? _("shuffle")
           : site->op == OP_VOTE     ? _("vote")
           : site->op == OP_SYNCWARP ? "__syncwarp"
                                     : _("warp operation");
}

void report_mask(Wording *w, const Fault *fault) {
    const char *operation = operation_name(site_of(w, fault->site));
    uint32_t mask = (uint32_t)fault->detail, absent = (uint32_t)(fault->detail >> WARP_SIZE);
    Finding *finding = finding_new(KIND_WARP_MASK, location_of(w, fault->site),
                                   absent ? _("the mask of a %s in kernel `%s` names lanes that do not join it")
                                          : _("the mask of a %s in kernel `%s` leaves out lanes that call it"),
                                   operation, w->kernel);
    if (absent)
        finding_label(finding, 0, _("the mask is 0x%08x, but lanes 0x%08x are running elsewhere"), mask, absent);
    else
        finding_label(finding, 0, _("the mask 0x%08x lacks the calling lane, %u"), mask,
                      (unsigned)(fault->first % WARP_SIZE));
    note_threads(w, finding, fault);
    note_launch(w, finding, NULL);
    advise(w, finding,
           absent ? _("let every lane make the call, or take the mask from __ballot_sync(0xffffffff, condition) "
                      "before the branch")
                  : _("the mask needs a bit for each lane that calls; a whole warp is 0xffffffff, with eight f's"));
    finding_submit(finding, NULL);
}

static void report_far_source(Wording *w, const Fault *use, const Fault *source) {
    int lanes = site_of(w, use->site)->mods & MOD_WAVE ? WAVE_SIZE : WARP_SIZE;
    Finding *finding =
        finding_new(KIND_WARP_MASK, location_of(w, use->site),
                    _("a shuffle in kernel `%s` reaches beyond its warp, and the result is used"), w->kernel);
    finding_label(finding, 0, _("the delta or XOR mask is %d or more, but a warp has only %d lanes"), lanes, lanes);
    note_threads(w, finding, source);
    finding_related(finding, location_of(w, use->other_site), _("%s uses the undefined value"),
                    thread_phrase(w, use->first));
    note_launch(w, finding, NULL);
    finding_help(finding, _("start a reduction at `warpSize / 2`; values from other warps must go through shared "
                            "memory"));
    finding_submit(finding, NULL);
}

void report_absent_source(Wording *w, const Fault *use, const Fault *source) {
    if (source->detail == SOURCE_IS_TOO_FAR) {
        report_far_source(w, use, source);
        return;
    }
    Finding *finding = finding_new(
        KIND_WARP_MASK, location_of(w, use->site),
        _("a shuffle in kernel `%s` reads from a lane that takes no part, and the result is used"), w->kernel);
    finding_label(finding, 0,
                  _("lane %u reads from lane %" PRIu64 ", which has returned, is not in the mask or does not exist"),
                  (unsigned)(source->first % WARP_SIZE), source->detail);
    note_threads(w, finding, source);
    finding_related(finding, location_of(w, use->other_site), _("%s uses the undefined value"),
                    thread_phrase(w, use->first));
    note_launch(w, finding, NULL);
    finding_help(finding, _("keep all 32 lanes in the shuffle, and give those without data a neutral value such as 0"));
    finding_submit(finding, NULL);
}

void report_wave_mask(Wording *w, const Fault *fault) {
    Finding *finding =
        finding_new(KIND_WARP_MASK, location_of(w, fault->site),
                    fault->detail ? _("kernel `%s` cuts a 64-bit ballot to 32 bits")
                                  : _("the mask of a warp function in kernel `%s` leaves out lanes that call it"),
                    w->kernel);
    if (fault->detail)
        finding_label(finding, 0, _("this gives 0x%016llx, but only its lower half is used"),
                      (unsigned long long)fault->detail);
    else
        finding_label(finding, 0, _("the mask lacks the calling lane, %u"), (unsigned)(fault->first % WAVE_SIZE));
    note_threads(w, finding, fault);
    note_launch(w, finding, NULL);
    finding_help(finding, "%s",
                 fault->detail ? _("a warp has 64 lanes here: keep the result in an unsigned long long, and use "
                                   "__popcll and __ffsll")
                               : _("a warp has 64 lanes here, so the mask of a whole one is ~0ull"));
    finding_submit(finding, NULL);
}
