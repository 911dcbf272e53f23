/* call_site.h - finds the line of the user's host code that is now running. */
#ifndef HEDDLE_CORE_CALL_SITE_H
#define HEDDLE_CORE_CALL_SITE_H

#include "base/location.h"
#include "core/frame_variables.h"

#include <link.h>
#include <stdbool.h>

/* The innermost frame on this thread's stack that is the user's own: not heddle's, the system's, the compiler's or
 * an installed package's. It may be a line of Python. It looks through signal handlers. The column is unknown. Equal
 * file names have equal addresses. */
SrcLoc caller_location(void);
/* The same, with the column of the call to this API function. Debug information has no columns to offer, so calls
 * that share a line are taken to run from left to right. `by_framework`, unless NULL, says whether a Python
 * package made the call on that line's behalf. */
SrcLoc call_location(const char *function, bool *by_framework);
/* The same, with the name of the shared library's function that was called from there, or NULL. */
SrcLoc caller_location_and_callee(const char **callee);
/* The user's innermost line of Python, even if that has called native code of the user's. */
SrcLoc python_location(void);

/* For a mark inside an allocator: the line that called the allocator, or the mark's own if the user has no such line.
 * An allocator in a header may be several functions deep. */
SrcLoc allocators_caller_location(void);

/* The user's line at that instruction, if it has one. */
SrcLoc code_location(uintptr_t pc);
/* The line there of the function that is inlined `depth` deep; 0 is the frame's own. */
SrcLoc inlined_location(uintptr_t pc, unsigned depth);
/* Borrowed until a library is unloaded. */
FrameVariables variables_in_frame(uintptr_t pc);
/* The path of the loaded file that the address lies in, which is empty for the program; or NULL. */
const char *object_path_at(uintptr_t address);
/* The symbol of the user's that the address lies in, or NULL. */
const char *static_variable_at(uint64_t address, uint64_t *base, uint64_t *size);

/* Around a fork. */
void call_sites_freeze(void);
void call_sites_thaw(bool in_child);

/* The real dl_iterate_phdr. Within this library, that name leaves out the system's libraries. */
typedef int ObjectVisitor(struct dl_phdr_info *object, size_t size, void *data);
int walk_all_objects(ObjectVisitor *visitor, void *data) __asm__("__real_dl_iterate_phdr");

#endif
