/* slice.h - the part of a kernel that its addresses and branches depend on, for one block shape. It is a copy of the IR
 * after the same passes as the compiler's, so that origins have the same numbers. */
#ifndef HEDDLE_CHECK_PROVE_SLICE_H
#define HEDDLE_CHECK_PROVE_SLICE_H

#include "check/faults/findings.h"
#include "ir/bitset.h"
#include "ir/eval.h"

enum { MAX_VALUES = 64 };

/* What the code alone says about an access. */
typedef struct {
    Place place;
    uint32_t origin;  /* of its pointer, if that is always the same; else 0 */
    OriginSet rivals; /* see Site */
    uint8_t op;       /* a load that counts as atomic is an OP_ATOM */
    bool is_flag;     /* it may order other accesses, or end a wait */
    bool is_signal;   /* the host or another stream may rightly use the same bytes meanwhile */
    /* The rest is for stores. */
    uint32_t compared; /* its row of `inevitable` */
    /* Those with one number, unless it is 0, store the same bits in all threads of a block, provided that nothing races
     * in that number's `value_origins`. */
    uint16_t value;
    bool is_same_in_grid;
} AccessFacts;

typedef struct {
    Dim3 block;
    bool is_usable; /* false: the kernel calls, or does something else that proofs know nothing of */
    Module *module;
    Function *function;
    Bitset live, needed;      /* a row of registers for each block; the registers that matter */
    VEC(Parameter) arguments; /* those among them */
    VEC(AccessFacts) accesses;
    Bitset inevitable; /* a row for each compared store: the blocks after which every path stores to its bytes */
    OriginSet value_origins[MAX_VALUES + 1];
    OriginSet written;
    OriginSet chosen;               /* some access finds only at run time that it is to these */
    OriginSet used_as_numbers;      /* their addresses count, and not only the offsets from them */
    VEC(Parameter) inner_arguments; /* those that branches, or addresses outside global memory, depend on */
    bool has_inner_grid;            /* they depend on the grid too */
    bool syncs_warps;
    bool waits; /* for another thread, maybe for ever */
} Slice;

/* In a slice, this field of an access holds where its pointer may come from. */
static inline OriginSet access_origins(const Inst *access) { return access->site; }

static inline AccessFacts *facts_of(const Slice *slice, const Inst *access) {
    return &slice->accesses.items[access->index];
}

/* access_facts.c: sets `accesses`, and all after it. */
void find_access_facts(Slice *slice);
void withdraw_excuses(Slice *slice); /* for --strict: of equal stores, and of an atomic's first guess */

static inline bool is_only_global(const Inst *access) { return !(access->spaces & ~(SPACE_GLOBAL | SPACE_CONST)); }

Slice *slice_new(const CheckedKernel *kernel, Dim3 block);
void slice_free(Slice *slice);

#endif
