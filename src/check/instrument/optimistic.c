#include "check/instrument/optimistic.h"

#include "check/exchange.h"
#include "ir/records.h"

enum { MAX_DISTANCE = 1 << 20, MAX_LEADERS = 64 };

bool tests_own_bounds(const Module *module, const Site *site) {
    if (!site->elements || site->flags & (SITE_IS_PROVED | SITE_HAS_ANCHOR) || !site->origin ||
        site->origin >= MAX_BOUNDED_ORIGINS)
        return false;
    return site->flags & SITE_NEEDS_ONLY_BOUNDS || origin_space(module, site->origin) == SPACE_PARAM;
}

static void unmask(Builder *builder, Inst *inst, void *context) {
    (void)context;
    const Site *site = &builder->module->sites.items[inst->site];
    if (inst->op == OP_GUARD && tests_own_bounds(builder->module, site)) {
        for (unsigned i = 1; i < inst->result_count; i++) /* the taints of what it loads */
            if (inst->results[i]) build_move(builder, TY_U32, inst->results[i], immediate(0));
        return;
    }
    Inst *copy = VEC_PUSH(*builder->insts, *inst);
    if (!(inst->mods & MOD_GUARDED)) return;
    if (inst->op == OP_LD || inst->spaces == SPACE_LOCAL || tests_own_bounds(builder->module, site)) {
        copy->mods &= ~(unsigned)MOD_GUARDED;
        copy->source_count--;
    } else {
        copy->sources[copy->source_count - 1] = immediate(true);
    }
}

void unmask_accesses(Module *module, Function *function) { function_rewrite(module, function, unmask, NULL); }

/* Whether the leader's test now covers the access. It must then tell that this is aligned, too. */
static bool widen_test(const Module *module, Inst *leader, const Linear *from, const Inst *access, const Linear *to) {
    int64_t distance = (int64_t)((uint64_t)to->constant - (uint64_t)from->constant), bytes = access_bytes(access);
    if (module->sites.items[leader->site].origin != module->sites.items[access->site].origin ||
        !linear_same_terms(from, to) || distance < -MAX_DISTANCE || distance > MAX_DISTANCE ||
        bytes > access_bytes(leader) || distance % bytes)
        return false;
    leader->tested.begin = MIN(leader->tested.begin, (int32_t)distance);
    leader->tested.end = MAX(leader->tested.end, (int32_t)(distance + bytes));
    return true;
}

static void plan_block(const Module *module, const Function *function, Block *block) {
    Inst *insts = block->insts.items;
    Linear *addresses = NULL;
    VEC(size_t) leaders = {0};
    for (size_t n = 0; n < block->insts.count; n++) {
        Inst *access = &insts[n];
        if (!inst_is(access, ACCESS) || !access->site || !tests_own_bounds(module, &module->sites.items[access->site]))
            continue;
        if (leaders.count && !addresses) addresses = number_addresses(function, block);
        bool is_covered = false;
        for (size_t i = leaders.count - MIN(leaders.count, MAX_LEADERS); i < leaders.count && !is_covered; i++)
            is_covered =
                widen_test(module, &insts[leaders.items[i]], &addresses[leaders.items[i]], access, &addresses[n]);
        if (is_covered) continue;
        access->tested = (ByteSpan){0, (int32_t)access_bytes(access)};
        VEC_ADD(leaders, n);
    }
    VEC_FREE(leaders);
    free(addresses);
}

void plan_bounds_tests(const Module *module, Function *function) {
    FOR_EACH (block, function->blocks) plan_block(module, function, block);
}
