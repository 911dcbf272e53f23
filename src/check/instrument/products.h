/* products.h - lets the CPU's checker see the registers of a wgmma that are used before its wait.
 *
 * A wgmma's service gives the number of its flight. That follows its sums through copies, in a register beside each.
 * An OP_USE with a RegisterEvent hands it to the checker where a sum is used, or where a register of A is set again.
 * The front end unrolls nothing, so these "registers" are often a local array. Then the checker is told which words
 * hold them, and of each access that may use or change such a word.
 *
 * Only code that some path reaches with a wgmma under way is tested, so most kernels get nothing. */
#ifndef HEDDLE_CHECK_INSTRUMENT_PRODUCTS_H
#define HEDDLE_CHECK_INSTRUMENT_PRODUCTS_H

#include "ir/ir.h"

void follow_products(Module *module, Function *function);

#endif
