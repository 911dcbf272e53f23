#include "check/prove/precedents.h"

#include "check/instrument/pipeline.h"
#include "check/prove/determinants.h"
#include "diag/inbox.h"
#include "diag/unchecked.h"
#include "options/groups.h"

#include <string.h>

enum { MAX_PRECEDENTS = 16 };
/* A launch with no guards needs another variant, which is not worth compiling for less. */
enum { MIN_GUARDED_NANOSECONDS = 1000000, MIN_NANOSECONDS_PER_INSTRUCTION = 5000 };
enum { MAX_BRIEF_NANOSECONDS = 1000000000 };  /* with its guards */
enum { MAX_HASHED_BYTES_PER_NANOSECOND = 2 }; /* of the guarded launch, of which hashing then takes a fifth at most */
enum { MAX_LAUNCHES_UNHASHED = 256 };

typedef struct {
    Dim3 block;
    Sameness same;
    Module *module;
    Determinants determinants;
    uint64_t length; /* in instructions; 0 if it has loops */
} Shaped;

typedef struct {
    ProvedBuffer proved;
    Footprint footprint;
    ByteRange changed;
    uint64_t id, clearings;
    Moment as_of;            /* when it was last known to hold what the launch found in it */
    Fingerprint fingerprint; /* of that */
    bool is_determinant, is_grid_counter;
} UsedBuffer;

typedef struct {
    Launch launch; /* with arguments of its own */
    const Determinants *determinants;
    bool of_values; /* see prove_by_identical */
    bool has_findings;
    unsigned round; /* of the inbox. A later one must be given the findings again */
    uint64_t nanoseconds;
    VEC(UsedBuffer) buffers;
    Proof proof;
} Precedent;

typedef struct {
    uint64_t id;
    Fingerprint fingerprint;
} Hashed;

struct Precedents {
    CheckedKernel kernel;
    VEC(Shaped *) shapes;
    VEC(Precedent *) known; /* the one that was used last comes last */
    const Precedent *in_use;
    uint64_t unpaid; /* the nanoseconds that guards must still cost before any is kept */
    Hasher *hasher;
    VEC(Hashed) hashed; /* at the moment below */
    Moment hashed_at;
    unsigned pause, unhashed; /* after buffers turned out to differ: for how many launches not to hash, and the rest */
};

typedef enum { USE_UNREAD, USE_IF_WORTHWHILE, USE_NEVER, USE_ALWAYS } Usage;

static Usage usage_asked_for(void) {
    static Usage known;
    if (known) return known;
    const char *setting = getenv("HEDDLE_PRECEDENTS");
    if (stress_is_asked() || (setting && strcmp(setting, "0") == 0)) return known = USE_NEVER;
    return known = switch_is_on("HEDDLE_PRECEDENTS") ? USE_ALWAYS : USE_IF_WORTHWHILE;
}

Precedents *precedents_new(const CheckedKernel *kernel, Hasher *hasher) {
    Precedents *precedents = xcalloc(1, sizeof *precedents);
    precedents->kernel = *kernel;
    precedents->hasher = hasher;
    FOR_EACH (block, kernel->function->blocks)
        precedents->unpaid += block->insts.count * MIN_NANOSECONDS_PER_INSTRUCTION;
    precedents->unpaid = MAX(precedents->unpaid, MIN_GUARDED_NANOSECONDS);
    return precedents;
}

static const Shaped *shaped_for(Precedents *precedents, Dim3 block, Sameness same) {
    FOR_EACH (known, precedents->shapes)
        if (memcmp(&(*known)->block, &block, sizeof block) == 0 && (*known)->same.stored == same.stored &&
            (*known)->same.taints == same.taints && (*known)->same.values == same.values)
            return *known;
    const Module *module = precedents->kernel.module;
    size_t index = (size_t)(precedents->kernel.function - module->functions.items);
    Shaped *shaped = *VEC_PUSH(precedents->shapes, xcalloc(1, sizeof(Shaped)));
    *shaped = (Shaped){.block = block, .same = same};
    FOR_EACH_INST (inst, precedents->kernel.function)
        if (inst->op == OP_CALL || inst->op == OP_DISPATCH) return shaped;
    shaped->module = module_copy(module, &module->functions.items[index]);
    Function *function = &shaped->module->functions.items[index];
    run_passes(shaped->module, function, &(PassOptions){.consumer = FOR_PROVER, .block = block}, NULL);
    shaped->determinants = find_determinants(shaped->module, function, same);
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
        VEC_FREE((*shaped)->determinants.arguments);
        free(*shaped);
    }
    VEC_FREE(precedents->known);
    VEC_FREE(precedents->shapes);
    VEC_FREE(precedents->hashed);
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
static bool has_its_buffers(const Precedent *precedent) {
    FOR_EACH (buffer, precedent->buffers) {
        Allocation *allocation = buffer->footprint.allocation;
        if (allocation->id != buffer->id || allocation_is_freed(allocation) ||
            allocation_find(allocation->base) != allocation ||
            (buffer->is_determinant && allocation_changed_after(allocation, changes_now())))
            return false;
        if (allocation->init.clearings != buffer->clearings && !init_map_settle(&allocation->init)) return false;
    }
    return true;
}

