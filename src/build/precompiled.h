/* precompiled.h - the headers that every kernel source starts with, parsed once.
 * heddle's build leaves those for the usual flags in var/heddle. They hold the headers' paths, so a heddle that was
 * moved or installed makes its own in the cache, as does one that finds them stale or damaged. A source that starts
 * with one of large_headers.h gets a pair for its own flags, with that header in them too. */
#ifndef HEDDLE_BUILD_PRECOMPILED_H
#define HEDDLE_BUILD_PRECOMPILED_H

#include "build/build.h"

typedef enum { SIDE_HOST, SIDE_DEVICE, SIDE_COUNT } Side;

typedef struct {
    char *paths[SIDE_COUNT]; /* NULL: that side parses the headers */
    CacheEntry entries[SIDE_COUNT];
} Precompiled;

Precompiled precompiled_get(const Build *build, const Input *input);
/* Takes them out of the build's dependencies, where the headers themselves stay. Leaves none. */
void precompiled_release(Precompiled *precompiled, Build *build);
bool precompiled_was_refused(const char *compiler_output);

/* Does `heddle cc --heddle-precompile`, in place of build_all. */
int precompiled_make(Build *build, const char *output);

#endif
