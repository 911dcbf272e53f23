/* epochs.h - a barrier of the whole grid ends an epoch, and accesses of two epochs cannot race.
 * So the conflict filter compares blocks in tiles that hold only this epoch's accesses. There are two sets of those:
 * while one is in use, each worker clears what it entered in the other. A launch in which a block goes on between
 * arriving and waiting has no epochs, and its barriers count only as the fences and flags that they are made of. */
#ifndef HEDDLE_CHECK_CPU_EPOCHS_H
#define HEDDLE_CHECK_CPU_EPOCHS_H

#include "check/cpu/shadow.h"

void epochs_begin(Checker *c); /* an attempt */
/* The words, by Touch, in which the blocks of this epoch meet. */
_Atomic uint64_t *epoch_tile(const Checker *c, WorkerChecker *worker, const Allocation *allocation, uint64_t number);
void epoch_clear(WorkerChecker *worker);
/* For each access to a flag. As one, the counter would order too much: a block that is slow to see a barrier open would
 * learn of those that have reached the next. */
bool is_grid_counter(BlockChecker *b, uint64_t address);

#endif
