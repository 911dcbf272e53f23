/* interpreter.h - the state of one block while it is followed, for interpret.c and turns.c. */
#ifndef HEDDLE_CHECK_PROVE_INTERPRETER_H
#define HEDDLE_CHECK_PROVE_INTERPRETER_H

#include "check/prove/analysis.h"

enum { SCRATCH_VALUES = 4 };

typedef enum {
    LOOP_COUNTED,  /* so far, every test that could leave it had a known answer */
    LOOP_DOUBTFUL, /* one did not */
    LOOP_WIDENING, /* it has a barrier, so the end of one such turn as the next must meet the start of another */
    LOOP_WIDENED,  /* it is on a last turn, with all that it assigns unknown, which stands for any number more */
    /* A loop that all threads leave together, but too long to follow. As if widened, it has two more turns: one that is
     * known to go on, and one that is known to be the last. */
    LOOP_SKIPPING,
    LOOP_LEAVING,
} LoopState;

typedef struct {
    LoopState state;
    bool may_part; /* a test that could leave it has differed between threads, or might have */
    uint64_t entered_at;
    uint32_t turns, doubtful_turns; /* the first since it was entered, or since turns were last taken at once */
} LoopProgress;

/* A register that one turn of a loop hands to the next, or that threads outside still need. */
typedef struct {
    Reg reg;
    bool is_carried, is_induction; /* the latter if each turn adds `delta` */
    int64_t delta;
    Symbolic earlier; /* at the end of the turn before; while turns are taken at once, at the start of the first */
} LoopRegister;

/* What is known of a loop from one entry to the next. */
typedef struct {
    VEC(LoopRegister) registers;
    bool has_registers, is_short;
    uint32_t failures;     /* in a row, to take its turns at once */
    uint64_t vague_before; /* the turn that ended last */
} LoopHistory;

/* A loop whose turns are being followed all at once. */
typedef struct {
    const Loop *loop;
    uint8_t certain[MAX_BLOCK_THREADS]; /* to take the first, and so they must not leave */
    bool was_left;
} OpenLoop;

typedef struct {
    Analysis *analysis;
    const Function *function;
    Partition part;
    Scope scope;
    uint64_t max_steps, steps_before_skipping;
    Arena arena;
    Rows *rows;
    size_t rows_taken;
    Symbolic *registers, scratch[SCRATCH_VALUES];
    uint8_t **waiting; /* by block, then by thread */
    Bitset pending;    /* the blocks at which any wait */
    LoopProgress *loops;
    LoopHistory *histories;
    OpenLoop open[LOOP_AXES];
    uint8_t active[MAX_BLOCK_THREADS], certain[MAX_BLOCK_THREADS], may_have_left[MAX_BLOCK_THREADS];
    /* Groups of copies are counted for the whole block, which holds while no thread is in both of these. */
    uint8_t has_copied[MAX_BLOCK_THREADS], may_have_missed_wait[MAX_BLOCK_THREADS];
    OriginSet copied;                         /* to, or from if the kernel may write there */
    uint32_t last_certain[MAX_BLOCK_THREADS]; /* the block at which each thread was last certain to be */
} Interpreter;

static inline bool is_inside(const Loop *loop, uint32_t block) { return block >= loop->header && block <= loop->latch; }

int64_t *take_row(Interpreter *in); /* for a Symbolic */

/* interpret.c: takes the active threads from the loop's header to the end of its latch, where they are active again.
 * false: none got there, or it was cut short. */
bool run_turn(Interpreter *in, const Loop *loop);

/* turns.c: at the end of a turn, takes as many more at once as behave alike. false: that is not to be expected of this
 * loop. */
bool take_turns(Interpreter *in, size_t loop);
void free_histories(Interpreter *in);

#endif
