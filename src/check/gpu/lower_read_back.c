/* lower_read_back.c - a thread that reads back its own stores races only where they do, as when each fills a table with
 * the same values. So each keeps its last run of adjacent stored bytes. For stores in any other order it keeps their
 * hull, and the sum of hash(end) - hash(begin). That telescopes if they have filled the hull. */
#include "check/conflicts.h"
#include "check/gpu/guard.h"

void plan_reads_back(Lowering *l, Function *function) {
    OriginSet loaded = 0, stored = 0, updated = 0, filtered = l->variant.filtering.origins;
    FOR_EACH (site, l->module->sites) {
        if (site_is_atomic(site) || site->flags & SITE_CANNOT_RACE) continue;
        loaded |= site->kind == SITE_LOAD ? origin_bit(site->origin) : 0;
        updated |= site->flags & SITE_UPDATES ? origin_bit(site->origin) : 0;
        stored |= site->kind == SITE_STORE ? origin_bit(site->origin) : 0;
    }
    l->read_back = function->is_kernel ? loaded & stored & l->variant.raced & ~origin_bit(0) : 0;
    l->read_back &= ~filtered | (updated & ~shared_origins(l->module)); /* a filter needs it only for speed */
    FOR_EACH_LANE (origin, l->read_back) {
        OwnStores *own = &l->own_stores[origin];
        *own =
            (OwnStores){.from.reg = function_new_reg(function, TY_U64), .to.reg = function_new_reg(function, TY_U64)};
        Operand *words[] = {&own->least, &own->greatest, &own->sum};
        for (size_t i = 0; i < COUNT_OF(words) && !(filtered & origin_bit(origin)); i++)
            words[i]->reg = function_new_reg(function, TY_U32);
    }
}

void forget_stores(const Lowering *l, Builder *builder) {
    FOR_EACH_LANE (origin, l->read_back) {
        const OwnStores *own = &l->own_stores[origin];
        assign(builder, own->from, immediate(0));
        assign(builder, own->to, immediate(0));
        if (!own->sum.reg) continue;
        assign(builder, own->least, immediate(UINT32_MAX));
        assign(builder, own->greatest, immediate(0));
        assign(builder, own->sum, immediate(0));
    }
}

static const OwnStores *own_stores(const Guard *g) {
    const Lowering *l = g->lowering;
    return l->read_back & g->origin && !site_is_atomic(&g->site) ? &l->own_stores[g->site.origin] : NULL;
}

static Operand either_is_less(Builder *builder, Operand a, Operand b, Operand c, Operand d) {
    return binary(builder, OP_OR, TY_PRED, build_compare(builder, MODE_LT, TY_U64, a, b),
                  build_compare(builder, MODE_LT, TY_U64, c, d));
}

Operand outside_last_run(const Guard *g, ByteRange bytes) {
    const OwnStores *own = own_stores(g);
    if (!own) return g->inside;
    Operand begin = offset_plus(g, bytes.begin), end = offset_plus(g, bytes.end);
    return binary(g->builder, OP_AND, TY_PRED, g->inside, either_is_less(g->builder, begin, own->from, own->to, end));
}

Operand outside_own_stores(const Guard *g, ByteRange bytes) {
    const OwnStores *own = own_stores(g);
    Builder *b = g->builder;
    Operand outside = outside_last_run(g, bytes);
    if (!own) return outside;
    Operand span = CALL(g->lowering, b, "hash_span", own->least, own->greatest);
    Operand beyond = either_is_less(b, offset_plus(g, bytes.begin), widened(b, own->least, 32),
                                    widened(b, own->greatest, 32), offset_plus(g, bytes.end));
    Operand has_holes = build_compare(b, MODE_NE, TY_U32, span, own->sum);
    return binary(b, OP_AND, TY_PRED, outside, binary(b, OP_OR, TY_PRED, beyond, has_holes));
}

/* Offsets past 4 GiB all count as the last, which is no byte. */
static Operand saturated(Builder *builder, Operand offset) {
    return binary(builder, OP_ADD, TY_U32, binary(builder, OP_MIN, TY_U64, offset, immediate(UINT32_MAX)),
                  immediate(0));
}

void remember_store(const Guard *g, ByteRange bytes) {
    const OwnStores *own = own_stores(g);
    Builder *b = g->builder;
    if (!own) return;
    Operand begin = offset_plus(g, bytes.begin), end = offset_plus(g, bytes.end);
    Operand is_apart = either_is_less(b, own->to, begin, end, own->from);
    assign(b, own->from, build_select(b, TY_U64, is_apart, begin, binary(b, OP_MIN, TY_U64, own->from, begin)));
    assign(b, own->to, build_select(b, TY_U64, is_apart, end, binary(b, OP_MAX, TY_U64, own->to, end)));
    if (!own->sum.reg) return;
    begin = saturated(b, begin);
    end = saturated(b, end);
    assign(b, own->least, binary(b, OP_MIN, TY_U32, own->least, begin));
    assign(b, own->greatest, binary(b, OP_MAX, TY_U32, own->greatest, end));
    assign(b, own->sum, binary(b, OP_ADD, TY_U32, own->sum, CALL(g->lowering, b, "hash_span", begin, end)));
}
