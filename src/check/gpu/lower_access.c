/* lower_access.c - lowers a guard: its bounds, then whichever shadows its object has in this variant. */
#include "check/conflicts.h"
#include "check/gpu/guard.h"
#include "check/instrument/hoist.h"
#include "check/instrument/instrument.h"
#include "check/signals.h"

#include <string.h>

static Operand stored_value(const Guard *g, unsigned i) { return g->guard->sources[GUARD_VALUES + 2 * i]; }
static Operand stored_taint(const Guard *g, unsigned i) { return g->guard->sources[GUARD_VALUES + 2 * i + 1]; }
static uint32_t bits_for(uint32_t bytes) { return (uint32_t)truncate_bits(UINT32_MAX, bytes); }
static unsigned use_of(const Site *site) {
    return site->kind == SITE_LOAD ? USE_LOADED : site->kind == SITE_STORE ? USE_STORED : USE_UPDATED;
}

static unsigned first_sample(const Lowering *l, const Site *site) {
    bool is_signal = site_is_signal(site, signalling_of(l->module->sites.items, l->module->sites.count));
    return (is_signal * USE_KINDS + use_of(site)) * SAMPLES;
}

void lower_report(Lowering *l, Builder *builder, FaultKind kind, Operand taint, Operand site) {
    if (!taint.reg) return;
    l->can_fault = true;
    Operand is_undefined = build_compare(builder, MODE_HS, TY_U32, taint, immediate(TAINT_UNDEFINED));
    CALL_IF(l, builder, is_undefined, "report_use", l->results, l->state, immediate(kind), taint, site);
}

static void lower_use(Lowering *l, Builder *builder, Operand taint, Operand site) {
    lower_report(l, builder, FAULT_UNDEFINED_USE, taint, site);
}

static Operand object_in(Builder *builder, Operand objects, Operand number) {
    return BUILD(builder, ((Inst){.op = OP_MAD, .type = TY_U64, .mode = MODE_LO}), number,
                 immediate(sizeof(DeviceObject)), objects);
}

static Operand shared_object(const Lowering *l, Builder *builder, uint32_t origin) {
    return object_in(builder, l->objects, immediate(l->kernel->shared_objects[l->module->origins.items[origin].index]));
}

static void look_up(Guard *g) {
    const Lowering *l = g->lowering;
    Builder *b = g->builder;
    g->lowering->can_fault = true;
    Operand located =
        CALL(l, b, "heddle_locate", l->results, l->state, g->number, g->base, g->address, immediate(g->site.bytes),
             immediate(1U << use_of(&g->site)), g->guard->sources[GUARD_ADDRESS_TAINT]);
    build_call(l, b, build_compare(b, MODE_EQ, TY_U64, located, immediate(LOCATED_ONCE_TOO_OFTEN)), "end_thread", NULL,
               0);
    assign(b, from_reg(g->guard->results[0]), build_compare(b, MODE_NE, TY_U64, located, immediate(LOCATED_OUTSIDE)));
    Operand number = binary(b, OP_SHR, TY_U64, located, immediate(OFFSET_BITS));
    g->inside = build_compare(b, MODE_NE, TY_U64, number, immediate(0));
    g->object = object_in(b, g->object, number);
    g->offset = binary(b, OP_AND, TY_B64, located, immediate(OFFSET_MASK));
}

static void allow(Guard *g) {
    g->inside = truth(g->builder, true);
    build_move(g->builder, TY_PRED, g->guard->results[0], g->inside);
}

static Operand is_aligned(Builder *builder, Operand address, Operand low_bits) {
    return build_compare(builder, MODE_EQ, TY_U32, binary(builder, OP_AND, TY_B32, address, low_bits), immediate(0));
}

