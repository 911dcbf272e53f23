/* affine_conflicts.c - judges affine accesses by their strides, without listing their bytes. */
#include "check/prove/affine.h"
#include "check/prove/ranges.h"

#include <string.h>

enum { MAX_GAPS_COPIED = 3 }; /* for each byte that changes */

/* `width` bytes from `begin`, repeated. The steps are forwards, and the shortest comes first. */
typedef struct {
    int64_t begin, end, width;
    Repeat repeats[MAX_AXES];
    unsigned count;
    bool is_injective; /* no two threads have the same bytes */
} Lattice;

static Lattice lattice_of(const AffineAccess *access, const Box *box) {
    Lattice l = {.begin = access->offset, .width = access_bytes(access->inst), .is_injective = true};
    for (unsigned i = 0; i < MAX_AXES; i++) {
        int64_t slope = access->slopes[i];
        l.begin += slope * (box->first[i] + (slope < 0 ? box->count[i] - 1 : 0));
        if (box->count[i] == 1) continue;
        l.is_injective &= slope != 0;
        if (!slope) continue;
        unsigned at = l.count++;
        for (; at && l.repeats[at - 1].step > llabs(slope); at--) l.repeats[at] = l.repeats[at - 1];
        l.repeats[at] = (Repeat){llabs(slope), (uint64_t)box->count[i]};
    }
    l.end = l.begin + l.width;
    for (unsigned i = 0; i < l.count; i++) {
        l.is_injective &= l.repeats[i].step >= l.end - l.begin;
        l.end += l.repeats[i].step * (int64_t)(l.repeats[i].count - 1);
    }
    return l;
}

static ByteRange hull_of(const Lattice *l) { return (ByteRange){(uint64_t)l->begin, (uint64_t)l->end}; }

/* How far its bytes reach from the first, with the steps left out that the modulus divides. */
static int64_t reach_modulo(const Lattice *l, int64_t modulus) {
    int64_t reach = l->width;
    for (unsigned i = 0; i < l->count; i++)
        if (l->repeats[i].step % modulus) reach += l->repeats[i].step * (int64_t)(l->repeats[i].count - 1);
    return reach;
}

/* As two columns of a matrix are, or two fields in an array of structs. */
static bool are_apart_by_steps_of(const Lattice *a, const Lattice *b) {
    for (unsigned i = 0; i < a->count; i++) {
        int64_t modulus = a->repeats[i].step, distance = ((b->begin - a->begin) % modulus + modulus) % modulus;
        if (reach_modulo(a, modulus) <= distance && distance + reach_modulo(b, modulus) <= modulus) return true;
    }
    return false;
}

static bool have_one_form(const AffineAccess *a, const AffineAccess *b) {
    return a->object == b->object && a->offset == b->offset && access_bytes(a->inst) == access_bytes(b->inst) &&
           memcmp(a->slopes, b->slopes, sizeof a->slopes) == 0;
}

static Box box_around(const Box *a, const Box *b) {
    Box both;
    for (unsigned i = 0; i < MAX_AXES; i++) {
        both.first[i] = MIN(a->first[i], b->first[i]);
        both.count[i] = MAX(a->first[i] + a->count[i], b->first[i] + b->count[i]) - both.first[i];
    }
    return both;
}

static bool boxes_abut(const Box *a, const Box *b) {
    unsigned differing = 0, abutting = 0;
    for (unsigned i = 0; i < MAX_AXES; i++) {
        differing += a->first[i] != b->first[i] || a->count[i] != b->count[i];
        abutting += a->first[i] + a->count[i] == b->first[i] || b->first[i] + b->count[i] == a->first[i];
    }
    return differing == 1 && abutting == 1;
}

typedef struct {
    AffineAccess *access;
    Op op;
    bool needs_input; /* it is a load or an atomic, or a store to bytes that its thread has just loaded */
    Lattice lattice;
} Use;

typedef struct {
    Use items[MAX_AFFINE_ACCESSES];
    size_t count;
} Uses;

static bool is_sound_alone(const Analysis *analysis, const AffineAccess *access) {
    Lattice l = lattice_of(access, &access->box);
    int64_t low_bits = (int64_t)access->object->base + l.begin;
    for (unsigned i = 0; i < l.count; i++) low_bits |= l.repeats[i].step;
    return l.begin >= 0 && (uint64_t)l.end <= access->object->size && !(low_bits & (l.width - 1)) &&
           !special_role(analysis, access->object, access->inst) && (access->inst->op != OP_ST || l.is_injective);
}

/* A thread's loads and stores of the same bytes become one use, which is a store if any of them is. */
static void add_use(Uses *uses, AffineAccess *access) {
    Op op = access->inst->op;
    FOR_EACH (use, *uses) {
        if (!have_one_form(use->access, access) || memcmp(&use->access->box, &access->box, sizeof(Box)) != 0 ||
            (use->op == OP_ATOM) != (op == OP_ATOM))
            continue;
        if (op == OP_ST) use->op = OP_ST;
        return;
    }
    uses->items[uses->count++] = (Use){access, op, .needs_input = op != OP_ST};
}

static void join_boxes(Uses *uses) {
    for (size_t i = uses->count; i--;) {
        Use *use = &uses->items[i];
        for (size_t j = i + 1; j < uses->count; j++) {
            const Use *other = &uses->items[j];
            if (use->op != other->op || use->needs_input != other->needs_input ||
                !have_one_form(use->access, other->access) || !boxes_abut(&use->access->box, &other->access->box))
                continue;
            use->access->box = box_around(&use->access->box, &other->access->box);
            uses->items[j] = uses->items[--uses->count];
            j = i;
        }
    }
}

