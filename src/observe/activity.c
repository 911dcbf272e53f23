#include "observe/activity.h"

#include "diag/display.h"
#include "diag/journal.h"
#include "diag/profile.h"
#include "diag/record.h"
#include "os/i18n.h"

#include <search.h>
#include <string.h>

enum { MAX_ACTIVITIES = 20000 };

/* What operations must share to be counted together. It has no padding. */
typedef struct {
    const char *name, *file, *from, *to;
    Dim3 grid, block;
    uint32_t line, shared_bytes;
} Key;

typedef struct {
    Key key;
    uint64_t *counters;
} Activity;

static const char *side_of(const Region *region) {
    MemoryKind kind = region->buffer ? region->buffer->allocation.kind : MEMORY_PINNED;
    if (kind == MEMORY_MANAGED) return "managed";
    return kind == MEMORY_PINNED || kind == MEMORY_REGISTERED ? "host" : "device";
}

static Key key_of(const Operation *operation) {
    Key key = {.name = operation->call.name, .file = operation->call.at.file, .line = operation->call.at.line};
    if (operation->kind == OPERATION_COPY) key.from = side_of(&operation->source);
    if (operation->kind == OPERATION_COPY || operation->kind == OPERATION_SET)
        key.to = side_of(&operation->destination);
    if (operation->kind != OPERATION_LAUNCH) return key;
    key.name = operation->traits->name;
    key.grid = operation->launch.grid;
    key.block = operation->launch.block;
    key.shared_bytes = operation->traits->static_shared + operation->launch.dynamic_shared;
    return key;
}

static json_t *entry_of(const Key *key) {
    json_t *entry = key->block.x
                        ? json_pack("{sosososI}", "kernel", json_text(key->name), "grid", json_dim3(key->grid), "block",
                                    json_dim3(key->block), "shared_bytes", (json_int_t)key->shared_bytes)
                        : json_pack("{ssss*ss*}", "call", key->name ? key->name : "", "from", key->from, "to", key->to);
    json_set_place(entry, (SrcLoc){key->file, key->line, 0});
    return entry;
}

static int compare_keys(const void *a, const void *b) { return memcmp(a, b, sizeof(Key)); }

/* NULL: there is no room. */
static uint64_t *counters_of(Key key) {
    static void *tree;
    static unsigned count;
    Activity *const *known = (Activity *const *)tfind(&key, &tree, compare_keys);
    if (known) return (*known)->counters;
    uint64_t *counters =
        count < MAX_ACTIVITIES ? journal_add_counted("activity", entry_of(&key), COUNTS_PER_ACTIVITY) : NULL;
    if (!counters) return NULL;
    Activity *activity = xcalloc(1, sizeof *activity);
    *activity = (Activity){key, counters};
    if (!tsearch(activity, &tree, compare_keys)) out_of_memory();
    count++;
    return counters;
}

void activity_notify(void *unused, const ProgramEvent *event) {
    (void)unused;
    static bool has_warned;
    if (event->kind != EVENT_STARTING) return;
    const Operation *operation = event->operation;
    bool moves_bytes = operation->kind == OPERATION_COPY || operation->kind == OPERATION_SET;
    if (!moves_bytes && operation->kind != OPERATION_LAUNCH && operation->kind != OPERATION_LIBRARY) return;
    uint64_t *counters = counters_of(key_of(operation));
    if (counters) {
        counters[ACTIVITY_COUNT]++;
        if (moves_bytes) counters[ACTIVITY_BYTES] += extent_bytes(operation->extent);
    } else if (!has_warned) {
        display_say(_("the profile is full; launches and copies of a new shape or line are left out"));
        has_warned = true;
    }
}
