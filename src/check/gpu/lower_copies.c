/* lower_copies.c - cp.async. The checks have seen it as a load and a store. Only their guards are kept, and the copy
 * itself is made if those all allow it. The assembler drops the load unless a check wants its value. */
#include "check/gpu/guard.h"

#include <string.h>

static bool follows_copies(const Lowering *l, const Builder *builder) {
    return l->variant.copied && builder->function->is_kernel;
}

void plan_copies_in(Lowering *l, Function *function) {
    l->copy_is_sound.reg = function_new_reg(function, TY_PRED);
    l->copy_groups.reg = function_new_reg(function, TY_U32);
    l->copy_waits.reg = function_new_reg(function, TY_U64);
}

void start_copies(const Lowering *l, Builder *builder) {
    assign(builder, l->copy_is_sound, immediate(true));
    assign(builder, l->copy_groups, immediate(0));
    assign(builder, l->copy_waits, immediate(0));
}

/* To wait for all is to commit, and then to leave no group. */
static void order_copies(const Lowering *l, Builder *builder, const Inst *inst) {
    if (inst->op == OP_ASYNC_COMMIT || !inst->source_count)
        assign(builder, l->copy_groups, binary(builder, OP_ADD, TY_U32, l->copy_groups, immediate(1)));
    if (inst->op == OP_ASYNC_WAIT)
        assign(builder, l->copy_waits,
               CALL(l, builder, "wait_for_copies", l->results, l->slot, l->copy_waits, l->copy_groups,
                    inst->source_count ? inst->sources[0] : immediate(0), l->time));
}

static const char *kept_text(const Lowering *l, char *text) {
    const char *kept = arena_strndup(&l->module->arena, text, strlen(text));
    free(text);
    return kept;
}

static void copy_if_sound(const Lowering *l, Builder *builder, Inst copy) {
    copy.text = kept_text(l, format_string("@#%u %s", copy.source_count, copy.text));
    inst_add_source(l->module, &copy, l->copy_is_sound);
    VEC_ADD(*builder->insts, copy);
    assign(builder, l->copy_is_sound, immediate(true));
}

/* Not so in emulation, where heddle's own headers also copy by a marked load and store. */
static bool precedes_copy(const Lowering *l, const Inst *store) {
    const Inst *next = store + 1;
    while (next != block_end(l->block) && !(next->mods & MOD_ASYNC)) next++;
    return next->op == OP_OPAQUE && next->index;
}

static void lower_half(const Lowering *l, Builder *builder, const Inst *access) {
    if (access->mods & MOD_GUARDED)
        assign(builder, l->copy_is_sound,
               binary(builder, OP_AND, TY_PRED, l->copy_is_sound, access->sources[access->source_count - 1]));
    if (access->op == OP_ST && precedes_copy(l, access)) return;
    if (access->op == OP_ST) assign(builder, l->copy_is_sound, immediate(true));
    const char *rest = access->text + strlen("ld.heddle::async");
    VEC_PUSH(*builder->insts, *access)->text = kept_text(l, format_string("%.2s%s", access->text, rest));
}

void lower_copy(const Lowering *l, Builder *builder, const Inst *inst) {
    if (inst_is(inst, ACCESS))
        lower_half(l, builder, inst);
    else if (inst->op == OP_OPAQUE && inst->index)
        copy_if_sound(l, builder, *inst);
    else if (inst->op == OP_OPAQUE)
        VEC_ADD(*builder->insts, *inst);
    else if (follows_copies(l, builder))
        order_copies(l, builder, inst);
}

/* Those may be what the copy brings too, in a tile's margin. */
static bool stores_zeroes(const Guard *g) {
    for (unsigned i = 1; g->site.kind == SITE_STORE && i <= g->site.elements; i++)
        if (g->access->sources[i].reg || g->access->sources[i].bits) return false;
    return g->site.kind == SITE_STORE;
}

void watch_copies(const Guard *g) {
    Lowering *l = g->lowering;
    if (!(l->variant.copied & g->origin) || g->is_looked_up) return;
    ByteRange bytes = bytes_that_matter(g);
    Operand at = offset_after_guard(g, bytes.begin), size = immediate(bytes.end - bytes.begin);
    l->can_fault = true;
    if (g->site.kind == SITE_STORE && g->site.mods & MOD_ASYNC)
        CALL_IF(l, g->builder, g->inside, "heddle_start_copy", l->slot, g->object, at, size, g->number, l->copy_groups,
                l->time);
    else if (!stores_zeroes(g))
        CALL_IF(l, g->builder, g->inside, "heddle_use_copied", l->results, l->state, l->slot, g->object, at, size,
                g->number, l->time, immediate(l->features->uses_flags));
}
