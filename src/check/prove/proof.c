/* proof.c - analyses a launch part by part within a budget, and remembers the result for the next launch like it. */
#include "check/prove/affine.h"
#include "check/prove/leftovers.h"
#include "check/prove/precedents.h"
#include "check/prove/ranges.h"
#include "check/prove/relocation.h"
#include "options/groups.h"

#include <string.h>
#include <xxhash.h>

enum { MAX_INTERPRETATIONS = 512, MAX_STEPS = 1 << 24, CREDIT_PER_LAUNCH = 64 };
enum { GUARDED_NANOSECONDS_PER_STEP = 400 }; /* about twice what a step takes */
enum { MAX_BRIEF_STEPS = 1 << 26 };          /* of a block's warps together: about a tenth of a second on a CPU */
enum { STEPS_TO_START = 16 };
/* A solver goes through hundreds of different launches, and then through the same again. */
enum { MIN_REMEMBERED = 32, MAX_REMEMBERED = 1024, MAX_REMEMBERED_RANGES = 1 << 18 };

typedef struct {
    Text key;    /* all that the analysis depends on */
    Text inside; /* see describe_inside */
    Analysis analysis;
    uint64_t blocks, ranges;
    int64_t exhausted_credit; /* what it had, if that ran low and it left doubts */
    bool is_complete;
} Remembered;

typedef struct {
    uint64_t hash; /* of its key */
    Remembered *launch;
} Keyed;

struct Prover {
    CheckedKernel kernel;
    ProofBudget budget;
    VEC(Slice *) slices;
    VEC(Keyed) launches; /* the latest last */
    uint64_t ranges;     /* that they hold */
    int64_t credit;
    bool lacked_credit; /* for the last launch */
    Text key;
    Proof proof;
    atomic_bool pointers_meet;
    Precedents *precedents;
};

Prover *prover_new(const CheckedKernel *kernel, ProofBudget budget) {
    Prover *prover = xcalloc(1, sizeof *prover);
    prover->kernel = *kernel;
    prover->budget = budget;
    prover->credit = budget.credit;
    prover->precedents = precedents_new(kernel, budget.hasher);
    return prover;
}

Precedents *prover_precedents(Prover *prover) { return prover->precedents; }

static void forget(Prover *prover, size_t index) {
    Keyed *all = prover->launches.items;
    Remembered *launch = all[index].launch;
    memmove(all + index, all + index + 1, (--prover->launches.count - index) * sizeof *all);
    prover->ranges -= launch->ranges;
    text_free(&launch->key);
    text_free(&launch->inside);
    free_objects(&launch->analysis);
    free(launch);
}

void prover_free(Prover *prover) {
    if (!prover) return;
    while (prover->launches.count) forget(prover, prover->launches.count - 1);
    VEC_FREE(prover->launches);
    FOR_EACH (slice, prover->slices) slice_free(*slice);
    VEC_FREE(prover->slices);
    VEC_FREE(prover->proof.buffers);
    text_free(&prover->key);
    precedents_free(prover->precedents);
    free(prover);
}

/* --strict holds for all of a process's launches, or for none. */
static const Slice *slice_for(Prover *prover, const Launch *launch) {
    Dim3 block = launch->block;
    FOR_EACH (slice, prover->slices)
        if (memcmp(&(*slice)->block, &block, sizeof block) == 0) return *slice;
    Slice *slice = *VEC_PUSH(prover->slices, slice_new(&prover->kernel, block));
    if (slice->is_usable && launch->checks & CHECK_STRICT) withdraw_excuses(slice);
    return slice;
}

