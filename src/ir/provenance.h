/* provenance.h - which object each register may point into.
 * PTX does not tell pointers from integers. A pointer starts at an argument, a variable, a local array or a 64-bit
 * load, and passes through copies, sums and masks; anything scaled is an index. */
#ifndef HEDDLE_IR_PROVENANCE_H
#define HEDDLE_IR_PROVENANCE_H

#include "ir/ir.h"

typedef enum {
    POINTS_UNDECIDED,
    POINTS_NOWHERE, /* an index or other number */
    POINTS_INTO,    /* always derived from `origin` */
    POINTS_ANYWHERE,
} Points;

typedef struct {
    Points points;
    uint32_t origin;  /* in the module's table */
    uint64_t origins; /* those that it may derive from; bit 0 stands for any at all */
    unsigned spaces;
} Provenance;

/* By Reg. Adds to the module's origins. The caller frees the table. */
Provenance *trace_provenance(Module *module, const Function *function);
Provenance provenance_of(const Provenance *table, Operand operand);
OriginSet origins_of(Provenance pointer);
uint32_t origin_find(const Module *module, OriginKind kind, uint32_t index); /* 0 if it is not in the table */
/* The origin of its address if that is a pointer argument and there is a table, or else 0. */
uint32_t argument_accessed(const Module *module, const Function *kernel, const Provenance *table, const Inst *access);
/* Whether it is to a call's parameters or a temporary, which the source has no name or index for. */
bool access_is_compilers_own(const Module *module, const Inst *access, Provenance address);

/* How an instruction's result relates to pointers. */
typedef enum {
    FLOW_NONE,
    FLOW_STARTS, /* it is an origin's address, or may be any pointer */
    FLOW_COPY,   /* from its first source */
    FLOW_CHOICE, /* from one of its first two */
    FLOW_SUM,
    FLOW_DIFFERENCE,
} PointerFlow;
PointerFlow pointer_flow(const Function *function, const Inst *inst);

#endif
