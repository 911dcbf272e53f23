/* checkpoint.h - one copy of the buffers that a series of proved launches changes in place, instead of one for each
 * launch. If one of them needs another attempt, the copy is put back and those before it are run again. Any other write
 * to device memory ends the series. */
#ifndef HEDDLE_CHECK_CPU_CHECKPOINT_H
#define HEDDLE_CHECK_CPU_CHECKPOINT_H

#include "check/cpu/checker.h"

/* For an attempt that has begun, of a kernel whose results follow from its input. false: it is not in the series, and
 * must keep its own input. */
bool checkpoint_join(Checker *checker, void *kernel, bool may_fail);

/* Before each attempt. If an earlier one joined the series, this undoes it and ends the series. */
void checkpoint_go_back(const Checker *checker, void (*run_again)(void *kernel, const Launch *launch));

/* Between launches, before a kernel's code is freed. */
void checkpoint_end_series(void);

#endif
