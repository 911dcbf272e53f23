/* excerpt.h - a module's text without the kernels that one of them does not need, so that compiling a kernel takes no
 * longer in a large file. Functions, variables, local arrays and lines keep their numbers. */
#ifndef HEDDLE_PTX_EXCERPT_H
#define HEDDLE_PTX_EXCERPT_H

#include "ir/ir.h"

/* A declaration or a note, which ends where the next begins. */
typedef struct {
    size_t end;
    uint32_t kernel;                                   /* one more than the index of the only one that needs it, or 0 */
    uint32_t line, functions, variables, local_arrays; /* so far, at its end */
} Passage;
typedef VEC(Passage) Outline;

/* As ptx_parse. The caller frees the outline. */
Module *ptx_parse_outlined(const char *text, Outline *outline, Text *error);
void ptx_write_excerpt(const char *text, const Outline *outline, uint32_t kernel_index, Text *excerpt);
/* Also takes a whole module. */
Module *ptx_parse_excerpt(const char *text, Text *error);

#endif
