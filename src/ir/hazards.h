/* hazards.h - the instructions that the source's language leaves undefined for some operands, though PTX does not.
 * Notes in the PTX mark them. An optimisation may drop a mark only with the result, or if the hazard cannot occur. */
#ifndef HEDDLE_IR_HAZARDS_H
#define HEDDLE_IR_HAZARDS_H

#include "ir/ir.h"

typedef enum {
    HAZARD_NONE,
    HAZARD_SUM, /* these three are signed */
    HAZARD_DIFFERENCE,
    HAZARD_PRODUCT,
    HAZARD_OFFSET,   /* an unsigned 32-bit product on its way to an address, of two factors below 2^31 */
    HAZARD_DIVISION, /* or a remainder: by zero, or of the least number by -1 */
    HAZARD_SHIFT,
    HAZARD_CONVERSION,
} HazardKind;

/* Where a result is used: the `index` of a site whose `op` is OP_HAZARD. */
typedef enum { REACHED_MEMORY, REACHED_BRANCH, REACHED_ADDRESS, REACHED_CALL } HazardUse;

/* A bit for each Hazard.bucket. Hazards share buckets, so a set that is to be safe must be so for all in them. It is
 * aligned so as to leave no padding among 32-bit fields. */
typedef uint64_t HazardSet __attribute__((aligned(4)));

/* What to test, whichever instruction was selected for the operation. */
typedef struct {
    HazardKind kind;
    Type type, operand_type; /* of the source's result, and of these */
    Operand operands[2];     /* a shift has only its count, and a conversion its float */
} HazardTest;

/* `word` is the note's. Does nothing if the instruction is not of that kind. */
void mark_hazard(Inst *inst, const char *word, Type type);
/* For PTX that has no notes. Only a division shows its hazard there: a compiler makes its own use of the other
 * instructions' results for every operand. */
void mark_divisions(Function *function);
HazardSet hazards_of(const Function *function);
static inline bool has_hazards(const Function *function) { return hazards_of(function); }
void drop_hazards(Function *function, HazardSet which);
HazardTest hazard_test(const Inst *inst); /* of a marked instruction, or of an OP_HAZARD; else its kind is none */
Operand build_hazard_test(Builder *builder, HazardTest test); /* a predicate */

typedef struct {
    __int128 low, high;
} Range;

static inline bool range_holds(Range outer, Range inner) { return outer.low <= inner.low && inner.high <= outer.high; }
Range range_of_type(Type type);
Range range_product(Range a, Range b);
/* The ranges are of the operands as signed numbers. */
bool hazard_may_occur(HazardTest test, Range a, Range b);
/* Folding it would lose a finding. Its sources are all constants. */
bool has_certain_hazard(const Inst *inst);

#endif