static void compare_bounds(Guard *g, Operand base, Operand size) {
    const Lowering *l = g->lowering;
    Builder *b = g->builder;
    g->offset = binary(b, OP_SUB, TY_U64, g->address, base);
    if (g->site.flags & SITE_IN_BOUNDS) {
        allow(g);
        return;
    }
    Operand last_byte = immediate(g->site.bytes - 1);
    if (is_optimistic(l, b)) {
        /* The hardware takes 32 bits of an address that is said to be shared. An odd base is left to the next attempt.
         */
        Type type = g->access->named_spaces == SPACE_SHARED ? TY_U32 : TY_U64;
        Operand limit = binary(b, OP_AND, TY_B64, size, immediate(~last_byte.bits));
        g->inside = binary(b, OP_AND, TY_PRED, build_compare(b, MODE_LT, type, g->offset, limit),
                           is_aligned(b, binary(b, OP_OR, TY_B32, g->address, g->offset), last_byte));
        count_unless(l, b, g->inside);
    } else {
        Operand limit = binary(b, OP_MAX, TY_S64, binary(b, OP_SUB, TY_S64, size, last_byte), immediate(0));
        g->inside = binary(b, OP_AND, TY_PRED, build_compare(b, MODE_LT, TY_U64, g->offset, limit),
                           is_aligned(b, g->address, last_byte));
        CALL_IF(l, b, negated(b, g->inside), "skip_access", l->results, l->state, g->number, g->object, g->offset, size,
                immediate(g->site.bytes), g->guard->sources[GUARD_ADDRESS_TAINT]);
    }
    build_move(b, TY_PRED, g->guard->results[0], l->variant.checks & CHECK_MEMORY ? g->inside : immediate(true));
}

Operand variable_address(Builder *builder, uint32_t index, unsigned generic_from) {
    Operand address = build_inst(builder, (Inst){.op = OP_ADDRESS, .type = TY_U64, .index = index}, 0, NULL);
    return generic_from ? BUILD(builder, ((Inst){.op = OP_CVTA, .type = TY_U64, .spaces = generic_from}), address)
                        : address;
}

static Operand hidden_bound(const Lowering *l, Builder *builder, uint32_t origin, size_t field) {
    return hidden_word(l, builder, sizeof(uint64_t) + origin * sizeof(Bounds) + field);
}

void shared_bounds(Builder *builder, uint32_t variable, Operand *base, Operand *size) {
    Inst dynamic = {.op = OP_SPECIAL, .type = TY_U32, .index = SPECIAL_DYNAMIC_SMEM};
    const Variable *array = &builder->module->variables.items[variable];
    *base = variable_address(builder, variable, SPACE_SHARED);
    *size = array->is_extern ? widened(builder, build_inst(builder, dynamic, 0, NULL), 32) : immediate(array->size);
}

/* Of a shared array or an allocation. */
static void bounds_of(const Lowering *l, Builder *builder, uint32_t origin, Operand *base, Operand *size) {
    if (origin_space(l->module, origin) == SPACE_SHARED) {
        shared_bounds(builder, l->module->origins.items[origin].index, base, size);
    } else {
        *base = hidden_bound(l, builder, origin, offsetof(Bounds, base));
        *size = hidden_bound(l, builder, origin, offsetof(Bounds, size));
    }
}

static void bound_by_origin(Guard *g, bool is_shared) {
    const Lowering *l = g->lowering;
    bounds_of(l, g->builder, g->site.origin, &g->base, &g->extent);
    g->origin = origin_bit(g->site.origin);
    g->object = is_shared ? shared_object(l, g->builder, g->site.origin)
                          : hidden_bound(l, g->builder, g->site.origin, offsetof(Bounds, object));
}

static void bound_by_anchor(Guard *g) {
    g->origin = origin_bit(0);
    g->base = g->guard->sources[GUARD_ANCHOR];
    g->object = g->lowering->objects;
    g->is_looked_up = true;
}

/* If that sets its `origin`, its bounds are yet to be compared. */
static void find_object(Guard *g) {
    const Lowering *l = g->lowering;
    Origin origin = l->module->origins.items[g->site.origin];
    unsigned space = origin_space(l->module, g->site.origin);
    if (g->site.flags & SITE_IS_PROVED || space == SPACE_LOCAL) {
        allow(g);
        return;
    }
    g->lowering->can_fault |= !is_optimistic(l, g->builder);
    if (origin.kind == ORIGIN_LOCAL)
        compare_bounds(g, g->guard->sources[GUARD_ANCHOR], immediate(l->module->local_arrays.items[origin.index].size));
    else if (space == SPACE_PARAM)
        compare_bounds(
            g, variable_address(g->builder, origin.index, g->access->named_spaces & SPACE_PARAM ? 0 : SPACE_PARAM),
            immediate(l->module->variables.items[origin.index].size));
    else if (space == SPACE_SHARED)
        bound_by_origin(g, true);
    else if (origin_bit(g->site.origin) & (l->variant.unresolved | origin_bit(0)) || !g->is_in_kernel)
        bound_by_anchor(g);
    else
        bound_by_origin(g, false);
}

