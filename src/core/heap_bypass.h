/* heap_bypass.h - finds libraries that reach the C library's allocator behind libheddle's back. */
#ifndef HEDDLE_CORE_HEAP_BYPASS_H
#define HEDDLE_CORE_HEAP_BYPASS_H

#include <stdbool.h>

/* True if a loaded one does, as after dlopen with RTLD_DEEPBIND. host_heap.h's blocks are then not to be trusted.
 * It reads every relocation, so ask only before a finding. */
bool heap_is_bypassed(void);

#endif
