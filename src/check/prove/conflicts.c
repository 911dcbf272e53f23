/* conflicts.c - looks for bytes that two threads access with nothing between them: within a block by its accesses, and
 * between blocks by moving those across the part. Any such pair puts the object in doubt, race or not, unless both
 * store the same value. */
#include "check/prove/analysis.h"
#include "check/prove/ranges.h"

enum { MAX_PAIRS = 1 << 22, PAIRS_PER_STEP = 32 };

static unsigned thread_at(const RangeAccess *access, uint64_t byte) {
    return access->thread + (unsigned)((byte - access->bytes.begin) / access->step);
}

static bool is_during(const RangeAccess *access, const RangeAccess *copy) {
    return access->order > copy->order && access->order <= copy->until;
}

/* `a` begins no later than `b`, and they overlap. */
static bool meet(const Analysis *analysis, const RangeAccess *a, const RangeAccess *b) {
    if ((a->op == b->op && a->op != OP_ST) || !(a->fields & b->fields)) return false;
    if (is_during(a, b) || is_during(b, a)) return true;
    if (a->phase != b->phase) return false;
    bool is_blurred = (!a->step && !a->certainty) || (!b->step && !b->certainty);
    if (analysis->slice->syncs_warps && !is_blurred && a->thread / WARP_SIZE == b->thread / WARP_SIZE &&
        a->warp_phase != b->warp_phase)
        return false;
    if (!a->step || !b->step) return true;
    uint64_t first = b->bytes.begin, last = MIN(a->bytes.end, b->bytes.end) - 1;
    bool is_by_one = thread_at(a, first) == thread_at(a, last);
    return thread_at(a, first) != thread_at(b, first) || thread_at(a, last) != thread_at(b, last) ||
           (!is_by_one && (a->step != b->step || (first - a->bytes.begin) % a->step));
}

static bool reads_rival(const RangeAccess *store, const RangeAccess *load) {
    return store->names & load->names && load->op == OP_LD && store->op != OP_LD && store->order < load->order;
}

static bool conflict(const Analysis *analysis, TrackedObject *object, const RangeAccess *a, const RangeAccess *b) {
    if (reads_rival(a, b) || reads_rival(b, a)) return true;
    if (a == b ? a->op != OP_ST || a->step : !meet(analysis, a, b)) return false;
    if (!a->value || a->value != b->value) return true;
    object->value_origins |= analysis->slice->value_origins[a->value];
    return false;
}