/* An optimiser may load a whole vector for a few of its elements. */
ByteRange bytes_that_matter(const Guard *g) {
    ByteRange used = {0};
    for (unsigned i = 0; g->site.kind == SITE_LOAD && i < g->site.elements; i++)
        if (g->access->results[i])
            used = (ByteRange){used.end ? used.begin : (uint64_t)i * g->size, (uint64_t)(i + 1) * g->size};
    return used.end ? used : (ByteRange){0, g->site.bytes};
}

static uint32_t class_of(Lowering *l, uint32_t site) {
    for (uint32_t i = 0; i < l->classes.count; i++)
        if (l->classes.items[i] == l->first_alike[site]) return i;
    VEC_ADD(l->classes, l->first_alike[site]);
    return (uint32_t)l->classes.count - 1;
}

/* Zeroes of any width hash alike. */
static Operand hash_of_stored(const Guard *g) {
    Operand hash = immediate(0);
    for (unsigned i = 0; g->site.kind == SITE_STORE && i < g->site.elements; i++) {
        Operand sum =
            BUILD(g->builder, typed(OP_ADD, TY_U64), hash, widened(g->builder, stored_value(g, i), 8 * g->size));
        hash = BUILD(g->builder, ((Inst){.op = OP_MUL, .type = TY_U64, .mode = MODE_LO}), sum, immediate(GOLDEN_RATIO));
    }
    return hash;
}

Operand offset_plus(const Guard *g, uint64_t bytes) {
    return bytes ? binary(g->builder, OP_ADD, TY_U64, g->offset, immediate(bytes)) : g->offset;
}

static bool leaves_records(const Guard *g) {
    const GuardVariant *variant = &g->lowering->variant;
    return variant->raced & ~variant->filtering.origins & g->origin && site_may_race(&g->site);
}

static void detect_races(Guard *g) {
    Lowering *l = g->lowering;
    const Site *site = &g->site;
    if (l->variant.filtering.origins & g->origin) filter_access(g);
    if (!has_access_records(l)) return;
    if (site->mods & MOD_RELEASE) lower_fence(l, g->builder, site->mods);
    if (may_be_flag(site) && (site->kind == SITE_LOAD || site->flags & SITE_OBSERVES))
        CALL(l, g->builder, "read_flag", l->results);
    if (!leaves_records(g)) return;
    ByteRange bytes = bytes_that_matter(g);
    unsigned use = site_is_atomic(site) ? USE_UPDATED : use_of(site);
    Operand hash = hash_of_stored(g), at = offset_plus(g, bytes.begin);
    l->can_fault = true;
    CALL_IF(l, g->builder, g->inside, "heddle_race", l->results, l->state, l->slot, g->object, at,
            immediate(bytes.end - bytes.begin), g->site_class, immediate(use), l->time, hash, own_stores(g));
}

OriginSet shared_origins(const Module *module) {
    OriginSet origins = 0;
    for (uint32_t i = 1; i < MIN(module->origins.count, MAX_BOUNDS); i++)
        origins |= origin_space(module, i) == SPACE_SHARED ? origin_bit(i) : 0;
    return origins;
}

/* A kernel that tracks taint can make bytes unwritten again. */
static OriginSet fillable_origins(const Lowering *l) {
    return l->variant.tracks_taint ? 0 : shared_origins(l->module) & l->variant.unwritten;
}

void note_filled(const Lowering *l, Builder *builder) {
    FOR_EACH_LANE (origin, builder->function->is_kernel ? fillable_origins(l) : 0) {
        Operand bit = immediate(origin_bit(origin));
        assign(builder, l->filled,
               l->variant.filtering.origins & origin_bit(origin)
                   ? build_select(builder, TY_U32, filter_is_full(l, builder, origin),
                                  binary(builder, OP_OR, TY_B32, l->filled, bit), l->filled)
                   : CALL(l, builder, "note_filled", l->slot, shared_object(l, builder, origin), l->filled, bit));
    }
}

static Operand is_unfilled(const Lowering *l, Builder *builder, OriginSet origin) {
    return build_compare(builder, MODE_EQ, TY_U32, binary(builder, OP_AND, TY_B32, l->filled, immediate(origin)),
                         immediate(0));
}

Operand may_be_unwritten(const Guard *g) {
    if (!(fillable_origins(g->lowering) & g->origin) || !g->is_in_kernel) return g->inside;
    return binary(g->builder, OP_AND, TY_PRED, g->inside, is_unfilled(g->lowering, g->builder, g->origin));
}