static bool may_differ(const UsedBuffer *buffer) {
    return buffer->is_determinant && allocation_changed_after(buffer->footprint.allocation, buffer->as_of);
}

static Fingerprint known_fingerprint(const Precedents *precedents, uint64_t id, Moment moment) {
    FOR_EACH (hashed, precedents->hashed)
        if (hashed->id == id && precedents->hashed_at == moment) return hashed->fingerprint;
    return (Fingerprint){0};
}

static Fingerprint take_fingerprint(Precedents *precedents, const Allocation *allocation, const Launch *launch) {
    if (precedents->hashed_at != changes_now()) precedents->hashed.count = 0;
    precedents->hashed_at = changes_now();
    Fingerprint known = known_fingerprint(precedents, allocation->id, changes_now());
    if (fingerprint_is_known(known)) return known;
    return VEC_PUSH(precedents->hashed, (Hashed){allocation->id, precedents->hasher(allocation, launch->threads)})
        ->fingerprint;
}

static bool is_worth_hashing(Precedents *precedents, const Precedent *precedent, uint64_t bytes) {
    if (!precedents->hasher || usage_asked_for() == USE_ALWAYS) return precedents->hasher != NULL;
    if (!precedents->unhashed) return bytes / MAX_HASHED_BYTES_PER_NANOSECOND <= precedent->nanoseconds;
    precedents->unhashed--;
    return false;
}

/* All that were written are hashed, so that this launch can be the precedent if that one is not. */
static bool has_same_inputs(Precedents *precedents, Precedent *precedent, const Launch *launch) {
    uint64_t bytes = 0;
    FOR_EACH (buffer, precedent->buffers) bytes += may_differ(buffer) ? buffer->footprint.allocation->size : 0;
    if (!bytes || !is_worth_hashing(precedents, precedent, bytes)) return !bytes;
    bool are_same = true, have_changed = false;
    FOR_EACH (buffer, precedent->buffers) {
        if (!may_differ(buffer)) continue;
        Fingerprint then = buffer->fingerprint,
                    now = take_fingerprint(precedents, buffer->footprint.allocation, launch);
        are_same &= fingerprints_match(then, now);
        have_changed |= fingerprint_is_known(then) && !fingerprints_match(then, now);
        buffer->as_of = changes_now();
    }
    if (have_changed) precedents->unhashed = precedents->pause;
    if (have_changed || are_same)
        precedents->pause = are_same ? 0 : MIN(2 * precedents->pause + 1, MAX_LAUNCHES_UNHASHED);
    return are_same;
}

/* The count of those known, if there is none. */
static size_t find_alike(const Precedents *precedents, const Launch *launch, bool of_values) {
    Precedent *const *all = precedents->known.items;
    size_t index = 0;
    while (index < precedents->known.count && (all[index]->of_values != of_values || !is_alike(all[index], launch)))
        index++;
    return index;
}

static const Precedent *find_precedent(Precedents *precedents, const Launch *launch, bool of_values) {
    size_t index = find_alike(precedents, launch, of_values);
    if (index == precedents->known.count) return NULL;
    Precedent *found = take(precedents, index);
    if ((found->has_findings && found->round != inbox_round()) || !has_its_buffers(found) ||
        !has_same_inputs(precedents, found, launch)) {
        forget(found);
        return NULL;
    }
    return precedents->in_use = *VEC_PUSH(precedents->known, found);
}

const Proof *prove_by_precedent(Precedents *precedents, const Launch *launch) {
    const Precedent *found = find_precedent(precedents, launch, false);
    return found ? &found->proof : NULL;
}

const Proof *prove_by_identical(Precedents *precedents, const Launch *launch) {
    const Precedent *found = find_precedent(precedents, launch, true);
    return found ? &found->proof : NULL;
}

/* What a launch stores in a determinant must be determined too. So it must be free of races, and stored through an
 * origin that the slice has followed. */
static bool may_write_determinant(const Precedents *precedents, const Precedent *precedent, OriginSet origins) {
    return precedents->hasher && precedent->launch.checks & CHECK_RACE && !(origins & ~precedent->determinants->loaded);
}

