/* profile.c - what --profile counted, for a report and for the terminal. */
#include "diag/profile.h"
#include "diag/finding.h"
#include "diag/source.h"
#include "formats/activity.h"
#include "formats/formats.h"
#include "formats/table.h"
#include "os/i18n.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_LINES_SHOWN = 60, LONGEST_QUOTE = 72 };
enum { COLUMN_PLACE, COLUMN_SECTORS, COLUMN_CONFLICTS, COLUMN_IDLE, COLUMNS };

#define AS_NAME(id, name) name,
static const char *const count_names[] = {PROFILE_COUNTS(AS_NAME)};
#undef AS_NAME

typedef struct {
    const char *kernel;
    SrcLoc at;
    LineCounts counts;
} Line;
typedef VEC(Line) Lines;

static int compare_places(const void *left, const void *right) {
    const Line *a = left, *b = right;
    int order = strcmp(a->kernel, b->kernel);
    if (!order) order = strcmp(a->at.file, b->at.file);
    return order ? order : (a->at.line > b->at.line) - (a->at.line < b->at.line);
}

/* From the journal's entries or the report's, in the order of their places. */
static Lines read_lines(const json_t *entries) {
    Lines lines = {0};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i), *counters = json_object_get(entry, "counters");
        Line line = {0};
        int number = 0;
        if (json_unpack(entry, "{sssssi}", "kernel", &line.kernel, "file", &line.at.file, "line", &number) < 0)
            continue;
        line.at.line = (uint32_t)number;
        for (size_t n = 0; n < COUNTS_PER_LINE; n++)
            line.counts[n] = (uint64_t)json_integer_value(counters ? json_array_get(counters, n)
                                                                   : json_object_get(entry, count_names[n]));
        VEC_ADD(lines, line);
    }
    if (lines.count) qsort(lines.items, lines.count, sizeof *lines.items, compare_places);
    return lines;
}

static json_t *lines_json(const json_t *journal) {
    Lines lines = read_lines(json_object_get(journal, "profile"));
    json_t *profile = json_array();
    FOR_EACH (line, lines) {
        if (line != &VEC_LAST(lines) && compare_places(line, line + 1) == 0) {
            line_counts_add(line[1].counts, line->counts);
            continue;
        }
        json_t *entry =
            json_pack("{sssssi}", "kernel", line->kernel, "file", line->at.file, "line", (int)line->at.line);
        for (size_t n = 0; n < COUNTS_PER_LINE; n++)
            json_object_set_new(entry, count_names[n], json_integer((json_int_t)line->counts[n]));
        json_array_append_new(profile, entry);
    }
    VEC_FREE(lines);
    return profile;
}

void profile_add(json_t *report, const json_t *journal) {
    json_object_set_new(report, "profile", lines_json(journal));
    activity_add(report, journal);
}

/* In wasted passes through memory, with an idle warp counted as one. */
static uint64_t waste_of(const Line *line) {
    const uint64_t *counts = line->counts;
    return counts[COUNT_SECTORS_MOVED] - counts[COUNT_SECTORS_USED] + counts[COUNT_BANK_CONFLICTS] +
           ROUND_UP(counts[COUNT_LANES_IDLE], 32) / 32;
}

static int compare_waste(const void *left, const void *right) {
    uint64_t a = waste_of(left), b = waste_of(right);
    return a != b ? (a < b) - (a > b) : compare_places(left, right);
}

/* Only the whole is 100, and only nothing is 0. */
static unsigned percentage(uint64_t part, uint64_t whole) {
    if (!part || part == whole) return part ? 100 : 0;
    unsigned rounded = (unsigned)((200.0 * (double)part / (double)whole + 1) / 2);
    return MIN(MAX(rounded, 1), 99);
}