static bool analyse_partitions(Prover *prover, Analysis *analysis) {
    uint64_t paid_for = dim3_volume(analysis->launch->grid) / prover->budget.blocks_per_interpretation;
    VEC(Partition) parts = {0};
    Rows rows = {0};
    VEC_ADD(parts, partition_of_grid(analysis->launch->grid));
    for (unsigned interpreted = 0; parts.count && interpreted < MAX_INTERPRETATIONS; interpreted++) {
        bool is_paid = interpreted < paid_for;
        if (!is_paid && prover->credit <= 0) break;
        Partition part = VEC_LAST(parts), rest;
        Cut cut;
        Doubts doubts = analysis->doubts;
        bool had_lost_order = analysis->has_lost_order;
        bool has_ended =
            interpret_partition(analysis, &part, is_paid ? MAX_STEPS : (uint64_t)prover->credit, &rows, &cut);
        FOR_EACH (object, analysis->objects)
            if (has_ended && object->space == SPACE_GLOBAL) judge_global_partition(analysis, object, &part);
        double length = (double)analysis->steps + analysis->steps_saved;
        uint64_t warps = ROUND_UP(dim3_volume(analysis->launch->block), WARP_SIZE) / WARP_SIZE;
        analysis->is_brief &= length * (double)warps <= MAX_BRIEF_STEPS;
        if (has_ended)
            analysis->work += length * (double)(partition_size(&part) * dim3_volume(analysis->launch->block));
        if (!is_paid) prover->credit -= (int64_t)analysis->steps + STEPS_TO_START;
        if (!has_ended && !cut.count) break;
        parts.count--;
        if (has_ended) continue;
        analysis->doubts = doubts; /* the parts may do better */
        analysis->has_lost_order = had_lost_order;
        if (partition_cut(&part, cut, &rest)) VEC_ADD(parts, rest);
        VEC_ADD(parts, part);
    }
    bool is_complete = !parts.count;
    VEC_FREE(parts);
    FOR_EACH (row, rows) free(*row);
    VEC_FREE(rows);
    FOR_EACH (object, analysis->objects) judge_global_launch(analysis, object);
    start_partition(analysis);
    return is_complete;
}

static bool is_same_text(const Text *a, const Text *b) {
    return a->length == b->length && memcmp(a->data, b->data, a->length) == 0;
}

/* An earlier launch whose blocks did the same but for their global addresses, and left no doubt. */
static const Remembered *find_same_inside(const Prover *prover, const Remembered *fresh) {
    for (size_t i = prover->launches.count, end = i - MIN(i, MIN_REMEMBERED); i-- > end;) {
        const Remembered *known = prover->launches.items[i].launch;
        if (known->is_complete && is_same_text(&known->inside, &fresh->inside) && !known->analysis.has_lost_order &&
            memcmp(&known->analysis.doubts, &(Doubts){0}, sizeof(Doubts)) == 0)
            return known;
    }
    return NULL;
}

static bool analyse_by_strides(const Prover *prover, Remembered *fresh) {
    if (analyse_affine(&fresh->analysis, false)) return true;
    describe_inside(&fresh->analysis, &fresh->inside);
    const Remembered *like = find_same_inside(prover, fresh);
    if (!like || !analyse_affine(&fresh->analysis, true)) return false;
    fresh->analysis.is_brief = like->analysis.is_brief;
    fresh->analysis.work = like->analysis.work / (double)like->blocks * (double)fresh->blocks;
    return true;
}

/* The launch with the prover's key, unless there is now credit to do better. */
static Remembered *recall(Prover *prover) {
    uint64_t hash = XXH3_64bits(prover->key.data, prover->key.length);
    for (size_t i = prover->launches.count; i--;) {
        Remembered *known = prover->launches.items[i].launch;
        if (prover->launches.items[i].hash != hash || !is_same_text(&known->key, &prover->key)) continue;
        if (!known->exhausted_credit || prover->credit < 2 * known->exhausted_credit) return known;
        forget(prover, i);
    }
    return NULL;
}

static void remember(Prover *prover, Remembered *fresh) {
    FOR_EACH (object, fresh->analysis.objects) {
        const ProvedBuffer *use = &object->use;
        fresh->ranges += use->read.count + use->written.count + use->updated.count + use->changed.count;
    }
    prover->ranges += fresh->ranges;
    while (prover->launches.count >= (prover->ranges > MAX_REMEMBERED_RANGES ? MIN_REMEMBERED : MAX_REMEMBERED))
        forget(prover, 0);
    VEC_ADD(prover->launches, (Keyed){XXH3_64bits(fresh->key.data, fresh->key.length), fresh});
}

