/* shared_log.h - lets races.c sleep through the phases in which no threads meet in shared memory. Their accesses only
 * pass the conflict filter, and are logged. If threads do meet, races.c is first told all that it has missed, so that
 * it finds what it would have found anyway. */
#ifndef HEDDLE_CHECK_CPU_SHARED_LOG_H
#define HEDDLE_CHECK_CPU_SHARED_LOG_H

#include "check/cpu/context.h"

/* Whether the site's next access may pass the filter instead of races.c. */
bool shared_log_is_open(BlockChecker *b, uint32_t site);
/* Each `run` lanes are `step` bytes apart, and only the address of the first of them is read. */
void shared_log_add(BlockChecker *b, uint32_t site, uint32_t warp, uint32_t lanes, const uint64_t *addresses,
                    uint32_t run, uint32_t step);
/* Returns false, with races.c up to date, if that must judge the access. */
bool shared_log_takes(BlockChecker *b, const Access *a, uint32_t lanes);

#endif
