/* choices.c - a branch that only chooses between values, as in `if (other < least) least = other`, is no use of an
 * undefined condition. As with a select, what it chose is undefined. In a reduction by shuffles, the spare lanes
 * compare garbage that never reaches the result. */
#include "check/instrument/instrumenter.h"

#include "check/instrument/unset.h"
#include "ir/liveness.h"

#define FOR_EACH_IN_ARMS(inst, in, choice)                                                                             \
    for (uint64_t left = (choice)->arms; left; left &= left - 1)                                                       \
        FOR_EACH (inst, (in)->function->blocks.items[(choice)->block + __builtin_ctzll(left)].insts)

static bool only_computes(const Instrumenter *in, const Choice *choice) {
    FOR_EACH_IN_ARMS (inst, in, choice)
        if (!inst_is(inst, PURE) && inst->op != OP_JUMP && inst->op != OP_BRANCH) return false;
    return true;
}

void find_choices(Instrumenter *in) {
    const Function *function = in->function;
    Bitset live = {0};
    for (uint32_t b = 0; b < function->blocks.count && (in->tracks_taint || in->follows); b++) {
        const Inst *branch = block_end(&function->blocks.items[b]);
        if (branch->op != OP_BRANCH) continue;
        BranchRole role = role_of_branch(function, b);
        Choice choice = {.block = b, .join = role.end, .arms = role.blocks, .condition = branch->sources[0].reg};
        if (role.kind != BRANCH_CHOOSES || !only_computes(in, &choice)) continue;
        if (!live.words) live = live_registers(function);
        FOR_EACH_IN_ARMS (inst, in, &choice)
            for (unsigned i = 0; i < inst->result_count; i++)
                if (bitset_has(bitset_row(live, choice.join), inst->results[i]))
                    VEC_ADD(choice.chosen, inst->results[i]);
        VEC_ADD(in->choices, choice);
    }
    free(live.words);
}

bool spread_through_choices(Instrumenter *in) {
    bool changed = false;
    FOR_EACH (choice, in->choices) {
        if (!(in->possible_taint[choice->condition] & MAY_BE_UNDEFINED)) continue;
        FOR_EACH (reg, choice->chosen) {
            changed |= !(in->possible_taint[*reg] & MAY_BE_UNDEFINED);
            in->possible_taint[*reg] |= MAY_BE_UNDEFINED;
        }
    }
    return changed;
}

/* A choice's taint is 0 except between its branch and its join, which other paths may reach too. */
void begin_block_of_choices(Instrumenter *in, Builder *builder) {
    uint32_t block = in->block;
    FOR_EACH (choice, in->choices) {
        if (!(in->possible_taint[choice->condition] & MAY_BE_UNDEFINED) || (block && block != choice->join)) continue;
        if (!block) choice->taint = function_new_reg(in->function, TY_U32);
        for (size_t i = 0; block && i < choice->chosen.count; i++) {
            Reg taint = in->taints[choice->chosen.items[i]];
            build_move(builder, TY_U32, taint, greater_taint(builder, from_reg(taint), from_reg(choice->taint)));
        }
        build_move(builder, TY_U32, choice->taint, immediate(0));
    }
}

bool note_choice(const Instrumenter *in, Builder *builder, const Inst *branch) {
    FOR_EACH (choice, in->choices) {
        if (choice->block != in->block || !choice->taint) continue;
        build_move(builder, TY_U32, choice->taint, taint_of_condition(in, builder, branch, branch->sources[0]));
        return true;
    }
    return false;
}
