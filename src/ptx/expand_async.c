/* expand_async.c - cp.async and mbarrier as marked accesses, which lower_async finishes once the checks are in, and
 * barriers chosen at run time. */
#include "ptx/unit_calls.h"

#define LOAD "ld.heddle::async.global"
#define STORE "st.heddle::async.shared"

static const char *take_shared(Compound *c) { return *compound_choose(c, "shared shared::cta") ? ".shared" : ""; }

/* Leaves the state before in $lbefore. */
static void arrive(Compound *c, const char *space, const char *address, const char *count, bool drops) {
    compound_emit(c, "cvt.u64.u32 $lcount, %s; mul.lo.s64 $lchange, $lcount, %s;", count,
                  drops ? "-0x100000001" : "-1");
    compound_emit(c, "atom.heddle::mbarrier.acq_rel.cta%s.add.u64 $lbefore, [%s], $lchange;", space, address);
}

static void test_phase(Compound *c, const char *space) {
    compound_emit(c, "ld.heddle::mbarrier.acquire.cta%s.u64 $lnow, [#1];", space);
    if (compound_take(c, "parity"))
        compound_emit(c, "cvt.u64.u32 $lparity, #2; shl.b64 $lthen, $lparity, 63;");
    else
        compound_emit(c, "mov.b64 $lthen, #2;");
    compound_emit(c, "xor.b64 $l, $lnow, $lthen; setp.lt.s64 #0, $l, 0;");
}

void expand_mbarrier_state(Compound *c) {
    if (compound_take(c, "pending_count"))
        compound_emit(c, "cvt.u32.u64 $r, #1; bfe.u32 #0, $r, 0, %d;", MBARRIER_COUNT_BITS);
    else
        compound_require(c, compound_take(c, "inval"));
}

void expand_mbarrier(Compound *c) {
    if (targets_hopper(c->parser->build.module)) {
        expand_hoppers_mbarrier(c);
        return;
    }
    const char *space = take_shared(c), *arrival = compound_choose(c, "arrive arrive_drop");
    compound_require(c, compound_take(c, "b64"));
    compound_choose(c, "acquire release");
    compound_take(c, "cta");
    if (*arrival) {
        compound_take(c, "noComplete");
        arrive(c, space, compound_text(c, "#1"), c->argument_count > 2 ? compound_text(c, "#2") : "1",
               ends_with(arrival, "drop"));
        compound_emit(c, "mov.b64 #0, $lbefore;");
    } else if (compound_take(c, "init")) {
        compound_emit(c, "mov.b64 $l, {#1, #1}; st.heddle::mbarrier%s.b64 [#0], $l;", space);
    } else if (*compound_choose(c, "test_wait try_wait")) {
        test_phase(c, space);
    } else {
        expand_mbarrier_state(c);
    }
}

/* Inline assembly puts even a constant in a register. */
static bool is_just_set(const Compound *c, Reg reg, uint64_t *value) {
    const Insts *insts = c->parser->build.insts;
    for (size_t i = insts->count; i--;) {
        const Inst *inst = &insts->items[i];
        for (unsigned n = 0; n < inst->result_count; n++) {
            if (inst->results[n] != reg) continue;
            *value = inst->source_count ? inst->sources[0].bits : 0;
            return inst->op == OP_MOV && inst->source_count && !inst->sources[0].reg;
        }
    }
    return false;
}

void expand_chosen_barrier(Compound *c) {
    enum { BARRIERS = 16 };
    if (compound_take(c, "cluster")) {
        expand_cluster_barrier(c);
        return;
    }
    compound_take(c, "cta");
    compound_take(c, "aligned");
    const char *action = compound_choose(c, "sync arrive"),
               *count = c->argument_count > 1 ? compound_text(c, "#1") : "0";
    uint64_t known = 0;
    if (!compound_require(c, *action && c->argument_count)) return;
    if (is_just_set(c, compound_result(c, compound_text(c, "#0")), &known)) {
        compound_emit(c, "bar.%s %u, %s;", action, (unsigned)known, count);
        return;
    }
    for (unsigned number = 0; number < BARRIERS; number++)
        compound_emit(c, "setp.ne.u32 $p, #0, %u; @$p bra $Not%u; bar.%s %u, %s; bra $Done; $Not%u:", number, number,
                      action, number, count, number);
    compound_emit(c, "trap; $Done:");
}

