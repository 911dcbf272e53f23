/* relay.h - lets an exact attempt use all workers.
 * Blocks run side by side until they come to a flag or to watched bytes. There each waits until all earlier blocks have
 * ended, and takes over their records. So these accesses come in the order that one worker would give them, and the
 * conflict filter answers for the rest. A relay can only show that all is well: at a fault, at a block that waits for a
 * later one, or if it is slower than one worker, it is given up. */
#ifndef HEDDLE_CHECK_CPU_RELAY_H
#define HEDDLE_CHECK_CPU_RELAY_H

#include "check/cpu/checker.h"

typedef struct Relay Relay;

bool relay_is_possible(const Checker *checker, const Site *sites, uint32_t site_count);
/* For one attempt; free() it. A worker that waits calls `stop_if_asked`, which does not return if the attempt ends. */
Relay *relay_new(unsigned workers, void (*stop_if_asked)(void));
/* The worker has ended its blocks, and will start none below this one. Must come before it takes the next. */
void relay_move_on(Relay *relay, unsigned worker, uint64_t block);
bool relay_was_given_up(const Relay *relay);
uint64_t relay_busy_nanoseconds(const Relay *relay); /* of all workers together */

/* For the checker, in an attempt that has a relay. */
void relay_start_block(BlockChecker *b);
void relay_wait(BlockChecker *b);
void relay_pause_block(BlockChecker *b, bool finished);
void relay_give_up(Checker *c);

#endif