/* By where they begin, and of two that begin together the earlier first. */
static int compare_accesses(const void *left, const void *right) {
    const RangeAccess *a = left, *b = right;
    if (a->bytes.begin != b->bytes.begin) return a->bytes.begin < b->bytes.begin ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool supplies(const RangeAccess *store, const RangeAccess *load) {
    return store->op == OP_ST && store->certainty == ACCESS_CERTAIN && store->order < load->order &&
           store->bytes.end >= load->bytes.end;
}

static void note_input(TrackedObject *object, const Pattern *pattern, const Partition *part, ByteRange bytes) {
    Symbolic moving = {0};
    for (unsigned i = 0; i < ALL_AXES; i++) moving.slopes[i] = pattern->slopes[i];
    Interval reach = symbolic_reach(part, &moving);
    widen_input(object, (ByteRange){bytes.begin + (uint64_t)reach.low, bytes.end + (uint64_t)reach.high});
}

/* One sweep over the accesses. Given `input`, it also lists the loaded bytes that the block had not itself stored. */
static bool has_conflict(Analysis *analysis, TrackedObject *object, Pattern *pattern, ByteRanges *input) {
    if (!pattern->accesses.count) return false;
    qsort(pattern->accesses.items, pattern->accesses.count, sizeof(RangeAccess), compare_accesses);
    VEC(const RangeAccess *) open[2] = {0}; /* those that may reach the next one: loads, and the rest */
    bool found = false;
    uint64_t pairs = 0;
    for (const RangeAccess *access = pattern->accesses.items; access <= &VEC_LAST(pattern->accesses) && !found;
         access++) {
        bool is_supplied = access->op == OP_ST;
        found = conflict(analysis, object, access, access);
        for (unsigned list = access->op == OP_LD; list < COUNT_OF(open); list++) {
            size_t kept = 0;
            FOR_EACH (earlier, open[list]) {
                if ((*earlier)->bytes.end <= access->bytes.begin) continue;
                open[list].items[kept++] = *earlier;
                found |= conflict(analysis, object, *earlier, access);
                is_supplied |= supplies(*earlier, access);
            }
            open[list].count = kept;
            pairs += kept;
        }
        VEC_ADD(open[access->op != OP_LD], access);
        if (input && !is_supplied) ranges_append(input, access->bytes);
        found |= pairs > MAX_PAIRS;
    }
    analysis->steps += pairs / PAIRS_PER_STEP;
    VEC_FREE(open[0]);
    VEC_FREE(open[1]);
    return found;
}

void judge_shared_phase(Analysis *analysis, TrackedObject *object) {
    FOR_EACH (pattern, object->patterns) {
        bool can_conflict = false;
        FOR_EACH (access, pattern->accesses) {
            can_conflict |= access->op == OP_ST || access->op != pattern->accesses.items->op;
            if (access->op == OP_ST && access->certainty == ACCESS_CERTAIN)
                init_map_set(&object->written_by_barrier, access->bytes.begin, access->bytes.end - access->bytes.begin);
        }
        if (can_conflict && !is_doubted(analysis, object, PROPERTY_RACES) &&
            has_conflict(analysis, object, pattern, NULL))
            doubt(analysis, object->origins, PROPERTY_RACES, (Reason){.why = "threads may meet"});
        pattern->accesses.count = 0;
    }
}

/* Adds what one block accesses, as every block of the part does, to the launch's total. */
static bool add_across_partition(ByteRanges *total, ByteRanges *ranges, const Pattern *pattern, const Partition *part) {
    bool fits = true, is_done[ALL_AXES] = {0};
    for (unsigned n = 0; n < ALL_AXES && fits; n++) { /* short steps first, so that neighbours join early */
        unsigned shortest = ALL_AXES;
        for (unsigned i = 0; i < ALL_AXES; i++)
            if (!is_done[i] && (shortest == ALL_AXES || llabs(pattern->slopes[i]) < llabs(pattern->slopes[shortest])))
                shortest = i;
        is_done[shortest] = true;
        fits = ranges_repeat(ranges, pattern->slopes[shortest], part->axes[shortest].count);
    }
    ranges_unite(total, ranges, 0);
    return fits && total->count <= MAX_RANGES;
}

/* If no two blocks claim the same byte, the sizes of their claims add up. They need not if all store one value. */
static bool claim_across_partition(TrackedObject *object, ByteRanges *own, const Pattern *pattern,
                                   const Partition *part) {
    uint64_t expected = 0;
    object->claims_overlap |=
        __builtin_mul_overflow(ranges_size(own), partition_size(part), &expected) || expected > object->size;
    if (object->claims_overlap && object->stores_differ) return false;
    expected += ranges_size(&object->use.changed);
    if (!add_across_partition(&object->use.changed, own, pattern, part)) return false;
    object->claims_overlap |= ranges_size(&object->use.changed) != expected;
    return true;
}

/* As in an array of structs: too many pieces to list, but all in a stretch that a block may have to itself. */
static bool is_interleaved(const ByteRanges *own, const Pattern *pattern, const Partition *part) {
    if (own->count < 2 || own->count * partition_size(part) <= MAX_RANGES) return false;
    for (unsigned i = 0; i < ALL_AXES; i++)
        if (part->axes[i].count > 1 && (uint64_t)llabs(pattern->slopes[i]) < VEC_LAST(*own).end - own->items->begin)
            return false;
    return true;
}

/* Where listing each field would take too many pieces, a block claims the gaps up to the next record too. */
static bool claim_gaps(const Analysis *analysis, const TrackedObject *object, ByteRanges *claimed,
                       const ByteRanges *loaded, const Pattern *pattern, const Partition *part) {
    if (is_interleaved(claimed, pattern, part)) {
        ranges_unite(claimed, loaded, 0);
        claimed->items->end = VEC_LAST(*claimed).end;
        claimed->count = 1;
        return true;
    }
    uint64_t record = object->record;
    if (!record || claimed->count * partition_size(part) <= MIN(MAX_RANGES, analysis->steps_before_skipping))
        return false;
    ByteRanges whole = {0};
    FOR_EACH (range, *claimed)
        ranges_append(&whole, (ByteRange){range->begin / record * record, ROUND_UP(range->end, record)});
    bool is_better = whole.count && 2 * whole.count <= claimed->count && object->size % record == 0 &&
                     ranges_size(&whole) * partition_size(part) <= object->size;
    for (unsigned i = 0; i < MAX_AXES; i++) is_better &= pattern->slopes[i] % (int64_t)record == 0;
    if (is_better) ranges_unite(claimed, &whole, 0);
    VEC_FREE(whole);
    return is_better;
}

/* A long list is cut short, and kept whole as a pattern with its strides. */
static bool list_accesses(ByteRanges *total, StridedSet *all, ByteRanges *own, const Pattern *pattern, Partition part,
                          bool may_be_cut) {
    _Static_assert(MAX_REPEATS - MAX_AXES >= 0, "a repeat for each axis");
    Repeat repeats[MAX_AXES];
    for (unsigned i = 0; i < MAX_AXES; i++) repeats[i] = (Repeat){pattern->slopes[i], part.axes[i].count};
    if (may_be_cut) strided_set_add(all, own, repeats, MAX_AXES);
    for (unsigned i = ALL_AXES; may_be_cut && i--;)
        while (part.axes[i].count > 1 && own->count * partition_size(&part) > MAX_RANGES / 8) part.axes[i].count /= 2;
    return (may_be_cut && total->count > MAX_RANGES / 8) || add_across_partition(total, own, pattern, &part);
}

/* The loads of fields that nothing changes can meet no other access. */
static void set_apart(TrackedObject *object, Pattern *pattern, const Partition *part, ByteRanges *apart) {
    size_t kept = 0;
    FOR_EACH (access, pattern->accesses) {
        if (access->op != OP_LD || access->fields & object->changed_fields || access->fields == UINT64_MAX) {
            pattern->accesses.items[kept++] = *access;
            continue;
        }
        object->unchanged_fields |= access->fields;
        note_input(object, pattern, part, access->bytes);
        if (object->is_shared_with_others) ranges_append(apart, access->bytes);
    }
    pattern->accesses.count = kept;
    ranges_tidy(apart);
}

/* One block's bytes. */
typedef struct {
    ByteRanges input, apart, stored, surely_stored, updated, surely_updated, claimed;
} BlockBytes;

/* There is no telling whether an uncertain store makes its bytes written, so those must have been written before. */
static void gather_bytes(TrackedObject *object, Pattern *pattern, const Partition *part, BlockBytes *own) {
    FOR_EACH (access, pattern->accesses) {
        bool is_store = access->op == OP_ST;
        ranges_append(access->op == OP_LD ? &pattern->loaded : is_store ? &own->stored : &own->updated, access->bytes);
        if (access->op == OP_LD) continue;
        object->use.may_store_more |= !access->certainty;
        if (access->certainty)
            ranges_append(is_store ? &own->surely_stored : &own->surely_updated, access->bytes);
        else
            note_input(object, pattern, part, access->bytes);
    }
    ranges_tidy(&pattern->loaded);
    if (own->input.count)
        note_input(object, pattern, part, (ByteRange){own->input.items->begin, VEC_LAST(own->input).end});
}

/* Says why not, if it cannot be shown that its accesses have no race. */
static const char *judge_pattern(Analysis *analysis, TrackedObject *object, Pattern *pattern, const Partition *part,
                                 BlockBytes *own) {
    ProvedBuffer *use = &object->use;
    ByteRanges *loaded = &pattern->loaded;
    set_apart(object, pattern, part, &own->apart);
    if (has_conflict(analysis, object, pattern, &own->input)) return "threads of a block may meet";
    gather_bytes(object, pattern, part, own);
    use->needs_restoring |= use->may_store_more || own->updated.count || ranges_overlap(&own->input, &own->stored);
    object->uses_own_claims |= ranges_overlap(loaded, &own->stored) || ranges_overlap(&own->updated, &own->stored);
    ranges_subtract(loaded, &own->stored);
    ranges_subtract(&own->updated, &own->stored);
    ranges_subtract(&own->surely_updated, &own->stored);
    ranges_unite(&own->claimed, &own->stored, 0);
    bool is_sparse = !own->updated.count && claim_gaps(analysis, object, &own->claimed, loaded, pattern, part);
    use->has_gaps |= is_sparse || use->may_store_more;
    if (is_sparse) { /* there is no list of what it would make written */
        note_input(object, pattern, part, (ByteRange){own->claimed.items->begin, VEC_LAST(own->claimed).end});
        object->uses_own_claims |= loaded->count > 0;
        ranges_unite(&own->apart, loaded, 0);
        ranges_subtract(loaded, &own->claimed);
    }
    if (!claim_across_partition(object, &own->claimed, pattern, part)) return "blocks may store to the same bytes";
    bool loads_many = !object->may_be_written && is_interleaved(loaded, pattern, part);
    bool fits = list_accesses(&use->written, &use->all_written, &own->surely_stored, pattern, *part, is_sparse) &&
                list_accesses(&object->read_in_claims, &use->all_read, &own->apart, pattern, *part, true) &&
                list_accesses(&use->read, &use->all_read, loaded, pattern, *part, loads_many) &&
                add_across_partition(&use->updated, &own->surely_updated, pattern, part) &&
                add_across_partition(&object->maybe_updated, &own->updated, pattern, part);
    analysis->steps += (use->written.count + use->read.count + use->updated.count) / PAIRS_PER_STEP;
    return fits ? NULL : "too many pieces";
}

void judge_global_partition(Analysis *analysis, TrackedObject *object, const Partition *part) {
    FOR_EACH (pattern, object->patterns) {
        if (is_doubted(analysis, object, PROPERTY_RACES)) return;
        BlockBytes own = {0};
        const char *why = judge_pattern(analysis, object, pattern, part, &own);
        if (why) doubt(analysis, object->origins, PROPERTY_RACES, (Reason){.why = why});
        ByteRanges *lists[] = {&own.input,   &own.apart,          &own.stored, &own.surely_stored,
                               &own.updated, &own.surely_updated, &own.claimed};
        for (size_t i = 0; i < COUNT_OF(lists); i++) VEC_FREE(*lists[i]);
    }
}

/* Until here, the totals leave out what a block loads or updates of the bytes that it claims. */
void judge_global_launch(Analysis *analysis, TrackedObject *object) {
    ProvedBuffer *use = &object->use;
    if (ranges_overlap(&use->changed, &use->read) || ranges_overlap(&use->changed, &object->maybe_updated) ||
        ranges_overlap(&use->read, &object->maybe_updated) || object->changed_fields & object->unchanged_fields ||
        (object->claims_overlap && (object->stores_differ || object->uses_own_claims)))
        doubt(analysis, object->origins, PROPERTY_RACES, (Reason){.why = "blocks may meet"});
    ranges_unite(&use->changed, &object->maybe_updated, 0);
    ranges_unite(&use->read, &object->read_in_claims, 0);
    strided_set_add(&use->all_read, &use->read, NULL, 0);
    strided_set_add(&use->all_written, &use->written, NULL, 0);
    strided_set_add(&use->all_updated, &use->updated, NULL, 0);
}
