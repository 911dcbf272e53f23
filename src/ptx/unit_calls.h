/* unit_calls.h - turns the operands of an instruction for sm_90 into those of an operation of ir/units.h. */
#ifndef HEDDLE_PTX_UNIT_CALLS_H
#define HEDDLE_PTX_UNIT_CALLS_H

#include "ir/units.h"
#include "ptx/compound.h"

bool targets_hopper(const Module *module);

/* A register of any width, a constant or a variable, with any offset, in 64 bits. */
Operand unit_value(Compound *c, const char *text);
/* The same for an operand that is one item. */
Operand unit_operand(Compound *c, unsigned index);
Operand unit_address(Compound *c, unsigned index, bool is_in_shared_space);
Operand unit_pair(Compound *c, Operand low, Operand high);

Operand unit_call(Compound *c, UnitOperation operation, unsigned count, const Operand *operands);
#define UNIT_CALL(c, operation, ...)                                                                                   \
    unit_call(c, operation, sizeof((Operand[]){__VA_ARGS__}) / sizeof(Operand), (Operand[]){__VA_ARGS__})
/* To the first operand, which may be a predicate or `_`. */
void unit_assign(Compound *c, Operand value);

/* expand_barriers.c */
void expand_hoppers_mbarrier(Compound *c);
void expand_cluster_barrier(Compound *c);
void expand_fence(Compound *c);
void expand_thread_control(Compound *c);
/* expand_bulk.c */
void expand_bulk_copy(Compound *c);
void expand_async_store(Compound *c);
void expand_tensor_map(Compound *c);
/* expand_clusters.c */
bool names_cluster_register(Lexer statement);
void expand_cluster_register(Compound *c);
void expand_cluster_address(Compound *c);
/* expand_matrices.c */
void expand_wgmma(Compound *c);

/* For `commit_group` and `wait_group`. false: it is neither. */
bool unit_order_groups(Compound *c, GroupQueue queue);

#endif
