#include "check/prove/precedents.h"

#include "check/instrument/pipeline.h"
#include "check/prove/determinants.h"
#include "diag/unchecked.h"
#include "options/groups.h"

#include <string.h>

enum { MAX_PRECEDENTS = 16 };
/* A launch with no guards needs another variant, which is not worth compiling for less. */
enum { MIN_GUARDED_NANOSECONDS = 1000000 };
enum { MAX_BRIEF_NANOSECONDS = 1000000000 }; /* with its guards */

typedef struct {
    Dim3 block;
    Module *module;
    Determinants determinants[SAME_ALL + 1];
    uint64_t length; /* in instructions; 0 if it has loops */
} Shaped;

typedef struct {
    ProvedBuffer proved;
    Footprint footprint;
    ByteRange changed;
    uint64_t id, clearings;
    bool is_determinant, is_grid_counter;
} UsedBuffer;

typedef struct {
    Launch launch; /* with arguments of its own */
    const Determinants *determinants;
    Moment started;
    VEC(UsedBuffer) buffers;
    Proof proof;
} Precedent;

struct Precedents {
    CheckedKernel kernel;
    VEC(Shaped *) shapes;
    VEC(Precedent *) known; /* the one that was used last comes last */
    const Precedent *in_use;
    uint64_t guarded_nanoseconds;
};

typedef enum { USE_UNREAD, USE_IF_WORTHWHILE, USE_NEVER, USE_ALWAYS } Usage;

static Usage usage_asked_for(void) {
    static Usage known;
    if (known) return known;
    const char *setting = getenv("HEDDLE_PRECEDENTS");
    if (stress_is_asked() || (setting && strcmp(setting, "0") == 0)) return known = USE_NEVER;
    return known = switch_is_on("HEDDLE_PRECEDENTS") ? USE_ALWAYS : USE_IF_WORTHWHILE;
}

Precedents *precedents_new(const CheckedKernel *kernel) {
    Precedents *precedents = xcalloc(1, sizeof *precedents);
    precedents->kernel = *kernel;
    return precedents;
}

static const Shaped *shaped_for(Precedents *precedents, Dim3 block) {
    FOR_EACH (known, precedents->shapes)
        if (memcmp(&(*known)->block, &block, sizeof block) == 0) return *known;
    const Module *module = precedents->kernel.module;
    size_t index = (size_t)(precedents->kernel.function - module->functions.items);
    Shaped *shaped = *VEC_PUSH(precedents->shapes, xcalloc(1, sizeof(Shaped)));
    shaped->block = block;
    FOR_EACH_INST (inst, precedents->kernel.function)
        if (inst->op == OP_CALL || inst->op == OP_DISPATCH) return shaped;
    shaped->module = module_copy(module, &module->functions.items[index]);
    Function *function = &shaped->module->functions.items[index];
    run_passes(shaped->module, function, &(PassOptions){.consumer = FOR_PROVER, .block = block}, NULL);
    bool loads_shared = false;
    FOR_EACH_INST (inst, function) loads_shared |= inst_is(inst, ACCESS) && inst->spaces & SPACE_SHARED;
    for (unsigned same = 0; same <= (loads_shared ? SAME_ALL : SAME_VALUES); same++)
        shaped->determinants[same] = find_determinants(shaped->module, function, same);
    FOR_EACH (each, function->blocks) shaped->length += function->loops.count ? 0 : each->insts.count;
    module_keep_only(shaped->module, function);
    return shaped;
}

static void forget(Precedent *precedent) {
    FOR_EACH (buffer, precedent->buffers) footprint_free(&buffer->footprint);
    VEC_FREE(precedent->buffers);
    VEC_FREE(precedent->proof.buffers);
    free((void *)precedent->launch.arguments);
    free(precedent);
}

void precedents_free(Precedents *precedents) {
    FOR_EACH (known, precedents->known) forget(*known);
    FOR_EACH (shaped, precedents->shapes) {
        module_free((*shaped)->module);
        for (unsigned same = 0; same <= SAME_ALL; same++) VEC_FREE((*shaped)->determinants[same].arguments);
        free(*shaped);
    }
    VEC_FREE(precedents->known);
    VEC_FREE(precedents->shapes);
    free(precedents);
}