/* A pointer that lies in no allocation may still be indexed into any. false: the buffer rules out a precedent. */
static bool find_role(const Precedents *precedents, const Precedent *precedent, UsedBuffer *buffer) {
    const Module *module = precedent->proof.module;
    OriginSet origins = 0;
    for (uint32_t i = 1; i < module->origins.count; i++) {
        Origin origin = module->origins.items[i];
        unsigned space =
            origin.kind == ORIGIN_VARIABLE ? precedents->kernel.module->variables.items[origin.index].space : 0;
        if (origin.kind == ORIGIN_LOCAL || space & (SPACE_SHARED | SPACE_LOCAL | SPACE_PARAM)) continue;
        const Allocation *allocation =
            allocation_find(origin.kind == ORIGIN_ARGUMENT ? launch_argument(&precedent->launch, origin.index)
                                                           : precedents->kernel.variables[origin.index]);
        bool is_its_own = allocation == buffer->footprint.allocation;
        origins |= is_its_own ? origin_bit(i) : 0;
        buffer->is_grid_counter |= is_its_own && precedent->determinants->grid_counter & origin_bit(i);
        if (precedent->determinants->loaded & origin_bit(i))
            buffer->is_determinant |= is_its_own || (!allocation && buffer->footprint.may_read);
    }
    return origins && (!buffer->is_determinant || !footprint_writes(&buffer->footprint) ||
                       may_write_determinant(precedents, precedent, origins));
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
        UsedBuffer buffer = {.footprint = *footprint,
                             .id = allocation->id,
                             .clearings = allocation->init.clearings,
                             .as_of = result->conduct.moment,
                             .fingerprint = known_fingerprint(precedents, allocation->id, result->conduct.moment)};
        bool has_signals = !strided_set_is_empty(&footprint->polled) || !strided_set_is_empty(&footprint->signalled);
        if (!find_role(precedents, precedent, &buffer) || (has_signals && !buffer.is_grid_counter)) return false;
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
    result->conduct = (Conduct){.moment = changes_now(), .gaps = unchecked_count()};
}

/* Without the checks of bounds, a launch could write where no footprint says. */
static bool is_wanted(Precedents *precedents, const Launch *launch, const LaunchResult *result, uint64_t nanoseconds) {
    const Conduct *conduct = &result->conduct;
    if (usage_asked_for() == USE_NEVER || launch->is_plain || !(launch->checks & CHECK_MEMORY) ||
        !(conduct->settles_accesses || conduct->settles_values) || conduct->gaps != unchecked_count() ||
        result->status != LAUNCH_OK || result->reads_unseen || result->writes_unseen)
        return false;
    precedents->unpaid -= nanoseconds ? MIN(nanoseconds, precedents->unpaid) : precedents->unpaid;
    return !precedents->unpaid || usage_asked_for() == USE_ALWAYS;
}

static void add(Precedents *precedents, const Launch *launch, const LaunchResult *result, uint64_t nanoseconds,
                Sameness same) {
    if (find_alike(precedents, launch, same.values) < precedents->known.count) return;
    const Shaped *shaped = shaped_for(precedents, launch->block, same);
    const Determinants *determinants = &shaped->determinants;
    if (!determinants->are_known || determinants->loaded & result->conduct.racing) return;
    bool was_brief = determinants->decide_loops && nanoseconds && nanoseconds < MAX_BRIEF_NANOSECONDS;
    size_t bytes = precedents->kernel.function->argument_bytes;
    Precedent *precedent = xcalloc(1, sizeof *precedent);
    *precedent = (Precedent){.launch = *launch,
                             .determinants = determinants,
                             .of_values = same.values,
                             .has_findings = result->conduct.has_findings,
                             .round = inbox_round(),
                             .nanoseconds = nanoseconds};
    precedent->launch.arguments = memcpy(xcalloc(bytes + 1, 1), launch->arguments, bytes);
    precedent->proof = (Proof){.module = shaped->module,
                               .origins = ALL_ORIGINS,
                               .is_brief = shaped->length || was_brief,
                               .barriers_agree = launch->checks & CHECK_SYNC,
                               .found_errors = result->found_errors,
                               .excuses_races = result->conduct.racing || !(launch->checks & CHECK_RACE),
                               .work = (double)shaped->length * (double)dim3_volume(launch->grid) *
                                       (double)dim3_volume(launch->block)};
    if (!add_buffers(precedents, precedent, result) || !has_its_buffers(precedent)) {
        forget(precedent);
        return;
    }
    if (precedents->known.count == MAX_PRECEDENTS)
        forget(take(precedents, precedents->known.items[0] == precedents->in_use));
    VEC_ADD(precedents->known, precedent);
}

void precedents_add(Precedents *precedents, const Launch *launch, const LaunchResult *result, uint64_t nanoseconds) {
    const Conduct *conduct = &result->conduct;
    if (!is_wanted(precedents, launch, result, nanoseconds)) return;
    if (conduct->settles_accesses)
        add(precedents, launch, result, nanoseconds,
            (Sameness){conduct->equal_stores, conduct->ignores_unwritten, false});
    if (conduct->settles_values) add(precedents, launch, result, nanoseconds, (Sameness){.values = true});
}
