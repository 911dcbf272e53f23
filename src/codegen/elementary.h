/* elementary.h - the maths functions that are written out as arithmetic, within the errors that CUDA documents.
 * They use only correctly rounded operations, so every processor and every number of lanes gives the same bits. */
#ifndef HEDDLE_CODEGEN_ELEMENTARY_H
#define HEDDLE_CODEGEN_ELEMENTARY_H

#include "codegen/emitter.h"

typedef struct {
    Value x, y;     /* the arguments */
    Value is_usual; /* set by a formula that is right only where this holds */
} Evaluation;

typedef Value Formula(Emitter *e, Evaluation *at); /* it has no branch */

Formula *find_formula(const char *name, Type type, bool is_approximate); /* NULL if there is none */
/* x86 makes NaNs with the sign set, which print as "-nan". Mending every sum would cost too much. */
Value with_gpu_nan(Emitter *e, Value x);

#endif
