/* unset_plan.h - where the bits of unset variables can go in a function. See unset.h. */
#ifndef HEDDLE_CHECK_INSTRUMENT_UNSET_PLAN_H
#define HEDDLE_CHECK_INSTRUMENT_UNSET_PLAN_H

#include "check/instrument/unset.h"
#include "ir/matrix.h"
#include "ir/provenance.h"

/* A register's traits. */
enum { ASSIGNED_ONCE = 1, MADE_BY_AND = 2, FEEDS_OR = 4, FEEDS_BRANCH = 8 };

/* What a register, an array or a branch's condition may hold. */
typedef struct {
    bool is_reached, is_computed, is_record;
    uint64_t unused; /* a bit for each of the first variables whose garbage nothing has used yet */
    Reg bits, taint; /* the shadow; in a trace also the taint, which is 0 where the shadow is */
} Garbage;

typedef struct {
    uint32_t leader; /* arrays that one pointer chooses among count as one, and this origin has their garbage */
    Garbage garbage; /* an array has no `bits` */
    bool is_followed;
    bool is_watched;      /* instead of having a shadow */
    Reg start, set_bytes; /* if it is watched */
    bool is_filled;       /* at its declaration, so that its shadow is too */
} LocalArray;

typedef struct {
    BranchRole role;
    Garbage condition; /* the registers keep it from the branch until the role's end */
    VEC(Reg) chosen;   /* the registers that a choice assigns, and that outlive it */
    Reg first_saved;   /* what each held at the branch and then its shadow, if there is a safe way */
} Fork;

typedef struct {
    Module *module;
    Function *function;
    bool is_trace, watches_arrays, prints;
    uint64_t local_origins;  /* as in a Provenance */
    VEC(uint32_t) variables; /* the index of each one's OP_UNSET */
    Provenance *provenance;  /* these four are by Reg */
    uint32_t *piece_of;      /* 1 + the index of the OP_UNSET that alone assigns it, or 0 */
    uint8_t *traits;
    Garbage *registers;
    LocalArray *arrays; /* by origin */
    Fork *forks;        /* by block */
} UnsetPlan;

/* false: the function has no unset variable, and there is nothing to free. */
bool plan_unset(UnsetPlan *plan);
void unset_plan_free(UnsetPlan *plan);
size_t variable_number(const UnsetPlan *plan, const Inst *unset);
const Variable *array_filled_by(const UnsetPlan *plan, const Inst *inst); /* with its own garbage; or NULL */
LocalArray *followed_array(const UnsetPlan *plan, Operand address);       /* NULL if it points into none */
bool computes_with_bits(const UnsetPlan *plan, const Inst *pure);         /* or else it only copies them */
static inline bool is_ballot(const Inst *inst) { return inst->op == OP_VOTE && inst->mode == MODE_BALLOT; }
static inline bool fork_chooses_block(const UnsetPlan *plan, const Fork *fork, uint32_t block) {
    uint64_t distance = block - (uint64_t)(fork - plan->forks);
    return distance < 64 && fork->role.blocks >> distance & 1;
}
static inline bool is_product(const Inst *inst) {
    return inst->op == OP_MATRIX && (MatrixOperation){inst->index}.action == MATRIX_PRODUCT;
}

#endif
