/* liveness.h - where registers are assigned, and where their values are still needed. */
#ifndef HEDDLE_IR_LIVENESS_H
#define HEDDLE_IR_LIVENESS_H

#include "ir/bitset.h"
#include "ir/ir.h"

/* A row for each block: the registers that are live on entry to it. */
Bitset live_registers(const Function *function);

/* By Reg: the instruction that assigns it, if there is just one and it comes before every use. The caller frees the
 * table, which is good until instructions are added or removed. */
Inst **sole_definitions(const Function *function);
/* Whether they are equal in one turn of any loop, going by how they are computed. */
bool same_value(Inst *const *definitions, Operand a, Operand b);
/* Whether two accesses in one turn of any loop are to the same bytes, going by how their addresses are computed. */
bool access_same_bytes(Inst *const *definitions, const Inst *a, const Inst *b);

#endif
