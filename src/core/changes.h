/* changes.h - when the bytes of each allocation last changed, or may have. Time passes in the order of the device's
 * operations, by one moment for each that can write. */
#ifndef HEDDLE_CORE_CHANGES_H
#define HEDDLE_CORE_CHANGES_H

#include "core/operation.h"

typedef uint64_t Moment;

Moment changes_now(void);
/* Always true of memory that can be written with no operation, as by the host. */
bool allocation_changed_after(Allocation *allocation, Moment moment);

/* Once it has run. A launch that was not checked has no `result`. */
void changes_note_operation(const Operation *operation, const LaunchResult *result);
/* For writes that no operation shows. NULL stands for all memory. */
void changes_note(Allocation *allocation);
/* From now on it, or with NULL any memory, may change at any time. Safe from any thread. */
void changes_lose_track(Allocation *allocation);

#endif
