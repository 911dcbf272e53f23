/* element_types.h - the host allocates bytes; the pointer parameters of kernels say what they hold. */
#ifndef HEDDLE_RUNTIME_ELEMENT_TYPES_H
#define HEDDLE_RUNTIME_ELEMENT_TYPES_H

#include "runtime/operation.h"

/* For a device to call before it runs the launch. */
void launch_learn_types(const Operation *launch);

#endif
