/* symbolic.h - an integer in every thread of every block of a part.
 * In thread T of the block that is N steps along each axis, it is at[T] + slopes . N, plus anything from 0 to `spread`.
 * As in a register, only its low bits count, until `symbolic_interpret` makes it the number that they stand for. */
#ifndef HEDDLE_CHECK_PROVE_SYMBOLIC_H
#define HEDDLE_CHECK_PROVE_SYMBOLIC_H

#include "check/prove/partition.h"
#include "ir/ir.h"

typedef struct {
    bool is_known, varies;
    uint32_t origin; /* if it is a pointer */
    int64_t slopes[ALL_AXES];
    int64_t spread;
    int64_t stride; /* what `spread` adds is a multiple of this */
    int64_t *at;    /* room for every thread; unless it `varies`, only the first is set */
} Symbolic;

/* A predicate is a Symbolic that holds these. */
enum { TRUTH_NO, TRUTH_YES, TRUTH_MAYBE };

/* Whom an operation is for. The other threads' values are left meaningless. */
typedef struct {
    const Partition *part;
    unsigned threads;
    const uint8_t *active; /* by thread; at least one is set */
    Cut *cut;              /* set if the part must be divided first, and then the results are void */
} Scope;

typedef struct {
    int64_t low, high;
} Interval;

static inline unsigned symbolic_count(const Scope *s, const Symbolic *a) { return a->varies ? s->threads : 1; }
static inline int64_t symbolic_at(const Symbolic *a, unsigned thread) { return a->at[a->varies ? thread : 0]; }
bool symbolic_has_slope(const Symbolic *a);
bool slopes_are_level(const int64_t *slopes, unsigned count);
static inline int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }
/* A compiler makes `x / 32 * 4` a shift and a mask. For numbers from 0 to `most`, that mask only clears low bits. */
static inline int64_t simplest_mask(int64_t mask, int64_t most) {
    int64_t above = ~(INT64_MAX >> (__builtin_clzll((uint64_t)mask | 1) - 1));
    return mask > 0 && !(mask & 1) && !(most & above) ? mask | above : mask;
}
/* The same in every block, and certain. */
static inline bool symbolic_is_fixed(const Symbolic *a) { return a->is_known && !a->spread && !symbolic_has_slope(a); }

void symbolic_forget(Symbolic *a);
void symbolic_set(Symbolic *a, Interval values);
void symbolic_copy(const Scope *s, Symbolic *to, const Symbolic *from);
void symbolic_vary(const Scope *s, Symbolic *a); /* sets each thread's value */
/* Afterwards it is known, unless the type has 64 bits. */
void symbolic_interpret(const Scope *s, Symbolic *a, Type type);

/* These four take values that were interpreted. */
bool symbolic_is_aligned(const Scope *s, const Symbolic *a, unsigned bytes);
Interval symbolic_reach(const Partition *part, const Symbolic *a); /* of the slopes and the spread */
Interval symbolic_interval(const Scope *s, const Symbolic *a);
/* Asks for a cut if some thread's value is below `threshold` in one block and not in another, and says whether it did.
 */
bool symbolic_cut_at(const Scope *s, const Symbolic *a, int64_t threshold);

void symbolic_add(const Scope *s, Symbolic *a, Symbolic *b);
void symbolic_scale(const Scope *s, Symbolic *a, int64_t factor);
/* The active threads take `more`, and those in `kept` keep their value. A thread in both may have either. */
void symbolic_merge(const Scope *s, Symbolic *a, const uint8_t *kept, Symbolic *more, Type type);

/* operations.c: leaves the result in the first source. Returns false if it does not know the operation. */
bool symbolic_apply(const Scope *s, const Inst *inst, Symbolic *sources);

/* floats.c: likewise, on the bits of floats that are the same in every block. */
bool is_float_computation(const Inst *inst);
bool symbolic_apply_to_floats(const Scope *s, const Inst *inst, Symbolic *sources);

#endif