static Reg loaded_taint(const Guard *g, unsigned i) {
    return 1 + i < g->guard->result_count ? g->guard->results[1 + i] : 0;
}

/* An atomic update uses what it reads, and leaves unwritten bytes unwritten. */
static void taint_loaded(Guard *g, Operand doubtful, unsigned i) {
    Lowering *l = g->lowering;
    bool is_update = g->site.kind == SITE_ATOMIC && g->site.mode != MODE_EXCH;
    if (!is_update && (!g->access->result_count || !g->access->results[i])) return;
    Operand at = offset_plus(g, (uint64_t)i * g->size);
    Operand taint = CALL_IF(l, g->builder, doubtful, "heddle_loaded", l->results, l->state, l->slot, g->object, at,
                            immediate(bits_for(g->size)), g->number);
    if (is_update) lower_use(l, g->builder, taint, g->number);
    if (!is_update && loaded_taint(g, i)) build_move(g->builder, TY_U32, loaded_taint(g, i), taint);
}

static void track_definedness(Guard *g) {
    Lowering *l = g->lowering;
    for (unsigned i = 0; i < g->site.elements; i++)
        if (loaded_taint(g, i)) build_move(g->builder, TY_U32, loaded_taint(g, i), immediate(0));
    if (!(l->variant.unwritten & ~(l->variant.filtering.origins & shared_origins(l->module)) & g->origin)) return;
    Operand open = may_be_unwritten(g), which = immediate(bits_for(g->site.bytes));
    Operand doubtful =
        is_nonzero(g->builder, CALL_IF(l, g->builder, open, "doubt_bytes", l->slot, g->object, g->offset, which));
    for (unsigned i = 0; i < g->site.elements && g->site.kind != SITE_STORE; i++) taint_loaded(g, doubtful, i);
    if (g->site.kind == SITE_STORE || g->site.mode == MODE_EXCH)
        CALL_IF(l, g->builder, doubtful, "heddle_write", l->slot, g->object, g->offset, which);
}

static uint64_t stored_exponent(const Guard *g, unsigned i) {
    uint64_t half = stored_half_exponent(&g->site);
    return !half ? possible_exponent(&g->site, i) : i < g->size / sizeof(uint16_t) ? half << 16 * i : 0;
}

static void suspect_value(const Guard *g, Operand value) {
    Type type = type_of_bits(8 * g->size);
    uint64_t exponent = 0;
    for (unsigned i = 0; value.reg && (exponent = stored_exponent(g, i)); i++) {
        Operand bits = binary(g->builder, OP_AND, type, value, immediate(exponent));
        raise_flag(g->lowering, g->builder, build_compare(g->builder, MODE_EQ, type, bits, immediate(exponent)),
                   offsetof(Setup, wants_trace));
    }
}

/* Local memory keeps no taints, but it is how values reach printf. */
static bool is_for_printing(const Guard *g) {
    for (const Inst *inst = g->access; inst != block_end(g->lowering->block); inst++)
        if (inst->op == OP_SERVICE && inst->index == SERVICE_PRINTF)
            return g->site.mods == 0 && !(g->site.flags & SITE_HAS_ANCHOR);
    return false;
}

static void judge_values(Guard *g) {
    Lowering *l = g->lowering;
    for (unsigned i = 0; i < g->site.elements && g->site.kind != SITE_LOAD; i++) {
        Operand taint = stored_taint(g, i);
        if (g->site.spaces == SPACE_LOCAL) {
            if (is_for_printing(g))
                lower_use(l, g->builder, taint, g->number);
            else if (taint.reg)
                CALL_IF(l, g->builder, is_nonzero(g->builder, taint), "heddle_gap", l->results,
                        immediate(GAP_LOCAL_TAINT));
        } else if (taint.reg) {
            Operand value = widened(g->builder, stored_value(g, i), 8 * g->size);
            l->can_fault = true;
            Operand is_tainted = binary(g->builder, OP_AND, TY_PRED, is_nonzero(g->builder, taint), g->inside),
                    at = offset_plus(g, (uint64_t)i * g->size);
            CALL_IF(l, g->builder, is_tainted, "heddle_stored", l->results, l->state, l->slot, g->object, at,
                    immediate(bits_for(g->size)), g->number, taint, value, g->address);
        } else if (!l->variant.tracks_taint && g->site.flags & SITE_STORES_RESULT) {
            suspect_value(g, stored_value(g, i));
        }
    }
}

