#include "formats/activity.h"

#include "base/path.h"
#include "core/cpu_model.h"
#include "diag/members.h"
#include "diag/profile.h"
#include "formats/table.h"
#include "os/i18n.h"

#include <string.h>

enum { A100_PROCESSORS = 108, LANES = 32, MAX_ROWS_SHOWN = 40 };

/* What keeps a launch from filling the GPU. */
static const struct {
    const char *name, *heading, *legend;
} limits[] = {
    {"grid", N_("few blocks"),
     N_("With few blocks, multiprocessors stand idle or have too few warps to hide the waits for memory.")},
    {"block", N_("block size"),
     N_("A multiprocessor holds at most 32 blocks and 64 warps; blocks of 128, 256 or 512 threads fill it.")},
    {"shared", N_("shared memory"), N_("The blocks on a multiprocessor divide its 164 KiB of shared memory.")},
};
enum { LIMIT_GRID, LIMIT_BLOCK, LIMIT_SHARED, LIMIT_NONE };

static json_int_t extent_along(const json_t *launch, const char *name, size_t axis) {
    return json_integer_value(json_array_get(json_object_get(launch, name), axis));
}

static uint64_t volume_of(const json_t *launch, const char *name) {
    uint64_t volume = 1;
    for (size_t axis = 0; axis < 3; axis++) volume *= (uint64_t)extent_along(launch, name, axis);
    return MAX(volume, 1);
}

static void add_fill(json_t *launch) {
    uint64_t blocks = volume_of(launch, "grid"), threads = MIN(volume_of(launch, "block"), THREADS_PER_PROCESSOR),
             lanes = ROUND_UP(threads, LANES);
    uint64_t each = blocks_per_processor(lanes, (uint32_t)member_number(launch, "shared_bytes"));
    uint64_t resident = MIN(blocks, each * A100_PROCESSORS);
    unsigned limit = resident < each * A100_PROCESSORS        ? LIMIT_GRID
                     : each < blocks_per_processor(lanes, 0)  ? LIMIT_SHARED
                     : each * threads < THREADS_PER_PROCESSOR ? LIMIT_BLOCK
                                                              : LIMIT_NONE;
    json_object_set_new(launch, "multiprocessors", json_integer((json_int_t)MIN(blocks, A100_PROCESSORS)));
    json_object_set_new(launch, "fill",
                        json_real((double)(resident * threads) / (A100_PROCESSORS * THREADS_PER_PROCESSOR)));
    json_object_set_new(launch, "limit", limit == LIMIT_NONE ? json_null() : json_string(limits[limit].name));
}

static void increase(json_t *row, const char *name, const json_t *entry, size_t counter) {
    const json_t *counters = json_object_get(entry, "counters");
    json_int_t more = counters ? json_integer_value(json_array_get(counters, counter)) : member_number(entry, name);
    json_object_set_new(row, name, json_integer(member_number(row, name) + more));
}

/* The entries are the journal's or those of reports, and several processes may have made the same one. */
void activity_add(json_t *report, const json_t *journal) {
    static const char *const identity[] = {"kernel", "call",         "file", "line", "grid",
                                           "block",  "shared_bytes", "from", "to",   NULL};
    json_t *launches = json_array(), *copies = json_array(), *rows = json_object();
    FOR_EACH_ENTRY (entry, json_object_get(journal, "activity")) {
        json_t *fresh = members_among(entry, identity);
        char *key = json_dumps(fresh, JSON_COMPACT);
        if (!key) out_of_memory();
        bool is_launch = json_object_get(entry, "kernel");
        if (!json_object_get(rows, key)) {
            json_object_set(rows, key, fresh);
            json_array_append(is_launch ? launches : copies, fresh);
            if (is_launch) add_fill(fresh);
        }
        increase(json_object_get(rows, key), "count", entry, ACTIVITY_COUNT);
        if (json_object_get(entry, "to")) increase(json_object_get(rows, key), "bytes", entry, ACTIVITY_BYTES);
        free(key);
        json_decref(fresh);
    }
    json_decref(rows);
    json_object_set_new(report, "profile_launches", launches);
    json_object_set_new(report, "profile_copies", copies);
}

static void add_extent(Words *cells, const json_t *launch, const char *name) {
    size_t axes = extent_along(launch, name, 2) > 1 ? 3 : extent_along(launch, name, 1) > 1 ? 2 : 1;
    Text text = {0};
    for (size_t axis = 0; axis < axes; axis++)
        text_printf(&text, "%s%lld", axis ? "x" : "", extent_along(launch, name, axis));
    VEC_ADD(*cells, text_take(&text));
}

