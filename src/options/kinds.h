/* kinds.h - the kinds of finding, which options name, and their groups. */
#ifndef HEDDLE_OPTIONS_KINDS_H
#define HEDDLE_OPTIONS_KINDS_H

#include "options/groups.h"

#include <stdbool.h>

#define FINDING_KINDS(X) /* id, name, group, is a warning */                                                           \
    X(LAUNCH_CONFIG, "launch-config", CHECK_API, false)                                                                \
    X(BAD_COPY, "bad-copy", CHECK_API, false)                                                                          \
    X(BAD_FREE, "bad-free", CHECK_API, false)                                                                          \
    X(DEVICE_POINTER, "device-pointer", CHECK_API, false)                                                              \
    X(LEAK, "leak", CHECK_API, true)                                                                                   \
    X(UNREAD_RESULT, "unread-result", CHECK_API, true)                                                                 \
    X(OUT_OF_BOUNDS, "out-of-bounds", CHECK_MEMORY, false)                                                             \
    X(MISALIGNED, "misaligned", CHECK_MEMORY, false)                                                                   \
    X(HOST_POINTER, "host-pointer", CHECK_MEMORY, false)                                                               \
    X(INVALID_POINTER, "invalid-pointer", CHECK_MEMORY, false)                                                         \
    X(USE_AFTER_FREE, "use-after-free", CHECK_MEMORY, false)                                                           \
    X(ALIASING, "aliasing", CHECK_MEMORY, false)                                                                       \
    X(ASSERT, "assert", CHECK_MEMORY, false)                                                                           \
    X(UNINITIALIZED_READ, "uninitialized-read", CHECK_INIT, false)                                                     \
    X(UNWRITTEN_OUTPUT, "unwritten-output", CHECK_INIT, true)                                                          \
    X(DATA_RACE, "data-race", CHECK_RACE, false)                                                                       \
    X(STREAM_RACE, "stream-race", CHECK_RACE, false)                                                                   \
    X(MISSING_SYNC, "missing-sync", CHECK_RACE, false)                                                                 \
    X(BARRIER_DIVERGENCE, "barrier-divergence", CHECK_SYNC, false)                                                     \
    X(WARP_MASK, "warp-mask", CHECK_SYNC, false)                                                                       \
    X(DEADLOCK, "deadlock", CHECK_SYNC, false)                                                                         \
    X(NAN, "nan", CHECK_NUMERIC, true)                                                                                 \
    X(BAD_ARITHMETIC, "bad-arithmetic", CHECK_NUMERIC, true)

#define AS_KIND(id, ...) KIND_##id,
typedef enum { FINDING_KINDS(AS_KIND) KIND_COUNT } FindingKind;
#undef AS_KIND

typedef struct {
    const char *name;
    unsigned group;
    bool is_warning;
} KindInfo;

enum { GROUP_COUNT = 6 };

const KindInfo *kind_info(FindingKind kind);
FindingKind kind_parse(const char *name); /* KIND_COUNT if there is none */
const char *kind_severity(FindingKind kind);
const char *group_name(unsigned group); /* of one CHECK_* bit */
unsigned group_parse(const char *name); /* 0 if there is none */

#endif
