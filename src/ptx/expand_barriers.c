/* expand_barriers.c - how threads wait for each other on sm_90: mbarriers that count bytes, the cluster's barrier,
 * proxy fences and dependent launches. */
#include "ptx/unit_calls.h"

static Operand take_ordering(Compound *c, Ordering by_default) {
    bool is_relaxed = strcmp(compound_choose(c, "acquire release relaxed"), "relaxed") == 0;
    bool is_wide = strcmp(compound_choose(c, "cta cluster"), "cluster") == 0;
    return immediate(is_relaxed ? ORDERING_RELAXED : is_wide ? ORDERING_CLUSTER : by_default);
}

static void arrive(Compound *c, bool is_shared, bool drops, Operand ordering) {
    bool expects = compound_take(c, "expect_tx");
    compound_take(c, "noComplete");
    Operand address = unit_address(c, 1, is_shared), last = c->argument_count > 2 ? unit_operand(c, 2) : immediate(1);
    Operand count = expects ? immediate(1) : last;
    unit_assign(c, UNIT_CALL(c, UNIT_BARRIER_UPDATE, address, count, expects ? last : immediate(0),
                             drops ? count : immediate(0), ordering));
}

static void count_bytes(Compound *c, bool is_shared, bool have_come) {
    Operand bytes = unit_operand(c, 1);
    if (have_come) bytes = BUILD(&c->parser->build, typed(OP_NEG, TY_S64), bytes);
    UNIT_CALL(c, UNIT_BARRIER_UPDATE, unit_address(c, 0, is_shared), immediate(0), bytes, immediate(0),
              immediate(ORDERING_RELAXED));
}

static void test_phase(Compound *c, bool is_shared, Operand ordering) {
    Operand parity = unit_operand(c, 2);
    if (!compound_take(c, "parity")) parity = BUILD(&c->parser->build, typed(OP_SHR, TY_U64), parity, immediate(63));
    unit_assign(c, UNIT_CALL(c, UNIT_BARRIER_TEST, unit_address(c, 1, is_shared), parity, ordering));
}

void expand_hoppers_mbarrier(Compound *c) {
    bool is_shared = *compound_choose(c, "shared shared::cta shared::cluster");
    const char *arrival = compound_choose(c, "arrive arrive_drop");
    compound_require(c, compound_take(c, "b64"));
    Operand ordering = take_ordering(c, ORDERING_BLOCK);
    if (*arrival)
        arrive(c, is_shared, ends_with(arrival, "drop"), ordering);
    else if (compound_take(c, "init"))
        UNIT_CALL(c, UNIT_BARRIER_INIT, unit_address(c, 0, is_shared), unit_operand(c, 1));
    else if (compound_take(c, "expect_tx"))
        count_bytes(c, is_shared, false);
    else if (compound_take(c, "complete_tx"))
        count_bytes(c, is_shared, true);
    else if (*compound_choose(c, "test_wait try_wait"))
        test_phase(c, is_shared, ordering);
    else
        expand_mbarrier_state(c);
}

void expand_cluster_barrier(Compound *c) {
    compound_take(c, "aligned");
    Operand ordering = take_ordering(c, ORDERING_CLUSTER);
    if (compound_take(c, "arrive")) {
        UNIT_CALL(c, UNIT_CLUSTER_ARRIVE, ordering);
    } else if (compound_require(c, compound_take(c, "wait") && targets_hopper(c->parser->build.module))) {
        compound_emit(c, "$Again:");
        Reg is_over = compound_result(c, compound_text(c, "$l"));
        build_move(&c->parser->build, TY_B64, is_over, unit_call(c, UNIT_CLUSTER_TEST, 0, NULL));
        compound_emit(c, "setp.eq.u64 $p, $l, 0; @$p bra $Again;");
    }
}

static unsigned take_proxies(Compound *c, bool acquires) {
    const char *proxy = compound_choose(c, "async async::generic alias tensormap::generic");
    const char *space = compound_choose(c, "shared::cta shared::cluster global sync_restrict::shared::cta "
                                           "sync_restrict::shared::cluster");
    compound_require(c, *proxy);
    if (starts_with(proxy, "tensormap")) return acquires ? FENCE_ACQUIRES_MAP : FENCE_RELEASES_MAP;
    if (!starts_with(proxy, "async")) return 0;
    return (*space == 'g' ? 0 : FENCE_SHARED_PROXY) | (*space == 's' ? 0 : FENCE_GLOBAL_PROXY);
}

/* Any arrival passes on an mbarrier's start here, so the fence for that has nothing to do. */
void expand_fence(Compound *c) {
    compound_require(c, targets_hopper(c->parser->build.module) && compound_is(c, "fence"));
    bool acquires = strcmp(compound_choose(c, "acquire release"), "acquire") == 0;
    compound_choose(c, "cta cluster gpu sys");
    if (compound_take(c, "proxy"))
        UNIT_CALL(c, UNIT_FENCE, immediate(take_proxies(c, acquires)));
    else if (*compound_choose(c, "sync_restrict::shared::cta sync_restrict::shared::cluster"))
        compound_emit(c, "fence.acq_rel.gpu;");
    else
        compound_require(c, compound_take(c, "mbarrier_init"));
}

static void elect(Compound *c) {
    const Argument *results = &c->arguments[0];
    if (!compound_require(c, compound_take(c, "sync") && c->argument_count == 2 && results->count == 2)) return;
    compound_emit(c,
                  "vote.sync.ballot.b32 $rhere, 1, #1; brev.b32 $rhere, $rhere; clz.b32 $r, $rhere;"
                  "setp.eq.u32 %s, %%laneid, $r;",
                  results->items[1]);
    if (strcmp(results->items[0], "_") != 0) compound_emit(c, "mov.b32 %s, $r;", results->items[0]);
}

/* A dependent launch starts only after the one before has ended, and there are registers for all. */
void expand_thread_control(Compound *c) {
    compound_require(c, targets_hopper(c->parser->build.module));
    if (compound_is(c, "elect"))
        elect(c);
    else if (compound_is(c, "setmaxnreg"))
        compound_require(c, *compound_choose(c, "inc dec") && compound_take(c, "sync") && compound_take(c, "aligned") &&
                                compound_take(c, "u32"));
    else if (compound_take(c, "wait"))
        unit_call(c, UNIT_GRID_WAIT, 0, NULL);
    else
        compound_require(c, compound_take(c, "launch_dependents"));
}
