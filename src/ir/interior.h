/* interior.h - a second version of a stretch of code, for the warps that are far from every edge of their grid.
 * It has no edge tests, clamps or wraps, and one quotient serves a whole run, so its addresses are affine. A scalar
 * test before the stretch proves all that it assumes, and sends the other warps to the general version. So a poor guess
 * costs only time. */
#ifndef HEDDLE_IR_INTERIOR_H
#define HEDDLE_IR_INTERIOR_H

#include "ir/bitset.h"
#include "ir/linear.h"
#include "ir/shapes.h"

/* After all other passes. `is_eager`: even where it gains nothing. */
void add_interior_versions(Module *module, Function *kernel, const WarpModel *model, bool is_eager);

/* The blocks of the general versions that are too long to optimise for the few warps at an edge. The caller frees it.
 */
Bitset blocks_for_edges(const Function *function);

/* The rest is between the files of the pass. */

/* What a register's value depends on, and whether it is taken from a size, as a radius is. */
enum { ON_THREAD = 1, ON_BLOCK = 2, ON_PLACE = ON_THREAD | ON_BLOCK, IS_SUBTRACTED = 4 };

/* An unknown is a register as it is before the stretch, or from this number on, a counter. */
enum { FIRST_COUNTER = 1 << 30 };

typedef struct {
    bool is_known; /* `sum` is its value, modulo its width */
    bool is_early; /* `early` has its value before the stretch */
    Linear sum;
    Operand early;
} Fact;

/* The induction variable of a loop in the stretch. */
typedef struct {
    Loop loop;
    int64_t step;
    Linear start, limit; /* it keeps between these in the loop's body, once the type is set */
    Type type;
} Counter;

typedef struct {
    const WarpModel *model;
    Builder early;  /* of the instructions that go before the stretch */
    uint32_t block; /* that is being copied */
    VEC(Shape) shapes;
    VEC(uint8_t) marks; /* these two are by Reg */
    VEC(Counter) counters;
    VEC(Linear) assumed; /* none is negative */
} Guesses;

/* guesses.c */
void describe_new_registers(Guesses *g);
Fact fact_of_early(Operand early, Type type);
/* Sizes are often kept in constant memory. The load must be one that can always be made. */
Fact fact_of_constant_load(Guesses *g, const Inst *load, Operand early_address);
/* Rewrites it as what it is in the interior, if that is simpler. The facts are those of its first three sources. */
bool guess_result(Guesses *g, Inst *inst, const Fact *sources);
Fact fact_of_result(Guesses *g, const Inst *inst, const Fact *sources);
/* The loop that the block heads goes on while the comparison gives this answer. */
void bound_counter(Guesses *g, const Inst *test, const Fact *sources, bool goes_on);
Operand build_proof(Guesses *g); /* a predicate, true only if all the guesses are right in every lane */

#endif
