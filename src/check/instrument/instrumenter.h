/* instrumenter.h - the parts of `instrument`. */
#ifndef HEDDLE_CHECK_INSTRUMENT_INSTRUMENTER_H
#define HEDDLE_CHECK_INSTRUMENT_INSTRUMENTER_H

#include "check/instrument/instrument.h"
#include "ir/provenance.h"

enum {
    MAY_BE_UNDEFINED = 1,
    MAY_BE_NONFINITE = 2,
    MAY_HAVE_WRAPPED = 4,
    MAY_HOLD_F16 = 8, /* these two say what may be nonfinite, since nothing else tells a half from an integer */
    MAY_HOLD_BF16 = 16,
    MAY_BE_NARROW = 32, /* what may be nonfinite need not be a double */
    MAY_HOLD_HALVES = MAY_HOLD_F16 | MAY_HOLD_BF16,
};

/* How a register takes part in packing and unpacking. */
enum {
    ROLE_FIELD = 1,      /* a piece on its way into a wider word, or a word with room made for one */
    ROLE_SCALED = 2,     /* shifted left: a field if another register joins it, else a product */
    ROLE_LOWERED = 4,    /* shifted right: a field if another field joins it, else a quotient */
    ROLE_READ_WHOLE = 8, /* some use takes more than its low bytes */
    ROLE_CONSTANT = 16,  /* an opaque instruction takes even those in registers */
};

/* See choices.c. */
typedef struct {
    uint32_t block, join;
    uint64_t arms; /* a bit for each block between, counted from `block` */
    Reg condition, taint;
    VEC(Reg) chosen;
} Choice;

typedef struct {
    Module *module;
    Function *function;
    unsigned checks;
    bool tracks_taint, guards_values;
    unsigned follows;  /* FOLLOW_* bits, if it is no trace */
    unsigned followed; /* MAY_*: the registers that may be so have a taint */
    OriginSet proved;
    ProvedProperties partly;
    /* These are by Reg, for the registers that there were at the start. */
    Provenance *provenance;
    Reg *anchors, *taints;
    uint8_t *possible_taint;   /* MAY_* */
    unsigned stored_in_locals; /* likewise, of all that is stored to local memory */
    bool *feeds_address, *is_logarithms_failure;
    Reg *copies;       /* a forest, in which the registers that moves join have one root */
    uint8_t *roles;    /* ROLE_* */
    Reg *local_arrays; /* by the index of OP_LOCAL */
    VEC(Choice) choices;
    uint32_t block; /* that is being rewritten */
} Instrumenter;

/* exemptions.c: sets the flags of the accesses' sites that bear on races. */
void mark_race_exemptions(const Instrumenter *in);

/* dependence.c: sets SITE_UNCONDITIONAL. */
void mark_unconditional_accesses(const Instrumenter *in);

/* hazards.c: once the other checks are in, whose tables have this many registers. */
void follow_hazards(const Instrumenter *in, size_t described);

/* unassigned.c: likewise. */
void follow_unassigned(const Instrumenter *in);

/* anchors.c */
Operand anchor_of(Instrumenter *in, Builder *builder, Operand pointer);
void anchor_parameters(Instrumenter *in, Builder *builder);
void update_anchors(Instrumenter *in, Builder *builder, const Inst *inst); /* after the instruction */

/* choices.c */
void find_choices(Instrumenter *in);
bool spread_through_choices(Instrumenter *in); /* true if it added to `possible_taint` */
void begin_block_of_choices(Instrumenter *in, Builder *builder);
bool note_choice(const Instrumenter *in, Builder *builder, const Inst *branch); /* false if it makes none */

/* taint.c */
void find_possible_taint(Instrumenter *in);
bool may_load_unwritten(const Instrumenter *in, const Inst *access); /* and it is followed, with no trace */
Operand taint_of(const Instrumenter *in, Operand value);
/* What the result of a choice inherits from it. */
Operand taint_of_condition(const Instrumenter *in, Builder *builder, const Inst *inst, Operand condition);
Operand greater_taint(Builder *builder, Operand a, Operand b);
void set_taint(const Instrumenter *in, Builder *builder, const Inst *inst, Operand taint);
void use_operand(const Instrumenter *in, Builder *builder, const Inst *user, Operand value);
/* Outside a trace, a guard is given no taints. This hands the runtime those of the values that an access stores. */
void judge_stored_values(const Instrumenter *in, Builder *builder, const Inst *access);
/* A compare-and-swap's value counts only if it wins. These go before and after any access, and mind only those. */
typedef struct {
    Operand address, expected, value, taint;
} Swap;
Swap note_swap(const Instrumenter *in, Builder *builder, const Inst *access);
void judge_swap(Builder *builder, const Inst *access, Swap swap);
/* Appends an instruction that is no access, with what keeps its results' taints. */
void append_with_taint(Instrumenter *in, Builder *builder, Inst inst);

#endif
