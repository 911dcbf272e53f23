/* groups.h - the groups of checks that --check names, as bits. */
#ifndef HEDDLE_OPTIONS_GROUPS_H
#define HEDDLE_OPTIONS_GROUPS_H

enum {
    CHECK_API = 1,
    CHECK_MEMORY = 2,
    CHECK_INIT = 4,
    CHECK_RACE = 8,
    CHECK_SYNC = 16,
    CHECK_NUMERIC = 32,
    CHECK_ALL = 63,
    CHECK_STRICT = 64, /* no group: the CPU adds it to a launch's, for --strict */
};

#endif
