/* lower_read_back.c - what a thread remembers of the bytes that it has stored since it last synchronised. With access
 * records that is an OwnStores in its state. With a filter it is its last run of adjacent bytes, in registers. */
#include "check/conflicts.h"
#include "check/gpu/guard.h"

void plan_reads_back(Lowering *l, Function *kernel) {
    OriginSet loaded = 0, stored = 0, updated = 0, filtered = l->variant.filtering.origins;
    FOR_EACH (site, l->module->sites) {
        if (site_is_atomic(site) || !site_may_race(site)) continue;
        loaded |= site->kind == SITE_LOAD ? origin_bit(site->origin) : 0;
        stored |= site->kind == SITE_STORE ? origin_bit(site->origin) : 0;
        updated |= site->flags & SITE_UPDATES ? origin_bit(site->origin) : 0;
    }
    l->read_back = loaded & stored & l->variant.raced & ~filtered;
    l->has_runs = updated & l->variant.raced & filtered & ~shared_origins(l->module);
    FOR_EACH_LANE (origin, l->has_runs)
        l->runs[origin] =
            (StoredRun){from_reg(function_new_reg(kernel, TY_U64)), from_reg(function_new_reg(kernel, TY_U64))};
}

Operand own_stores(const Guard *g) {
    OriginSet read_back = g->lowering->read_back;
    if (!(read_back & g->origin) || site_is_atomic(&g->site)) return immediate(0);
    return immediate(sizeof(ThreadState) + (size_t)__builtin_popcount(read_back & (g->origin - 1)) * sizeof(OwnStores));
}

void forget_stores(const Lowering *l, Builder *builder) {
    FOR_EACH_LANE (origin, builder->function->is_kernel ? l->has_runs : 0) {
        assign(builder, l->runs[origin].from, immediate(0));
        assign(builder, l->runs[origin].to, immediate(0));
    }
}

static const StoredRun *run_of(const Guard *g) {
    return g->lowering->has_runs & g->origin && !site_is_atomic(&g->site) ? &g->lowering->runs[g->site.origin] : NULL;
}

static Operand either_is_less(Builder *builder, Operand a, Operand b, Operand c, Operand d) {
    return binary(builder, OP_OR, TY_PRED, build_compare(builder, MODE_LT, TY_U64, a, b),
                  build_compare(builder, MODE_LT, TY_U64, c, d));
}

Operand outside_last_run(const Guard *g, ByteRange bytes) {
    const StoredRun *run = run_of(g);
    if (!run) return g->inside;
    Operand begin = offset_plus(g, bytes.begin), end = offset_plus(g, bytes.end);
    return binary(g->builder, OP_AND, TY_PRED, g->inside, either_is_less(g->builder, begin, run->from, run->to, end));
}

void extend_last_run(const Guard *g, ByteRange bytes) {
    const StoredRun *run = run_of(g);
    Builder *b = g->builder;
    if (!run) return;
    Operand begin = offset_plus(g, bytes.begin), end = offset_plus(g, bytes.end);
    Operand is_apart = either_is_less(b, run->to, begin, end, run->from);
    assign(b, run->from, build_select(b, TY_U64, is_apart, begin, binary(b, OP_MIN, TY_U64, run->from, begin)));
    assign(b, run->to, build_select(b, TY_U64, is_apart, end, binary(b, OP_MAX, TY_U64, run->to, end)));
}
