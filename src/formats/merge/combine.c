/* combine.c - makes one report of many, in the shape of a run's own, with `runs` added. */
#include "diag/members.h"
#include "diag/profile.h"
#include "diag/record.h"
#include "formats/formats.h"
#include "formats/merge/merge.h"
#include "formats/outcome.h"
#include "formats/suppressions.h"
#include "options/kinds.h"

#include <string.h>

/* A list in which entries that are alike stand once. */
typedef struct {
    json_t *entries;
    json_t *by_key;
} Gathering;

static char *key_of(const json_t *entry, const char *const names[]) {
    json_t *identity = members_among(entry, names);
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    if (!key) out_of_memory();
    json_decref(identity);
    return key;
}

static void add_number(json_t *sums, const json_t *more, const char *name) {
    json_int_t sum;
    if (__builtin_add_overflow(member_number(sums, name), member_number(more, name), &sum)) sum = INT64_MAX;
    if (sum) json_object_set_new(sums, name, json_integer(sum));
}

/* Returns the entry that stands for this one, with its count added. It takes the key. */
static json_t *gather(Gathering *list, const json_t *entry, char *key) {
    json_t *known = json_object_get(list->by_key, key);
    if (known) {
        add_number(known, entry, "count");
    } else {
        known = json_deep_copy(entry);
        json_object_del(known, "runs");
        json_array_append_new(list->entries, known);
        json_object_set(list->by_key, key, known);
    }
    free(key);
    return known;
}

static json_t *list_in(json_t *object, const char *name) {
    if (!json_object_get(object, name)) json_object_set_new(object, name, json_array());
    return json_object_get(object, name);
}

static void add_rank(json_t *finding, json_int_t rank) {
    json_t *ranks = list_in(finding, "ranks");
    size_t at = json_array_size(ranks);
    while (at && json_integer_value(json_array_get(ranks, at - 1)) > rank) at--;
    if (!at || json_integer_value(json_array_get(ranks, at - 1)) != rank)
        json_array_insert_new(ranks, at, json_integer(rank));
}

/* Ranks run one program, so a mistake is known by its place, though its sizes and indices may differ. Other runs may
 * be different programs with the same file names, so the words must agree too. Findings of one report stay apart. */
static void gather_findings(Gathering *list, const Part *part, const char *member, bool is_one_job) {
    static const char *const names[] = {"message", "notes", "kind", "file", "line", "column", "kernel", NULL};
    json_t *repeats = json_object();
    FOR_EACH_ENTRY (finding, json_object_get(part->report, member)) {
        char *key = key_of(finding, is_one_job ? names + 2 : names);
        json_int_t ordinal = member_number(repeats, key);
        json_object_set_new(repeats, key, json_integer(ordinal + 1));
        json_t *merged = gather(list, finding, format_string("%s%lld", key, (long long)ordinal));
        free(key);
        if (!is_one_job) json_array_append_new(list_in(merged, "runs"), json_text(part->name));
        if (is_one_job || member_number(part->report, "rank_count") > 1 || member_number(part->report, "rank"))
            add_rank(merged, member_number(part->report, "rank"));
        FOR_EACH_ENTRY (rank, json_object_get(finding, "ranks")) add_rank(merged, json_integer_value(rank));
    }
    json_decref(repeats);
}

static void gather_launches(Gathering *list, const Part *part) {
    static const char *const names[] = {"kernel", "grid", "block", "file", "line", NULL};
    FOR_EACH_ENTRY (launch, json_object_get(part->report, "launches")) {
        json_t *merged = gather(list, launch, key_of(launch, names));
        json_object_del(merged, "map"); /* the page would take it for a recorded launch */
    }
}

static void gather_gaps(Gathering *list, const Part *part) {
    static const char *const names[] = {"message", "kernel", NULL};
    FOR_EACH_ENTRY (gap, json_object_get(part->report, "unchecked")) gather(list, gap, key_of(gap, names));
}

/* One is unused only if no run used it. */
static void gather_suppressions(Gathering *list, const Part *part) {
    static const char *const names[] = {"file", "line", "text", NULL};
    FOR_EACH_ENTRY (entry, json_object_get(part->report, "suppressions")) {
        json_t *merged = gather(list, entry, key_of(entry, names));
        if (!suppression_is_unused(entry)) json_object_set_new(merged, "used", json_true());
    }
}

