/* entry.h - a folder in the cache that this process holds, so that nothing removes it.
 * An entry is filled while nobody knows its name, and then published: a small file named by its key is replaced, whole,
 * by one that points to it. So nobody waits, and what a killed process leaves is never found. */
#ifndef HEDDLE_CACHE_ENTRY_H
#define HEDDLE_CACHE_ENTRY_H

#include "cache/digest.h"

/* All zeroes is no entry. */
typedef struct {
    char *path;
    char *pointer; /* the file that it was found or published by */
    int hold;
} CacheEntry;

/* These three return false, with errno, and leave no entry. `part` is a folder of the cache. */
bool entry_make(CacheEntry *entry, const char *part);
bool entry_find(CacheEntry *entry, const char *part, const Digest *key);
/* The entry that is itself named by the key, made if needed: for files that all who have the key write alike. */
bool entry_share(CacheEntry *entry, const char *part, const Digest *key);

/* If that fails, the entry still serves until it is released. */
void entry_publish(CacheEntry *entry, const Digest *key);
/* The last to release an entry removes it, unless it is shared or its key still leads to it. */
void entry_release(CacheEntry *entry);

/* Saves a source that is no lasting file, for findings to quote. The caller frees its path; NULL with errno.
 * Unless `held` is NULL, it gets the entry. */
char *entry_keep_source(CacheEntry *held, const char *name, const Text *source);
#define KEPT_INPUT "input" /* what standard input is saved as, before its ending */
bool is_kept_input(const char *path);

#endif
