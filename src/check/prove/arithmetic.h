/* arithmetic.h - shows, before a launch runs, which of its hazards cannot occur, so that they need no test.
 * It finds a range for each integer from the arguments, the grid and the comparisons around it. That covers indices and
 * loop counters. The answer holds for all of the kernel's launches so far, so it seldom changes. */
#ifndef HEDDLE_CHECK_PROVE_ARITHMETIC_H
#define HEDDLE_CHECK_PROVE_ARITHMETIC_H

#include "core/launch.h"
#include "ir/hazards.h"

typedef struct ArithmeticProver ArithmeticProver; /* like its kernel, it lives as long as the process */

ArithmeticProver *arithmetic_prover_new(const Module *module, Function *kernel);
void arithmetic_prover_free(ArithmeticProver *p); /* accepts NULL */
/* Of the kernel's own hazards, and not those of the functions that it calls. */
HazardSet prove_arithmetic(ArithmeticProver *prover, const Launch *launch);

#endif