static json_t *row_of(const Part *part) {
    json_t *row = json_pack("{so}", "name", json_text(part->name));
    if (part->path) json_object_set_new(row, "report", json_text(part->path));
    if (part->rank >= 0) json_object_set_new(row, "rank", json_integer(part->rank));
    if (!part->report) {
        json_object_set_new(row, "outcome", json_string(part->is_missing ? "missing" : "damaged"));
        json_object_set_new(row, "problem", json_text(part->problem));
        return row;
    }
    json_object_update_new(row,
                           members_among(part->report, (const char *[]){"outcome", "program_status", "signal", NULL}));
    const json_t *findings = json_object_get(part->report, "findings");
    json_t *kinds = json_object();
    FOR_EACH_ENTRY (finding, findings) {
        const char *kind = member_text(finding, "kind");
        json_object_set_new(kinds, kind, json_integer(member_number(kinds, kind) + 1));
    }
    json_int_t warnings = (json_int_t)count_warnings(findings),
               errors = (json_int_t)json_array_size(findings) - warnings;
    bool is_checked = member_count(part->report, "checks") || member_count(part->report, "partial_checks");
    json_object_update_new(row, json_pack("{sIsIsIsosb}", "errors", errors, "warnings", warnings, "suppressed",
                                          (json_int_t)member_count(part->report, "suppressed"), "kinds", kinds,
                                          "checked", is_checked));
    if (has_gaps(part->report)) json_object_set_new(row, "partly", json_true());
    return row;
}

static unsigned groups_in(const json_t *report, const char *member) {
    unsigned groups = 0;
    FOR_EACH_ENTRY (name, json_object_get(report, member)) groups |= group_parse(json_string_value(name));
    return groups;
}

/* The worst outcome, the first failing status, and the checks that ran in every program that started. */
static json_t *overall(const Parts *parts) {
    Outcome outcome = OUTCOME_FINISHED;
    json_t *status = NULL;
    unsigned in_full = CHECK_ALL, at_all = CHECK_ALL;
    bool on_gpu = false, is_strict = true;
    FOR_EACH (part, *parts) {
        Outcome own = part->report ? outcome_parse(member_text(part->report, "outcome")) : OUTCOME_CANNOT_RUN;
        outcome = MIN(outcome, own);
        on_gpu |= member_is(part->report, "device", "gpu");
        if (!json_object_get(part->report, "program_status")) continue;
        if (!json_integer_value(status)) status = json_object_get(part->report, "program_status");
        is_strict &= json_is_true(json_object_get(part->report, "strict"));
        in_full &= groups_in(part->report, "checks");
        at_all &= groups_in(part->report, "checks") | groups_in(part->report, "partial_checks");
    }
    json_t *report =
        json_pack("{sisssO?ssso}", "version", REPORT_VERSION, "outcome", outcome_name(outcome), "program_status",
                  status, "device", on_gpu ? "gpu" : "cpu", "checks", json_groups(status ? in_full : 0));
    if (status && is_strict) json_object_set_new(report, "strict", json_true());
    if (at_all & ~in_full) json_object_set_new(report, "partial_checks", json_groups(at_all & ~in_full));
    return report;
}

json_t *parts_combine(const Parts *parts, bool is_one_job) {
    enum { FINDINGS, LAUNCHES, SUPPRESSED, SUPPRESSIONS, UNCHECKED, LISTS };
    static const char *const names[LISTS] = {"findings", "launches", "suppressed", "suppressions", "unchecked"};
    json_t *report = overall(parts), *counts = json_object();
    Gathering lists[LISTS];
    for (size_t i = 0; i < LISTS; i++) lists[i] = (Gathering){json_array(), json_object()};
    FOR_EACH (part, *parts) {
        json_array_append_new(list_in(report, "runs"), row_of(part));
        gather_findings(&lists[FINDINGS], part, names[FINDINGS], is_one_job);
        gather_findings(&lists[SUPPRESSED], part, names[SUPPRESSED], is_one_job);
        gather_suppressions(&lists[SUPPRESSIONS], part);
        gather_gaps(&lists[UNCHECKED], part);
        gather_launches(&lists[LAUNCHES], part);
        add_number(report, part->report, "launches_left_out");
        json_t *profile = json_object_get(part->report, "profile");
        if (profile) json_array_extend(list_in(counts, "profile"), profile);
        if (profile) json_array_extend(list_in(counts, "activity"), json_object_get(part->report, "profile_launches"));
        if (profile) json_array_extend(list_in(counts, "activity"), json_object_get(part->report, "profile_copies"));
    }
    for (size_t i = 0; i < LISTS; i++) {
        if (i < SUPPRESSED || json_array_size(lists[i].entries)) json_object_set(report, names[i], lists[i].entries);
        json_decref(lists[i].entries);
        json_decref(lists[i].by_key);
    }
    if (json_object_size(counts)) profile_add(report, counts);
    json_decref(counts);
    return report;
}
