/* lower_async.c - see lower_async. */
#include "ir/passes.h"

/* The arrival that leaves none due starts the next phase. */
static void arrive(Builder *builder, Inst arrival) {
    if (!arrival.results[0]) arrival.results[0] = function_new_reg(builder->function, TY_U64);
    VEC_ADD(*builder->insts, arrival);
    Operand after = BUILD(builder, typed(OP_ADD, TY_U64), from_reg(arrival.results[0]), arrival.sources[1]);
    Operand due = BUILD(builder, typed(OP_BFE, TY_U64), after, immediate(0), immediate(MBARRIER_COUNT_BITS));
    Operand whole = BUILD(builder, typed(OP_BFE, TY_U64), after, immediate(32), immediate(MBARRIER_COUNT_BITS));
    Operand next = BUILD(builder, typed(OP_OR, TY_B64), whole, immediate(1ULL << 63));
    Operand is_last = build_compare(builder, MODE_EQ, TY_U64, due, immediate(0));
    if (arrival.mods & MOD_GUARDED) is_last = BUILD(builder, typed(OP_AND, TY_PRED), is_last, arrival.sources[2]);
    Inst restart = arrival;
    restart.mods |= MOD_GUARDED;
    restart.result_count = 0;
    BUILD(builder, restart, arrival.sources[0], next, is_last);
}

/* To wait for all is to commit, and then to leave no group. */
static void order_copies(Builder *builder, Inst inst) {
    if (inst.op == OP_ASYNC_WAIT && !inst.source_count) {
        order_copies(builder, (Inst){.op = OP_ASYNC_COMMIT, .place = inst.place});
        inst_add_source(builder->module, &inst, immediate(0));
    }
    inst.site = module_add_site(builder->module, SITE_OTHER, &inst);
    VEC_ADD(*builder->insts, inst);
}

static void lower(Builder *builder, Inst *inst, void *context) {
    const bool *follows_copies = context;
    inst->mods &= ~(unsigned)MOD_ASYNC; /* its site remembers */
    if (inst->op == OP_ATOM && inst->mods & MOD_MBARRIER)
        arrive(builder, *inst);
    else if (!inst_is(inst, ORDERS_COPIES))
        VEC_ADD(*builder->insts, *inst);
    else if (*follows_copies)
        order_copies(builder, *inst);
}

/* A copy may start in one function and be waited for in another. */
static bool checker_may_follow_copies(const Module *module, const Function *function) {
    FOR_EACH_INST (inst, function) {
        const Site *site = inst->op == OP_GUARD ? &module->sites.items[inst->site] : NULL;
        if (inst->op == OP_CALL || (site && site->mods & MOD_ASYNC && !(site->flags & SITE_CANNOT_RACE))) return true;
    }
    return !function->is_kernel;
}

void lower_async(Module *module, Function *function) {
    function_rewrite(module, function, lower, &(bool){checker_may_follow_copies(module, function)});
}