void build_guard(Guard *g) {
    Lowering *l = g->lowering;
    lower_use(l, g->builder, g->guard->sources[GUARD_ADDRESS_TAINT], g->number);
    if (g->is_looked_up)
        look_up(g);
    else if (g->origin)
        compare_bounds(g, g->base, g->extent);
    if (l->variant.sampled & g->origin)
        CALL_IF(l, g->builder, g->inside, "sample_access", g->object, g->offset, immediate(g->site.bytes),
                immediate(first_sample(l, &g->site)));
    detect_races(g);
    track_definedness(g);
    judge_values(g);
}

static void note_written(const Guard *g) {
    const Lowering *l = g->lowering;
    if (!g->origin || g->is_looked_up || g->site.spaces == SPACE_SHARED || g->site.kind == SITE_LOAD) return;
    Operand more = binary(g->builder, OP_OR, TY_B32, l->written, immediate(g->origin));
    assign(g->builder, l->written,
           is_optimistic(l, g->builder) ? more : build_select(g->builder, TY_U32, g->inside, more, l->written));
}

Operand offset_after_guard(const Guard *g, uint64_t bytes) {
    return binary(g->builder, OP_ADD, TY_U64, binary(g->builder, OP_SUB, TY_U64, g->address, g->base),
                  immediate(bytes));
}

static void watch_names(const Guard *g) {
    Lowering *l = g->lowering;
    bool is_shared = origin_space(l->module, g->site.origin) == SPACE_SHARED;
    if (!(l->variant.contested & g->origin) || g->is_looked_up ||
        (g->site.kind == SITE_LOAD && !g->site.rivals && !is_shared))
        return;
    ByteRange bytes = bytes_that_matter(g);
    Operand at = offset_after_guard(g, bytes.begin);
    l->can_fault = true;
    CALL_IF(l, g->builder, g->inside, "heddle_alias", l->results, l->state, l->slot, g->object, at,
            immediate(bytes.end - bytes.begin), g->number, immediate(use_of(&g->site)), immediate(g->site.origin),
            immediate(g->site.rivals));
}

/* Not one that changes the thread's time, or that has just one branch anyway. */
static bool is_worth_outlining(const Guard *g) {
    const GuardVariant *v = &g->lowering->variant;
    return g->lowering->outlines && g->is_in_kernel && g->origin && !(g->site.mods & MOD_RELEASE) &&
           (v->tracks_taint || leaves_records(g) || g->origin & (v->unwritten | v->sampled));
}

void lower_guard(Lowering *l, Builder *builder, const Inst *guard) {
    Guard g = {.lowering = l,
               .builder = builder,
               .guard = guard,
               .access = guard + 1,
               .site = l->module->sites.items[guard->site],
               .number = immediate(guard->site),
               .address = guard->sources[GUARD_ADDRESS],
               .is_in_kernel = builder->function->is_kernel};
    g.size = g.site.bytes / g.site.elements;
    find_object(&g);
    if (leaves_records(&g)) g.site_class = immediate(class_of(l, guard->site));
    if (is_worth_outlining(&g))
        call_outlined_guard(&g);
    else
        build_guard(&g);
    note_written(&g);
    watch_names(&g);
    watch_copies(&g);
}

static bool needs_only_bounds(const void *lowering, const Site *site) {
    const Lowering *l = lowering;
    const GuardVariant *v = &l->variant;
    OriginSet tracked = (site_may_race(site) ? v->raced : 0) | (v->unwritten & ~fillable_origins(l)) | v->sampled |
                        v->contested | v->copied | v->unresolved | origin_bit(0);
    bool has_bounds = l->module->origins.items[site->origin].kind == ORIGIN_ARGUMENT ||
                      origin_space(l->module, site->origin) & (SPACE_GLOBAL | SPACE_CONST | SPACE_SHARED);
    return site->kind == SITE_LOAD && !may_be_flag(site) && has_bounds && !(origin_bit(site->origin) & tracked);
}

/* Until a shared array is known to be filled, it counts as empty. */
static void bounds_for_hoisting(const void *lowering, Builder *builder, uint32_t origin, Operand *base, Operand *size) {
    bounds_of(lowering, builder, origin, base, size);
    if (!(fillable_origins(lowering) & origin_bit(origin))) return;
    *size = build_select(builder, TY_U64, is_unfilled(lowering, builder, origin_bit(origin)), immediate(0), *size);
}

void hoist_kernels_guards(const Lowering *l, Function *kernel) {
    hoist_guards(l->module, kernel, &(Hoisting){l, needs_only_bounds, bounds_for_hoisting});
}
