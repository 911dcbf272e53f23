/* linear.h - integers as a constant plus multiples of a few unknowns, which the user of this file numbers. */
#ifndef HEDDLE_IR_LINEAR_H
#define HEDDLE_IR_LINEAR_H

#include "ir/ir.h"

enum { MAX_TERMS = 6 };

typedef struct {
    uint32_t unknown;
    int64_t factor; /* never zero */
} Term;

typedef struct {
    int64_t constant;
    unsigned count;
    Term terms[MAX_TERMS]; /* in the order of their unknowns */
} Linear;

static inline Linear linear_constant(int64_t constant) { return (Linear){.constant = constant}; }
static inline Linear linear_unknown(uint32_t unknown) { return (Linear){0, 1, {{unknown, 1}}}; }
bool linear_same_terms(const Linear *a, const Linear *b);
/* Adds `factor` times `more`, modulo 2^64. false: there would be too many terms. */
bool linear_add(Linear *sum, const Linear *more, int64_t factor);
/* Whether none of its sources is truncated, and its one result is not extended. */
bool fills_its_registers(const Function *function, const Inst *inst);
/* Whether it is a copy, sum, difference or multiple that fits, given its first two sources. The result is right
 * modulo the width of the instruction's type. */
bool linear_result(const Inst *inst, const Linear *sources, Linear *result);

#endif
