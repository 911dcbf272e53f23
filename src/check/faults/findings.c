/* findings.c - turns a launch's faults into findings, one for each cause. */
#include "check/faults/report_copies.h"
#include "check/faults/report_names.h"
#include "check/faults/report_units.h"
#include "check/faults/report_unset.h"
#include "os/i18n.h"

typedef struct {
    bool skipped_loads, lost_stores, barriers_diverged, was_cut_short, has_errors, may_leave_holes;
} Damage;

static bool stores_were_lost; /* by an earlier launch, to buffers unknown */

/* A load that was turned away gives zero, which the kernel may take for a pointer. */
static bool is_null_of_unknown_origin(const Wording *w, const Fault *fault) {
    return fault->kind == FAULT_INVALID_POINTER && !fault->object.allocation && !site_of(w, fault->site)->origin &&
           (uint64_t)fault->low <= UINT32_MAX;
}

/* The kernel of Numba's own `cuda.reduce` ends with a __syncwarp in two lanes, which no user can mend. */
static bool is_excused(const Wording *w, const Fault *fault) {
    return fault->kind == FAULT_MASK_ABSENTEE && site_of(w, fault->site)->op == OP_SYNCWARP &&
           starts_with(w->scene->kernel->function->symbol, "_ZN5numba4cuda7kernels");
}

/* A race loses no store, but a read that came first may have passed on unwritten bytes. */
static bool was_read_early(const Wording *w, const Fault *race) {
    FOR_EACH (fault, *w->faults)
        if (fault->kind == FAULT_UNWRITTEN && fault->object.base == race->object.base) return true;
    return false;
}

static Damage assess(const Wording *w) {
    Damage damage = {0};
    FOR_EACH (fault, *w->faults) {
        if (is_excused(w, fault)) continue;
        damage.skipped_loads |= fault->kind <= FAULT_FREED && site_of(w, fault->site)->kind == SITE_LOAD &&
                                !is_null_of_unknown_origin(w, fault);
        damage.lost_stores |= is_null_of_unknown_origin(w, fault) && site_of(w, fault->site)->kind != SITE_LOAD;
        damage.barriers_diverged |= fault->kind == FAULT_BARRIER;
        damage.was_cut_short |=
            fault->kind == FAULT_ASSERT || fault->kind == FAULT_TRAP; /* those threads did no more of their work */
        damage.has_errors |= fault->kind < FAULT_NONFINITE;
        damage.may_leave_holes |= fault->kind == FAULT_RACE ? was_read_early(w, fault) : fault->kind < FAULT_NONFINITE;
    }
    return damage;
}

static const Fault *find_kind(const Wording *w, FaultKind kind, uint32_t site) {
    FOR_EACH (fault, *w->faults)
        if (fault->kind == kind && fault->site == site) return fault;
    return NULL;
}

/* A read that came before the write because of a race, or because the write was turned away, is no second mistake. */
static bool is_explained(const Wording *w, const Fault *load, Damage damage) {
    if (damage.barriers_diverged || damage.was_cut_short || (stores_were_lost && load->object.allocation)) return true;
    FOR_EACH (fault, *w->faults) {
        bool is_lost_store = fault->kind <= FAULT_MISALIGNED && site_of(w, fault->site)->kind != SITE_LOAD;
        if ((fault->kind == FAULT_RACE || is_lost_store) && fault->object.base == load->object.base) return true;
    }
    return false;
}

static void report_undefined_use(Wording *w, const Fault *use, Damage damage) {
    const Fault *source = find_kind(w, FAULT_ABSENT_SOURCE, use->site),
                *load = find_kind(w, FAULT_UNWRITTEN, use->site);
    if (source && !damage.was_cut_short) report_absent_source(w, use, source);
    report_unset(w, use);
    if (!load || is_explained(w, load, damage)) return;
    FOR_EACH (earlier, *w->faults) { /* one finding for each object, at the first load that matters */
        const Fault *its = earlier->kind == FAULT_UNDEFINED_USE ? find_kind(w, FAULT_UNWRITTEN, earlier->site) : NULL;
        if (earlier < use && its && its->object.base == load->object.base) return;
    }
    report_unwritten(w, use, load);
}

