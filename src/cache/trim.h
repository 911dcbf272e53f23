/* trim.h - keeps the cache within its size, by removing what was used longest ago. Only what has a name of heddle's
 * making is counted or removed: the user may have pointed the cache at a folder with other things in it. */
#ifndef HEDDLE_CACHE_TRIM_H
#define HEDDLE_CACHE_TRIM_H

#include "base/text.h"

#include <stdint.h>

#define ENTRY_TEMPLATE "build-XXXXXX"
bool is_entry_name(const char *name);

/* HEDDLE_CACHE_SIZE, or the default. If it is no size, `error` says so, unless that is NULL. */
uint64_t cache_limit(Text *error);
/* Notes that so much was added to that folder of the cache. Once enough was, or once a day, it trims. */
void cache_grew(const char *folder, uint64_t bytes);

uint64_t disk_usage(const char *path);
void remove_tree(const char *path);
bool remove_unless_held(const char *path);

#endif