static Precedent *take(Precedents *precedents, size_t index) {
    Precedent **all = precedents->known.items, *taken = all[index];
    memmove((void *)(all + index), (void *)(all + index + 1), (--precedents->known.count - index) * sizeof *all);
    return taken;
}

static bool is_alike(const Precedent *precedent, const Launch *launch) {
    const Launch *earlier = &precedent->launch;
    if (memcmp(&earlier->grid, &launch->grid, sizeof launch->grid) != 0 ||
        memcmp(&earlier->block, &launch->block, sizeof launch->block) != 0 ||
        earlier->dynamic_shared != launch->dynamic_shared || earlier->concurrent != launch->concurrent ||
        earlier->checks != launch->checks || earlier->cooperative != launch->cooperative)
        return false;
    FOR_EACH (argument, precedent->determinants->arguments)
        if (memcmp(earlier->arguments + argument->offset, launch->arguments + argument->offset, argument->size) != 0)
            return false;
    return true;
}

/* All that the launch loaded or stored was written by its end, and is so still unless bytes were cleared since. */
static bool still_holds(const Precedent *precedent) {
    FOR_EACH (buffer, precedent->buffers) {
        Allocation *allocation = buffer->footprint.allocation;
        if (allocation->id != buffer->id || allocation_is_freed(allocation) ||
            allocation_find(allocation->base) != allocation ||
            (buffer->is_determinant && allocation_changed_after(allocation, precedent->started)))
            return false;
        if (allocation->init.clearings != buffer->clearings && !init_map_settle(&allocation->init)) return false;
    }
    return true;
}

/* The count of those known, if there is none. */
static size_t find_alike(const Precedents *precedents, const Launch *launch) {
    size_t index = 0;
    while (index < precedents->known.count && !is_alike(precedents->known.items[index], launch)) index++;
    return index;
}

const Proof *prove_by_precedent(Precedents *precedents, const Launch *launch) {
    size_t index = find_alike(precedents, launch);
    if (index == precedents->known.count) return NULL;
    Precedent *found = take(precedents, index);
    if (!still_holds(found)) {
        forget(found);
        return NULL;
    }
    precedents->in_use = *VEC_PUSH(precedents->known, found);
    return &found->proof;
}

/* A pointer that lies in no allocation may still be indexed into any. false: no origin points into this one. */
static bool find_role(const Precedents *precedents, const Precedent *precedent, UsedBuffer *buffer) {
    const Module *module = precedent->proof.module;
    bool is_given = false;
    for (uint32_t i = 1; i < module->origins.count; i++) {
        Origin origin = module->origins.items[i];
        unsigned space =
            origin.kind == ORIGIN_VARIABLE ? precedents->kernel.module->variables.items[origin.index].space : 0;
        if (origin.kind == ORIGIN_LOCAL || space & (SPACE_SHARED | SPACE_LOCAL | SPACE_PARAM)) continue;
        const Allocation *allocation =
            allocation_find(origin.kind == ORIGIN_ARGUMENT ? launch_argument(&precedent->launch, origin.index)
                                                           : precedents->kernel.variables[origin.index]);
        bool is_its_own = allocation == buffer->footprint.allocation;
        is_given |= is_its_own;
        buffer->is_grid_counter |= is_its_own && precedent->determinants->grid_counter & origin_bit(i);
        if (precedent->determinants->loaded & origin_bit(i))
            buffer->is_determinant |= is_its_own || (!allocation && buffer->footprint.may_read);
    }
    return is_given;
}