static void report_stop(Wording *w, const Fault *fault) {
    SrcLoc at = location_of(w, fault->site);
    Finding *finding = NULL;
    if (fault->kind == FAULT_ASSERT) {
        finding = finding_new(KIND_ASSERT, at, _("assertion `%s` fails in kernel `%s`"), fault->text ? fault->text : "",
                              w->kernel);
        finding_label(finding, 0, _("false for %s"), thread_phrase(w, fault->first));
    } else if (fault->kind == FAULT_TRAP && fault->text) {
        finding = finding_new(KIND_ASSERT, at, _("kernel `%s` stops at an illegal instruction"), w->kernel);
        finding_label(finding, 0, "%s", fault->text);
    } else if (fault->kind == FAULT_TRAP) {
        finding = finding_new(KIND_ASSERT, at, _("kernel `%s` stops at a trap"), w->kernel);
        finding_label(finding, 0, _("reached by %s"), thread_phrase(w, fault->first));
        if (!site_of(w, fault->site)->place.line)
            finding_fact(finding, "note",
                         _("a trap with no line may be a store to constant memory, as nvcc compiles it"));
    } else if (fault->kind == FAULT_STACK_OVERFLOW) {
        finding = finding_new(KIND_OUT_OF_BOUNDS, at, _("kernel `%s` runs out of stack"), w->kernel);
        finding_label(finding, 0, _("this call does not fit"));
        finding_help(finding, _("end the recursion sooner, or raise cudaLimitStackSize from %llu bytes"),
                     (unsigned long long)w->scene->launch->stack_size);
    } else {
        finding =
            finding_new(KIND_BAD_FREE, at,
                        _("kernel `%s` frees a pointer that is not a live result of malloc in a kernel"), w->kernel);
    }
    note_threads(w, finding, fault);
    if (fault->kind == FAULT_ASSERT)
        finding_fact(finding, "note", _("later calls fail with \"device-side assert triggered\""));
    note_launch(w, finding, NULL);
    finding_submit(finding, NULL);
}

static void report(Wording *w, const Fault *fault, Damage damage, bool *told) {
    switch (fault->kind) {
    case FAULT_PAST_END:
    case FAULT_BEFORE_START:
    case FAULT_MISALIGNED: report_invalid_access(w, fault, told); break;
    case FAULT_HOST_POINTER:
    case FAULT_INVALID_POINTER:
    case FAULT_FREED:
        if (!damage.skipped_loads || !is_null_of_unknown_origin(w, fault)) report_bad_pointer(w, fault, told);
        break;
    case FAULT_STACK_OVERFLOW:
    case FAULT_BAD_FREE:
    case FAULT_ASSERT:
    case FAULT_TRAP: report_stop(w, fault); break;
    case FAULT_BARRIER: report_divergent_barrier(w, fault, told); break;
    case FAULT_MASK_OMITS:
    case FAULT_MASK_ABSENTEE:
        (site_of(w, fault->site)->mods & MOD_WAVE ? report_wave_mask : report_mask)(w, fault);
        break;
    case FAULT_DEADLOCK: report_deadlock_fault(w, fault, told); break;
    case FAULT_RACE:
        if (!damage.barriers_diverged && !report_unit_race(w, fault, told) && !report_copy_in_flight(w, fault, told))
            report_race(w, fault, told);
        break;
    case FAULT_NO_PROXY_FENCE: report_missing_proxy_fence(w, fault, told); break;
    case FAULT_WEAK_ARRIVAL: report_weak_arrival(w, fault, told); break;
    case FAULT_PRODUCT_REGISTERS: report_product_registers(w, fault, told); break;
    case FAULT_PEER_ABSENT: report_absent_peer(w, fault); break;
    case FAULT_ALIASING: report_aliasing(w, fault, told); break;
    case FAULT_UNDEFINED_USE: report_undefined_use(w, fault, damage); break;
    case FAULT_NONFINITE: /* after any error, the numbers mean nothing */
        if (!damage.has_errors && !findings_reported(true)) report_nonfinite(w, fault);
        break;
    case FAULT_ARITHMETIC:
        if (!damage.has_errors && !findings_reported(true)) report_arithmetic(w, fault);
        break;
    default: break;
    }
}

void submit_findings(const Scene *scene, const Faults *faults, LaunchResult *result) {
    Wording w = {.scene = scene, .faults = faults, .kernel = scene->kernel->function->name};
    Damage damage = assess(&w);
    bool *told = xcalloc(faults->count, sizeof *told);
    report_failed_index_tests(&w, told);
    for (size_t i = 0; i < faults->count; i++)
        if (!told[i] && !is_excused(&w, &faults->items[i])) report(&w, &faults->items[i], damage, told);
    free(told);
    arena_free(&w.arena);
    result->found_errors = damage.may_leave_holes;
    result->lost_stores = damage.lost_stores;
    stores_were_lost |= damage.lost_stores;
}
