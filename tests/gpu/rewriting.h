/* rewriting.h - takes a module's kernels through the GPU's lowering and the writer, with no GPU. */
#ifndef HEDDLE_TESTS_GPU_REWRITING_H
#define HEDDLE_TESTS_GPU_REWRITING_H

#include "ir/ir.h"

/* Is given each form of kernel `index`: "same" as it was read, and "untraced" and "traced" with every shadow. `problem`
 * says why the parser does not take that text back, or is empty. */
typedef void FormTaker(size_t index, const char *form, const char *ptx, const char *problem);

/* `gaps` gets a line for each thing that would go unchecked. Without `lowers` there is only the first form. */
void rewrite_kernels(Module *ir, bool lowers, FormTaker *take, Text *gaps);

#endif
