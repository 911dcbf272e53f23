/* unset_follower.h - the parts of `follow_unset`. */
#ifndef HEDDLE_CHECK_INSTRUMENT_UNSET_FOLLOWER_H
#define HEDDLE_CHECK_INSTRUMENT_UNSET_FOLLOWER_H

#include "check/instrument/instrument.h"
#include "check/instrument/unset_plan.h"

/* A shuffle ends its block, so what it carried is taken up in the next. */
typedef struct {
    uint32_t block;
    Reg value, carrier;
} Delivery;

typedef struct {
    UnsetPlan plan;
    Builder *builder;
    uint32_t block, first_site, shadow_offset;
    Reg excess;          /* how far a load has gone beyond the set part of a watched array, at most */
    Reg *indices;        /* by Reg: an earlier one that has garbage if it has */
    uint32_t *tested_in; /* by such an index: the last block that tested it, plus one */
    VEC(Delivery) deliveries;
    VEC(Reg) cleared; /* at the function's start */
} Follower;

static inline Type type_of(const Follower *f, Reg reg) {
    return type_of_bits(type_bits(f->plan.function->registers.items[reg]));
}
static inline const Garbage *garbage_in(const Follower *f, Operand value) { return &f->plan.registers[value.reg]; }
static inline Operand bits_of(const Follower *f, Operand value) { return from_reg(garbage_in(f, value)->bits); }
static inline Operand zero_unless(const Follower *f, Operand condition, Operand taint) {
    return build_select(f->builder, TY_U32, condition, taint, immediate(0));
}
static inline Operand greater(const Follower *f, Operand a, Operand b) {
    return BUILD(f->builder, typed(OP_MAX, TY_U32), a, b);
}
static inline Operand is_nonzero(const Follower *f, Operand taint) {
    return build_compare(f->builder, MODE_NE, TY_U32, taint, immediate(0));
}

/* unset.c */
Operand used_here(const Follower *f, const Inst *user, Operand taint, uint64_t unused);
void assign_taint(const Follower *f, Reg reg, Operand taint);
void clear_shadows(const Follower *f, const Inst *inst);
Operand used_taint(const Follower *f, Operand value, Type type);
Operand is_wholly_unset(const Follower *f, Operand value, Type type);
Operand passed_taint(const Follower *f, Operand value, Type type, Operand copy_counts);
void build_use(const Follower *f, const Inst *user, Operand taint);
void use_garbage(const Follower *f, const Inst *user, unsigned i);

/* unset_memory.c */
const Inst *access_behind(const Inst *inst); /* if it is that one's guard; or else itself */
void drop_long_fills(UnsetPlan *plan);
void start_array(const Follower *f, const Inst *start);
void follow_guard(const Follower *f, Inst *guard);
void follow_access(const Follower *f, const Inst *access);
void test_watched_arrays(const Follower *f, const Inst *next); /* if the thread is about to end */

#endif
