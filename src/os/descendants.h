/* descendants.h - the processes that this one started, and those that they started. */
#ifndef HEDDLE_OS_DESCENDANTS_H
#define HEDDLE_OS_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

pid_t parent_of(pid_t id); /* 0 if there is none */
/* Whether this process's parent is running, or a fork of it that is still the same program. A shell that is starting a
 * pipeline looks so. */
bool parent_may_be_forking(void);

/* From now on, a descendant whose parent ends becomes a child of this process. */
void descendants_adopt(void);
bool descendants_include(pid_t id);
void descendants_signal(int signal_number);
/* Gives them that long to end, then kills the rest. Needs descendants_adopt. */
void descendants_end(double seconds);

#endif
