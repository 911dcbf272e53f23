/* index_tests.h - the front end's tests of an index, for member arrays and for locals whose function has returned.
 * Each becomes a load of one byte, at that index, from a parameter that has as many bytes as there are right indices
 * and takes no room. So proofs, guards and bounds tests treat it as any other access. The load itself is never made. */
#ifndef HEDDLE_CHECK_INSTRUMENT_INDEX_TESTS_H
#define HEDDLE_CHECK_INSTRUMENT_INDEX_TESTS_H

#include "ir/ir.h"

/* Without this pass, they are dead copies. */
void expand_index_tests(Module *module, Function *function);
/* Once the checks are in: drops the loads, but for those that optimistic code must test itself. */
void drop_index_loads(Module *module, Function *function, bool is_optimistic);

#endif