/* Of a source that is cut short, into words that start as zero. */
static void load_bytes(Compound *c, unsigned size) {
    compound_emit(c,
                  "@$pwhole bra $Done; mov.u32 $rat, 0;"
                  "$Next: setp.ge.u32 $p, $rat, #3; @$p bra $Done; cvt.u64.u32 $lat, $rat;" LOAD
                  ".u8 $rbyte, [#1+$lat]; shr.u32 $rword, $rat, 2; and.b32 $rbit, $rat, 3; shl.b32 $rbit, $rbit, 3;");
    for (unsigned i = 0; i < size / 4; i++)
        compound_emit(c, "setp.eq.u32 $p, $rword, %u; @$p bfi.b32 $r%u, $rbyte, $r%u, $rbit, 8;", i, i, i);
    compound_emit(c, "add.u32 $rat, $rat, 1; bra $Next; $Done:");
}

/* The bytes that the source does not supply are zero. There is one store, since two would race. */
static void copy_some(Compound *c, const char *form, const char *words, unsigned size) {
    Reg limit = compound_source(c, compound_text(c, "#3"), TY_U32).reg;
    bool is_flag = limit && c->parser->build.function->registers.items[limit] == TY_PRED;
    if (is_flag)
        compound_emit(c, "not.pred $pwhole, #3;");
    else
        compound_emit(c, "setp.ge.u32 $pwhole, #3, %u;", size);
    for (unsigned i = 0; i < size / 4; i++) compound_emit(c, "mov.b32 $r%u, 0;", i);
    compound_emit(c, "@$pwhole " LOAD "%s.b32 %s, [#1];", form, words);
    if (!is_flag) load_bytes(c, size);
    compound_emit(c, STORE "%s.b32 [#0], %s;", form, words);
}

static void copy(Compound *c) {
    uint64_t size = 0, supplied = 0;
    unsigned count = c->argument_count - compound_take(c, "L2::cache_hint");
    compound_choose(c, "L2::64B L2::128B L2::256B");
    if (!compound_require(c, *take_shared(c) && compound_take(c, "global") &&
                                 compound_number(compound_text(c, "#2"), &size) &&
                                 (size == 4 || size == 8 || size == 16)))
        return;
    const char *form = size == 4 ? "" : size == 8 ? ".v2" : ".v4";
    const char *words = compound_text(c, size == 4 ? "$r0" : size == 8 ? "{$r0, $r1}" : "{$r0, $r1, $r2, $r3}");
    if (count == 3 || (compound_number(compound_text(c, "#3"), &supplied) && supplied == size))
        compound_emit(c, LOAD "%s.b32 %s, [#1]; " STORE "%s.b32 [#0], %s;", form, words, form, words);
    else
        copy_some(c, form, words, (unsigned)size);
}

static void order_copies(Compound *c) {
    const char *action = compound_choose(c, "commit_group wait_group wait_all");
    bool has_count = ends_with(action, "wait_group");
    Operand count = has_count ? compound_source(c, compound_text(c, "#0"), TY_U32) : immediate(0);
    if (compound_require(c, *action))
        build_inst(&c->parser->build, typed(*action == 'c' ? OP_ASYNC_COMMIT : OP_ASYNC_WAIT, TY_NONE), has_count,
                   &count);
}

/* Without `.noinc` it adds the arrival that it then makes, so the count stays as it is. */
static void arrive_when_copied(Compound *c) {
    const char *space = take_shared(c);
    if (!compound_require(c, compound_take(c, "arrive") && compound_take(c, "b64"))) return;
    if (targets_hopper(c->parser->build.module)) {
        Operand barrier = unit_address(c, 0, *space);
        UNIT_CALL(c, UNIT_BARRIER_TIE, barrier);
        UNIT_CALL(c, UNIT_BARRIER_UPDATE, barrier, immediate(compound_take(c, "noinc")), immediate(0), immediate(0),
                  immediate(ORDERING_BLOCK));
        return;
    }
    compound_emit(c, "ld.heddle::async.heddle::mbarrier.relaxed.cta%s.u64 $lnow, [#0];", space);
    if (compound_take(c, "noinc")) arrive(c, space, compound_text(c, "#0"), "1", false);
}

void expand_async_copy(Compound *c) {
    compound_require(c, compound_take(c, "async"));
    if (compound_take(c, "bulk")) {
        expand_bulk_copy(c);
    } else if (*compound_choose(c, "ca cg")) {
        copy(c);
    } else if (compound_take(c, "mbarrier")) {
        arrive_when_copied(c);
    } else {
        order_copies(c);
    }
}
