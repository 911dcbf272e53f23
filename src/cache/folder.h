/* folder.h - where the cache is. It is in the user's chosen or usual place, or else in a spare one under TMPDIR. */
#ifndef HEDDLE_CACHE_FOLDER_H
#define HEDDLE_CACHE_FOLDER_H

#include <stdbool.h>

/* A private folder of that name in the cache, made if needed. The caller frees it. NULL, with errno, if there can be
 * none. */
char *cache_folder(const char *name);

/* Whether what heddle or a compiler said is that a disk or a quota is full. */
bool says_no_room(const char *complaint);
/* GNU ld reports success when the disk fills at its last write. If that is what became of this file, it is removed, and
 * errno is ENOSPC. */
bool linker_ran_out_of_room(const char *output);
/* From now on this process uses the spare place. false if it did already. */
bool cache_use_spare(void);

#endif