static char *cell_text(const Line *line, unsigned column) {
    const uint64_t *counts = line->counts;
    if (column == COLUMN_PLACE) return format_string("%s:%u", basename(line->at.file), line->at.line);
    if (column == COLUMN_SECTORS && counts[COUNT_GLOBAL_REQUESTS])
        return format_string("%" PRIu64 " / %" PRIu64 " %3u%%", counts[COUNT_SECTORS_USED], counts[COUNT_SECTORS_MOVED],
                             percentage(counts[COUNT_SECTORS_USED], counts[COUNT_SECTORS_MOVED]));
    if (column == COLUMN_CONFLICTS && counts[COUNT_BANK_CONFLICTS])
        return format_string(_("%llu (up to %u-way)"), (unsigned long long)counts[COUNT_BANK_CONFLICTS],
                             (unsigned)counts[COUNT_WORST_WAYS]);
    if (column == COLUMN_CONFLICTS && counts[COUNT_SHARED_REQUESTS]) return xstrdup("0");
    if (column == COLUMN_IDLE)
        return format_string(
            "%u%%", percentage(counts[COUNT_LANES_IDLE], counts[COUNT_LANES_IDLE] + counts[COUNT_LANES_ACTIVE]));
    return xstrdup("-");
}

static char *quote_of(const Line *line) {
    char *source = source_line(line->at);
    if (!source) return NULL;
    const char *start = source + strspn(source, " \t");
    size_t length = strnlen(start, LONGEST_QUOTE);
    while (length && ((unsigned char)start[length] & 0xC0) == 0x80) length--; /* inside a character */
    char *quote = format_string(" | %.*s%s", (int)length, start, start[length] ? "..." : "");
    free(source);
    return quote;
}

static void append_table(Text *out, Lines lines) {
    Table table = {.alignment = "lrrr"};
    FOR_EACH (line, lines) {
        if (line == lines.items || strcmp(line->kernel, line[-1].kernel) != 0) {
            table_add_row(&table, (Words){0}, format_string(_("kernel `%s`"), line->kernel));
            TABLE_ADD_HEADINGS(&table, _("line"), _("sectors used / moved"), _("bank conflicts"), _("idle lanes"));
        }
        Words cells = {0};
        for (unsigned column = 0; column < COLUMNS; column++) VEC_ADD(cells, cell_text(line, column));
        table_add_row(&table, cells, quote_of(line));
    }
    table_finish(&table, out);
}

static void append_legend(Text *out, const uint64_t *total) {
    if (total[COUNT_SECTORS_USED] < total[COUNT_SECTORS_MOVED])
        text_printf(out, "%s\n",
                    _("Global memory moves in 32-byte sectors; fewest move when neighbouring threads "
                      "touch neighbouring elements."));
    if (total[COUNT_BANK_CONFLICTS])
        text_printf(out, "%s\n",
                    _("A bank conflict is an extra pass, for threads that want different words of one "
                      "of shared memory's 32 banks."));
    if (total[COUNT_LANES_IDLE])
        text_printf(out, "%s\n", _("A lane is idle while other threads of its warp run code that it skips."));
}

static void append_lines(Text *out, const json_t *profile) {
    Lines lines = read_lines(profile);
    LineCounts total = {0};
    size_t telling = 0;
    FOR_EACH (line, lines) {
        line_counts_add(total, line->counts);
        if (line->counts[COUNT_GLOBAL_REQUESTS] || line->counts[COUNT_SHARED_REQUESTS] ||
            line->counts[COUNT_LANES_IDLE])
            lines.items[telling++] = *line;
    }
    if (!telling) {
        text_printf(out, "heddle: %s\n", _("profile: no kernel touched memory or left a lane idle"));
        VEC_FREE(lines);
        return;
    }
    qsort(lines.items, telling, sizeof *lines.items, compare_waste);
    lines.count = MIN(telling, MAX_LINES_SHOWN);
    qsort(lines.items, lines.count, sizeof *lines.items, compare_places);

    text_printf(out, "heddle: %s\n",
                _("profile of all launches, as an NVIDIA GPU would count; these are counts, not times"));
    append_table(out, lines);
    if (telling > lines.count) {
        text_printf(out,
                    PLURAL_("%zu line that wastes less is left out; --report has them all.",
                            "%zu lines that waste less are left out; --report has them all.", telling - lines.count),
                    telling - lines.count);
        text_printf(out, "\n");
    }
    append_legend(out, total);
    VEC_FREE(lines);
}

void profile_describe(const json_t *report, Text *out) {
    append_lines(out, json_object_get(report, "profile"));
    activity_describe(report, out);
}