static bool may_conflict(const Use *a, const Use *b) {
    if (a->access->object != b->access->object || (a->op == b->op && a->op != OP_ST)) return false;
    if (a == b) return !a->lattice.is_injective;
    if (a->lattice.end <= b->lattice.begin || b->lattice.end <= a->lattice.begin ||
        are_apart_by_steps_of(&a->lattice, &b->lattice) || are_apart_by_steps_of(&b->lattice, &a->lattice))
        return false;
    Box both = box_around(&a->access->box, &b->access->box);
    return a->op == OP_ATOM || b->op == OP_ATOM || !have_one_form(a->access, b->access) ||
           !lattice_of(a->access, &both).is_injective;
}

/* How many ranges it takes to list, at most. */
static uint64_t piece_count(const Lattice *l, uint64_t *bytes) {
    uint64_t width = (uint64_t)l->width, pieces = 1;
    for (unsigned i = 0; i < l->count; i++)
        if (pieces == 1 && (uint64_t)l->repeats[i].step <= width)
            width += (uint64_t)l->repeats[i].step * (l->repeats[i].count - 1);
        else
            pieces = MIN(pieces * MIN(l->repeats[i].count, MAX_RANGES + 1), MAX_RANGES + 1);
    *bytes = pieces * width;
    return pieces;
}

static void list_pieces(ByteRanges *into, const Lattice *l) {
    ByteRanges pieces = {0};
    VEC_ADD(pieces, (ByteRange){(uint64_t)l->begin, (uint64_t)(l->begin + l->width)});
    for (unsigned i = 0; i < l->count; i++) {
        uint64_t step = (uint64_t)l->repeats[i].step;
        if (pieces.count == 1 && step <= pieces.items->end - pieces.items->begin)
            pieces.items->end += step * (l->repeats[i].count - 1);
        else
            ranges_repeat(&pieces, (int64_t)step, (uint32_t)l->repeats[i].count);
    }
    ranges_unite(into, &pieces, 0);
    VEC_FREE(pieces);
}

static bool is_written_around(const Use *use) {
    ByteRange hull = hull_of(&use->lattice);
    return init_map_next(&use->access->object->use.allocation->init, hull.begin, hull.end, false) == hull.end;
}

/* Stores in many pieces are listed only if they may make bytes written, or to copy their hull would be wasteful. */
static void enter_change(const Use *use) {
    TrackedObject *object = use->access->object;
    ProvedBuffer *proved = &object->use;
    ByteRange hull = hull_of(&use->lattice);
    uint64_t bytes = 0, pieces = piece_count(&use->lattice, &bytes);
    if (use->op == OP_ST && (pieces == 1 || (proved->allocation->init.bits && pieces <= MAX_RANGES)))
        list_pieces(&proved->written, &use->lattice);
    else
        widen_input(object, hull);
    proved->needs_restoring |= use->needs_input;
    if (use->needs_input && pieces <= MAX_RANGES && hull.end - hull.begin > (MAX_GAPS_COPIED + 1) * bytes) {
        list_pieces(&proved->changed, &use->lattice);
        return;
    }
    ranges_unite(&proved->changed, &(ByteRanges){&hull, 1, 1}, 0);
    proved->has_gaps |= pieces > 1;
}

static void enter(const Use *use) {
    TrackedObject *object = use->access->object;
    const Lattice *l = &use->lattice;
    if (use->needs_input) widen_input(object, hull_of(l));
    if (use->op != OP_LD) enter_change(use);
    if (!object->may_be_written && !object->is_shared_with_others) return;
    StridedSet *all = use->op == OP_LD   ? &object->use.all_read
                      : use->op == OP_ST ? &object->use.all_written
                                         : &object->use.all_updated;
    ByteRange first = {(uint64_t)l->begin, (uint64_t)(l->begin + l->width)};
    strided_set_add(all, &(ByteRanges){&first, 1, 1}, l->repeats, l->count);
}

bool analyse_affine(Analysis *analysis, bool is_inside_proved) {
    AffineAccesses accesses;
    Uses uses;
    uses.count = 0;
    FOR_EACH (object, analysis->objects)
        if (object->is_contested) return false;
    if (!list_affine_accesses(analysis, is_inside_proved, &accesses)) return false;
    FOR_EACH (access, accesses) {
        if (!is_sound_alone(analysis, access)) return false;
        add_use(&uses, access);
    }
    join_boxes(&uses);
    FOR_EACH (use, uses) {
        uint64_t bytes = 0;
        use->lattice = lattice_of(use->access, &use->access->box);
        bool is_listable = use->op == OP_ST && piece_count(&use->lattice, &bytes) <= MAX_RANGES;
        if ((use->needs_input || !is_listable) && !is_written_around(use)) return false;
        for (const Use *other = uses.items; other <= use; other++)
            if (may_conflict(use, other)) return false;
    }
    FOR_EACH (use, uses) enter(use);
    FOR_EACH (access, accesses) {
        OriginSet origins = access_origins(access->inst);
        if (origins & (origins - 1)) VEC_ADD(analysis->linked, origins);
    }
    analysis->work = accesses.work;
    return true;
}