static const Remembered *analyse_launch(Prover *prover, const Slice *slice, const Launch *launch) {
    Analysis analysis = {.kernel = &prover->kernel,
                         .slice = slice,
                         .launch = launch,
                         .is_brief = true,
                         .steps_before_skipping = prover->budget.steps_before_skipping};
    analysis.may_assume_apart =
        prover->budget.may_assume_apart && !prover->pointers_meet && launch->checks & CHECK_MEMORY;
    describe_launch(&analysis, &prover->key);
    Remembered *known = recall(prover);
    if (known) {
        relocate_objects(&known->analysis, launch);
        return known;
    }
    Remembered *fresh = xcalloc(1, sizeof *fresh);
    text_append(&fresh->key, prover->key.data, prover->key.length);
    fresh->analysis = analysis;
    fresh->blocks = dim3_volume(launch->grid);
    find_objects(&fresh->analysis);
    int64_t credit = prover->credit;
    fresh->is_complete = analyse_by_strides(prover, fresh) || analyse_partitions(prover, &fresh->analysis);
    bool has_doubts = !fresh->is_complete || memcmp(&fresh->analysis.doubts, &(Doubts){0}, sizeof(Doubts)) != 0;
    if (has_doubts && prover->credit <= MAX(credit / 2, 0)) /* loops are cut short before the credit is gone */
        fresh->exhausted_credit = MAX(credit, prover->budget.credit / 2);
    if (!prover->budget.takes_no_leftovers) {
        fresh->is_complete = fresh->is_complete || settle_for_inputs(&fresh->analysis);
        if (fresh->is_complete) reconsider_buffers(&fresh->analysis);
    }
    remember(prover, fresh);
    return fresh;
}

const Proof *prove_launch(Prover *prover, const Launch *launch) {
    const Proof *by_precedent = prove_by_precedent(prover->precedents, launch);
    if (by_precedent) return by_precedent;
    const Slice *slice = slice_for(prover, launch);
    if (!slice->is_usable) return no_proof(&prover->kernel, "it has an instruction that proofs do not know");
    prover->credit = MAX(prover->credit, MIN(prover->credit + CREDIT_PER_LAUNCH, prover->budget.credit));
    const Remembered *known = analyse_launch(prover, slice, launch);
    prover->lacked_credit = known->exhausted_credit != 0;
    const Analysis *analysis = &known->analysis;
    if (!known->is_complete) return no_proof(&prover->kernel, "it would cost too much");
    Proof *proof = &prover->proof;
    proof->module = slice->module;
    proof->is_brief = analysis->is_brief;
    proof->barriers_agree = !analysis->has_lost_order;
    proof->work = analysis->work;
    conclude(analysis, proof);
    ProvedProperties partly = proof->partly;
    proof->assumed_apart =
        analysis->assumed_apart & (proof->origins | partly.in_bounds | partly.race_free | partly.reads_written);
    proof->pointers_meet = &prover->pointers_meet;
    return proof;
}

void prover_note_guarded_time(Prover *prover, uint64_t nanoseconds) {
    if (prover->lacked_credit)
        prover->credit = MIN(prover->credit + (int64_t)(nanoseconds / GUARDED_NANOSECONDS_PER_STEP), MAX_STEPS);
    prover->lacked_credit = false;
}

bool proof_fits_code(const Proof *proof, const Origin *origins, size_t count) {
    const Origin *own = proof->module->origins.items;
    bool fits = count == proof->module->origins.count;
    for (size_t i = 0; i < count && fits; i++)
        fits = own[i].kind == origins[i].kind && own[i].index == origins[i].index;
    return fits;
}

void proof_account(const Proof *proof, Footprint *footprint) {
    Allocation *allocation = footprint->allocation;
    FOR_EACH (each, proof->buffers) {
        const ProvedBuffer *buffer = *each;
        if (buffer->allocation != allocation) continue;
        if (buffer->observed) {
            footprint_unite(footprint, buffer->observed);
            return;
        }
        strided_set_unite(&footprint->read, &buffer->all_read);
        strided_set_unite(&footprint->written, &buffer->all_written);
        strided_set_unite(&footprint->updated, &buffer->all_updated);
        footprint->may_write = buffer->may_store_more;
        if (!allocation->init.bits) return;
        if (ranges_size(&buffer->written) == allocation->size) init_map_fill(&allocation->init);
        FOR_EACH (range, buffer->written) init_map_set(&allocation->init, range->begin, range->end - range->begin);
    }
}
