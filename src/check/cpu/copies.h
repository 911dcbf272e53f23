/* copies.h - asynchronous copies, from their start to the wait that covers them.
 *
 * A copy is an access by an agent of its own. To the other checks it is its thread's access when it starts, and a store
 * is that again when the thread has waited for it, so barriers and flags order it like any other. In between, no thread
 * may use its destination or change its source. Another kind of agent needs only its own way to end a Flight. */
#ifndef HEDDLE_CHECK_CPU_COPIES_H
#define HEDDLE_CHECK_CPU_COPIES_H

#include "check/cpu/context.h"

bool starts_flight(const Site *site, const Object *object);
/* For a sound access, if it is asynchronous or its block has had one, before the other checks of races see it. */
void follow_copies(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);
/* false: these accesses to shared memory are to no copy's destination. The lanes lie as for shared_log_add. */
bool may_meet_copies(const BlockChecker *b, uint32_t site, uint32_t lanes, const uint64_t *addresses, uint32_t run,
                     uint32_t step);
void copies_start_block(BlockChecker *b);
void copies_free(struct Copies *copies); /* accepts NULL */

#endif
