/* locals.h - makes a local variable an object of its own for the checks, with a `//@ local` note. */
#ifndef HEDDLE_FRONT_LOCALS_H
#define HEDDLE_FRONT_LOCALS_H

#include "front/debug_info.h"

char *local_marker(LLVMModuleRef module, LLVMValueRef storage, DebugNode variable); /* the caller frees it */
void local_mark(LLVMValueRef storage, const char *marker);

#endif
