/* unset_branches.c - see role_of_branch. The optimiser turns such branches into selects, and the findings of a trace,
 * which is not optimised, must be the same. */
#include "check/instrument/unset.h"

enum { LONGEST_CHOICE = 32 };

enum { READS_ARRAY = 1, WRITES_ARRAY = 2, DOES_MORE = 4 };

static unsigned effects_of(const Block *block) {
    unsigned effects = 0;
    FOR_EACH (inst, block->insts) {
        if ((inst->op == OP_LD || inst->op == OP_ST) && inst->spaces == SPACE_LOCAL)
            effects |= inst->op == OP_LD ? READS_ARRAY : WRITES_ARRAY;
        else if (!inst_is(inst, PURE) && inst->op != OP_USE && inst->op != OP_GUARD && inst->op != OP_JUMP &&
                 inst->op != OP_BRANCH)
            effects |= DOES_MORE;
    }
    return effects;
}

static bool find_choice(const Function *function, uint32_t first, BranchRole *role) {
    unsigned effects = 0;
    uint64_t waiting = 1, passed = 0;
    do {
        uint32_t at = first + (uint32_t)__builtin_ctzll(waiting);
        const Block *block = &function->blocks.items[at];
        if (at != first) effects |= effects_of(block);
        if (effects & DOES_MORE) return false;
        passed |= waiting & -waiting;
        waiting &= waiting - 1;
        for (unsigned i = 0; i < block->next_count; i++) {
            if (block->next[i] <= at || block->next[i] - first > LONGEST_CHOICE) return false;
            waiting |= 1ULL << (block->next[i] - first);
        }
    } while (waiting & (waiting - 1));
    const uint32_t *next = function->blocks.items[first].next, end = first + (uint32_t)__builtin_ctzll(waiting);
    bool has_one_arm = next[0] == end || next[1] == end;
    *role = (BranchRole){BRANCH_CHOOSES, end, has_one_arm && effects != READS_ARRAY ? next[0] == end : -1,
                         .blocks = passed & ~1ULL};
    return true;
}

static bool are_one_place(const Function *function, uint32_t a, uint32_t b) {
    return a == b || (block_only_returns(&function->blocks.items[a]) && block_only_returns(&function->blocks.items[b]));
}

BranchRole role_of_branch(const Function *function, uint32_t block) {
    BranchRole role = {BRANCH_DECIDES, .safe_way = -1};
    if (find_choice(function, block, &role)) return role;
    const uint32_t *next = function->blocks.items[block].next;
    for (int way = 0; way < 2; way++) {
        const Block *second = &function->blocks.items[next[way]];
        if (next[way] <= block || second->next_count != 2 || effects_of(second)) continue;
        for (int common = 0; common < 2; common++)
            if (are_one_place(function, second->next[common], next[!way]))
                return (BranchRole){BRANCH_SHORTCUTS, next[way], way, .common_way = common};
    }
    return role;
}
