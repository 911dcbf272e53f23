/* capacity.h - how much memory this process can really have. */
#ifndef HEDDLE_OS_CAPACITY_H
#define HEDDLE_OS_CAPACITY_H

#include "base/text.h"

#include <stdint.h>

typedef struct {
    uint64_t total, available; /* what is in use, by anyone, is not available */
} MemoryBudget;

/* The least of the machine's and of each control group's above this process. `root` goes before /proc and /sys. */
MemoryBudget memory_budget(const char *root);
/* What `ulimit -v` leaves at this moment. UINT64_MAX if there is no limit. */
uint64_t addresses_left(void);

/* The memory of the CPU as a device. */
typedef struct {
    uint64_t total, usable, kept_for_checks;
} DeviceCapacity;

/* false: HEDDLE_DEVICE_MEMORY is no size, as `why_not` says. */
bool device_capacity(DeviceCapacity *store, bool is_checked, uint64_t addresses_for_threads, Text *why_not);

#endif
