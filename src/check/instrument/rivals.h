/* rivals.h - finds, for each load, the origins whose stores it must not read: see Site. A store that cannot come first
 * is left out, so a kernel that loads and then stores is never watched. */
#ifndef HEDDLE_CHECK_INSTRUMENT_RIVALS_H
#define HEDDLE_CHECK_INSTRUMENT_RIVALS_H

#include "ir/ir.h"

void mark_rivals(Module *module, const Function *function); /* once its accesses have sites */

#endif
