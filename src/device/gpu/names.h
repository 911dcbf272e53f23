/* names.h - the names and types that nvcc's PTX lacks, from its mangled symbols and the user's source. */
#ifndef HEDDLE_DEVICE_GPU_NAMES_H
#define HEDDLE_DEVICE_GPU_NAMES_H

#include "ir/ir.h"

/* `void scale<int>(int*)` becomes `scale<int>`. The caller frees it. */
char *kernel_source_name(const char *symbol);
/* Sets the kernel's name, its notes, and the names of the variables that it uses. */
void name_kernel(Module *module, Function *kernel);
void name_variable(Module *module, Variable *variable);
/* From the lines of source that start at `heading`. NULL if they do not show it. */
const char *parameter_source_name(Arena *arena, SrcLoc heading, const char *kernel, size_t index);

#endif