static Words first_cells(const json_t *row, const char *name) {
    Words cells = {0};
    WORDS_ADD(&cells, member_text(row, name));
    if (*member_text(row, "file"))
        words_printf(&cells, "%s:%lld", path_base(member_text(row, "file")), member_number(row, "line"));
    else
        WORDS_ADD(&cells, "-");
    words_printf(&cells, "%lld", member_number(row, "count"));
    return cells;
}

static unsigned limit_of(const json_t *launch) {
    unsigned limit = 0;
    while (limit < LIMIT_NONE && !member_is(launch, "limit", limits[limit].name)) limit++;
    return limit;
}

static Words launch_cells(const json_t *launch) {
    Words cells = first_cells(launch, "kernel");
    add_extent(&cells, launch, "grid");
    add_extent(&cells, launch, "block");
    words_printf(&cells, "%lld", member_number(launch, "shared_bytes"));
    words_printf(&cells, "%lld / %d", member_number(launch, "multiprocessors"), A100_PROCESSORS);
    double percent = 100 * json_number_value(json_object_get(launch, "fill"));
    words_printf(&cells, "%s%.0f%%", percent < 1 ? "<" : "", percent < 100 ? MIN(MAX(percent, 1), 99) : percent);
    WORDS_ADD(&cells, limit_of(launch) == LIMIT_NONE ? "-" : _(limits[limit_of(launch)].heading));
    return cells;
}

static const char *side_name(const json_t *copy, const char *side) {
    if (member_is(copy, side, "managed")) return _("managed");
    return member_is(copy, side, "host") ? _("host") : member_is(copy, side, "device") ? _("device") : "-";
}

static Words copy_cells(const json_t *copy) {
    Words cells = first_cells(copy, "call");
    WORDS_ADD(&cells, side_name(copy, "from"), side_name(copy, "to"));
    if (json_object_get(copy, "bytes"))
        words_printf(&cells, "%lld", member_number(copy, "bytes"));
    else
        WORDS_ADD(&cells, "-");
    return cells;
}

/* Past the limit, only the first row of each kernel or call is shown. */
static void finish_rows(Table *table, const json_t *rows, Words (*cells_of)(const json_t *row), Text *out) {
    Words names = {0};
    size_t left_out = 0;
    FOR_EACH_ENTRY (row, rows) {
        Words cells = cells_of(row);
        if (table->rows.count <= MAX_ROWS_SHOWN || !words_contain(&names, cells.items[0])) {
            words_add_once(&names, cells.items[0]);
            table_add_row(table, cells, NULL);
        } else {
            words_free(&cells);
            left_out++;
        }
    }
    words_free(&names);
    table_finish(table, out);
    if (left_out)
        text_printf(out,
                    PLURAL_("%zu more row is left out; --report has them all.\n",
                            "%zu more rows are left out; --report has them all.\n", left_out),
                    left_out);
}

static void describe_launches(const json_t *launches, Text *out) {
    text_printf(out, "%s\n", _("launches, and how much of an A100 each would fill"));
    Table table = {.alignment = "llrrrrrrl"};
    TABLE_ADD_HEADINGS(&table, _("kernel"), _("line"), _("count"), _("grid"), _("block"), _("shared bytes"),
                       _("multiprocessors"), _("fill"), _("held back by"));
    finish_rows(&table, launches, launch_cells, out);
    unsigned met = 0;
    FOR_EACH_ENTRY (launch, launches) met |= 1U << limit_of(launch);
    text_printf(out, "%s\n",
                _("Fill is the share of the GPU's 221,184 threads in use at once. A kernel that needs many registers "
                  "fills less."));
    for (unsigned limit = 0; limit < LIMIT_NONE; limit++)
        if (met >> limit & 1) text_printf(out, "%s\n", _(limits[limit].legend));
}

void activity_describe(const json_t *report, Text *out) {
    if (member_count(report, "profile_launches")) describe_launches(json_object_get(report, "profile_launches"), out);
    if (!member_count(report, "profile_copies")) return;
    text_printf(out, "%s\n", _("copies and library calls"));
    Table table = {.alignment = "llrllr"};
    TABLE_ADD_HEADINGS(&table, _("call"), _("line"), _("count"), _("from"), _("to"), _("bytes in all"));
    finish_rows(&table, json_object_get(report, "profile_copies"), copy_cells, out);
}
