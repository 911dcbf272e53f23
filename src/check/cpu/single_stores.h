/* single_stores.h - the conflict filter for a buffer that the kernel only stores to. If no granule is stored twice,
 * there is no race, whoever stored what. So a bit for each granule is enough. The first one that is stored twice ends
 * the attempt, and from then on the kernel's pointer gets the filter that knows threads. */
#ifndef HEDDLE_CHECK_CPU_SINGLE_STORES_H
#define HEDDLE_CHECK_CPU_SINGLE_STORES_H

#include "check/cpu/conflict_filter.h"

typedef struct SingleStores SingleStores; /* one worker's. It is freed with free() */

/* Sets each buffer's `stores_once`, once the attempt's origins are enlisted. */
void single_stores_plan(Checker *c);
SingleStores *single_stores_new(Checker *c);
/* These also mark the bytes as written, by the time of the flush. */
void single_stores_add_run(const Toucher *t, uint64_t address, uint32_t count);
void single_stores_add_lanes(const Toucher *t, const uint64_t *addresses, uint32_t lanes);
void single_stores_flush(SingleStores *s);

#endif
