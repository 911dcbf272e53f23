/* lowering.h - the parts of lower_kernel. */
#ifndef HEDDLE_CHECK_GPU_LOWERING_H
#define HEDDLE_CHECK_GPU_LOWERING_H

#include "check/exchange.h"
#include "check/gpu/device/layout.h"
#include "check/gpu/guarded_kernel.h"
#include "options/groups.h"

typedef VEC(Place) Places;

typedef struct {
    Operand from, to;
} StoredRun;

/* Of an optimistic variant's kernel. */
typedef struct {
    Operand times, global_stamp, shared_stamp, skipped, suspects, barrier_word; /* registers */
    uint32_t variable;                                                          /* the shared memory that it adds */
    bool stay_calls;
} Filters;

typedef struct {
    const GuardedKernel *kernel;
    const Features *features;
    GuardVariant variant;
    Module *module;
    uint32_t context;       /* where the hidden parameter starts among the arguments */
    uint32_t *first_alike;  /* by site, for the guards' */
    VEC(uint32_t) classes;  /* the site of each */
    uint32_t first_routine; /* among the module's functions */
    Addresses *variables;
    bool can_fault;
    /* The kernel's registers: sets of the origins that the thread has written, and of the shared ones that are all
     * written; and of the collectives that it has joined, and that it has passed. */
    Operand written, filled, joined, passed;
    Filters filters;
    OriginSet read_back, has_runs; /* see lower_read_back.c */
    StoredRun runs[MAX_BOUNDS];
    bool outlines;
    VEC(struct OutlinedGuard) outlined; /* they will follow the module's functions */

    /* Of the function being lowered. */
    const Block *block;
    Operand results, state, slot, time; /* registers that a caller passes on */
    Operand objects, loop_turns;
    Operand copy_is_sound, copy_groups, copy_waits; /* see lower_copies.c */
    bool reconverges, has_voting_barriers;
    uint32_t turns;               /* the places so far at which lanes wait for their turn */
    Places barriers, collectives; /* each is numbered by its place, which its copies share */
    uint32_t *passable;           /* by block: a bit for each collective that can come before it */
} Lowering;

static inline Operand new_value(Builder *builder, Type type) {
    return from_reg(function_new_reg(builder->function, type));
}
static inline Operand truth(Builder *builder, bool value) {
    return BUILD(builder, typed(OP_MOV, TY_PRED), immediate(value));
}
static inline Operand widened(Builder *builder, Operand value, unsigned bits) {
    Type from = bits == 8 ? TY_U8 : bits == 16 ? TY_U16 : bits == 32 ? TY_U32 : TY_U64;
    return BUILD(builder, ((Inst){.op = OP_CVT, .type = TY_U64, .source_type = from}), value);
}
static inline Operand hidden_word(const Lowering *l, Builder *builder, size_t offset) {
    return build_inst(builder, (Inst){.op = OP_ARGUMENT, .type = TY_U64, .index = l->context + (uint32_t)offset}, 0,
                      NULL);
}

static inline void assign(Builder *builder, Operand to, Operand from) {
    build_move(builder, builder->function->registers.items[to.reg], to.reg, from);
}
static inline Operand binary(Builder *builder, Op op, Type type, Operand a, Operand b) {
    return BUILD(builder, typed(op, type), a, b);
}
static inline Operand negated(Builder *builder, Operand value) { return BUILD(builder, typed(OP_NOT, TY_PRED), value); }
static inline Operand is_nonzero(Builder *builder, Operand word) {
    return build_compare(builder, MODE_NE, TY_U32, word, immediate(0));
}
/* Functions that stay calls report their faults in any variant. */
static inline bool is_optimistic(const Lowering *l, const Builder *builder) {
    return l->variant.filtering.is_optimistic && builder->function->is_kernel;
}
static inline bool has_access_records(const Lowering *l) { return l->variant.raced & ~l->variant.filtering.origins; }
/* Sets a word of the launch's Setup to 1, in the lanes where `guard` holds. */
void raise_flag(const Lowering *l, Builder *builder, Operand guard, size_t offset);

/* link.c. The module refers to the one that this returns, which the caller frees after it. */
Module *import_routines(Lowering *l);
/* Calls a routine of device/, in all lanes or where the register `guard` holds. In the others the result is 0. */
Operand build_call(const Lowering *l, Builder *builder, Operand guard, const char *name, const Operand *arguments,
                   size_t count);
#define CALL_IF(l, builder, guard, name, ...)                                                                          \
    build_call(l, builder, guard, name, (Operand[]){__VA_ARGS__}, COUNT_OF(((Operand[]){__VA_ARGS__})))
#define CALL(l, builder, name, ...) CALL_IF(l, builder, immediate(true), name, __VA_ARGS__)
void link_routines(const Lowering *l);

/* lower_access.c. The access follows its guard. */
void lower_guard(Lowering *l, Builder *builder, const Inst *guard);
Operand variable_address(Builder *builder, uint32_t index, unsigned generic_from);
void shared_bounds(Builder *builder, uint32_t variable, Operand *base, Operand *size);
/* Reports the lanes whose taint says undefined. */
void lower_report(Lowering *l, Builder *builder, FaultKind kind, Operand taint, Operand site);
OriginSet shared_origins(const Module *module);
void note_filled(const Lowering *l, Builder *builder); /* after a barrier */
/* Takes what guards it can out of the kernel's loops. */
void hoist_kernels_guards(const Lowering *l, Function *kernel);

/* lower_read_back.c */
void plan_reads_back(Lowering *l, Function *kernel);
void forget_stores(const Lowering *l, Builder *builder); /* where the thread starts or synchronises */

/* lower_copies.c */
void plan_copies_in(Lowering *l, Function *function);
void start_copies(const Lowering *l, Builder *builder);
void lower_copy(const Lowering *l, Builder *builder, const Inst *inst); /* one with MOD_ASYNC, a commit or a wait */

/* lower_outline.c */
void plan_outlining(Lowering *l, const Function *kernel);
void add_outlined_guards(Lowering *l); /* this moves the module's functions */

/* lower_filter.c */
void plan_filters(Lowering *l, Function *kernel);
void start_filters(const Lowering *l, Builder *builder);
void update_stamps(const Lowering *l, Builder *builder);                  /* when the thread's time has changed */
void count_unless(const Lowering *l, Builder *builder, Operand is_sound); /* counts a skipped access */
void limit_skipping(const Lowering *l, Builder *builder);                 /* before a jump */
void report_suspects(const Lowering *l, Builder *builder);                /* where the thread leaves */
void filter_barrier(const Lowering *l, Builder *builder, uint32_t number);
Operand filter_is_full(const Lowering *l, Builder *builder, uint32_t origin); /* its shared array is all written */

/* lower_sync.c */
void plan_convergence(Lowering *l, const Function *function);
void lower_barrier(Lowering *l, Builder *builder, Inst barrier);
void lower_collective(Lowering *l, Builder *builder, Inst collective);
void lower_activemask(Lowering *l, Builder *builder, const Inst *inst);
void lower_fence(const Lowering *l, Builder *builder, unsigned mods);
void join_times(const Lowering *l, Builder *builder, Operand mask);
/* Before an instruction that does some work, or that ends a block. */
void converge_before(Lowering *l, Builder *builder, const Inst *inst);
void converge_on_leaving(const Lowering *l, Builder *builder);

#endif
