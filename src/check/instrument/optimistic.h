/* optimistic.h - code for the CPU that only notices an access out of bounds. It then stops, and the launch runs again
 * in code whose guards turn the faulty lanes away. So no access needs a guard's mask. */
#ifndef HEDDLE_CHECK_INSTRUMENT_OPTIMISTIC_H
#define HEDDLE_CHECK_INSTRUMENT_OPTIMISTIC_H

#include "ir/ir.h"

/* Whether an access of the site is tested by itself in such code, with no guard and no shadow. */
bool tests_own_bounds(const Module *module, const Site *site);

/* Straight after `instrument`. Takes out the guards of those accesses, so that the optimiser finds the code of an
 * unchecked kernel. A guarded store keeps its mark, with a predicate that is always true, and so keeps its order. */
void unmask_accesses(Module *module, Function *function);

/* After all other passes. Sets `tested` in those accesses. One test serves a block's accesses at fixed distances. */
void plan_bounds_tests(const Module *module, Function *function);

#endif