static void describe_use(UsedBuffer *buffer) {
    const Footprint *footprint = &buffer->footprint;
    bool writes = footprint_writes(footprint);
    buffer->changed = footprint->may_write || buffer->is_grid_counter
                          ? (ByteRange){0, footprint->allocation->size}
                          : range_around(footprint->written.hull, footprint->updated.hull);
    buffer->proved = (ProvedBuffer){.allocation = footprint->allocation,
                                    .changed = {&buffer->changed, writes, 1},
                                    .may_store_more = footprint->may_write,
                                    .needs_restoring = writes && footprint->may_read,
                                    .has_gaps = true,
                                    .all_read = footprint->read,
                                    .all_written = footprint->written,
                                    .all_updated = footprint->updated,
                                    .observed = footprint};
}

static bool add_buffers(const Precedents *precedents, Precedent *precedent, const LaunchResult *result) {
    FOR_EACH (footprint, result->footprints) {
        Allocation *allocation = footprint->allocation;
        UsedBuffer buffer = {.footprint = *footprint, .id = allocation->id, .clearings = allocation->init.clearings};
        bool has_signals = !strided_set_is_empty(&footprint->polled) || !strided_set_is_empty(&footprint->signalled);
        if (!find_role(precedents, precedent, &buffer) || (buffer.is_determinant && footprint_writes(footprint)) ||
            (has_signals && !buffer.is_grid_counter))
            return false;
        buffer.footprint = (Footprint){.allocation = allocation};
        footprint_unite(&buffer.footprint, footprint);
        VEC_ADD(precedent->buffers, buffer);
    }
    FOR_EACH (buffer, precedent->buffers) {
        describe_use(buffer);
        VEC_ADD(precedent->proof.buffers, &buffer->proved);
    }
    return true;
}

void precedents_note_start(LaunchResult *result) {
    result->started.moment = changes_now();
    result->started.gaps = unchecked_count();
}

/* Without the checks of bounds, a launch could write where no footprint says. */
static bool is_wanted(Precedents *precedents, const Launch *launch, const LaunchResult *result, uint64_t nanoseconds) {
    if (usage_asked_for() == USE_NEVER || launch->is_plain || !(launch->checks & CHECK_MEMORY) || !result->is_clean ||
        result->started.gaps != unchecked_count() || result->status != LAUNCH_OK || result->found_errors ||
        result->reads_unseen || result->writes_unseen)
        return false;
    precedents->guarded_nanoseconds += nanoseconds ? nanoseconds : MIN_GUARDED_NANOSECONDS;
    return precedents->guarded_nanoseconds >= MIN_GUARDED_NANOSECONDS || usage_asked_for() == USE_ALWAYS;
}

void precedents_add(Precedents *precedents, const Launch *launch, const LaunchResult *result, uint64_t nanoseconds) {
    if (!is_wanted(precedents, launch, result, nanoseconds) || find_alike(precedents, launch) < precedents->known.count)
        return;
    const Shaped *shaped = shaped_for(precedents, launch->block);
    const Determinants *determinants = &shaped->determinants[(result->has_equal_stores ? SAME_VALUES : 0) |
                                                             (result->ignores_unwritten ? SAME_TAINTS : 0)];
    if (!determinants->are_known) return;
    bool was_brief = determinants->decide_loops && nanoseconds && nanoseconds < MAX_BRIEF_NANOSECONDS;
    size_t bytes = precedents->kernel.function->argument_bytes;
    Precedent *precedent = xcalloc(1, sizeof *precedent);
    *precedent = (Precedent){*launch, determinants, .started = result->started.moment};
    precedent->launch.arguments = memcpy(xcalloc(bytes + 1, 1), launch->arguments, bytes);
    precedent->proof = (Proof){.module = shaped->module,
                               .origins = ALL_ORIGINS,
                               .is_brief = shaped->length || was_brief,
                               .barriers_agree = launch->checks & CHECK_SYNC,
                               .work = (double)shaped->length * (double)dim3_volume(launch->grid) *
                                       (double)dim3_volume(launch->block)};
    if (!add_buffers(precedents, precedent, result) || !still_holds(precedent)) {
        forget(precedent);
        return;
    }
    if (precedents->known.count == MAX_PRECEDENTS)
        forget(take(precedents, precedents->known.items[0] == precedents->in_use));
    VEC_ADD(precedents->known, precedent);
}
