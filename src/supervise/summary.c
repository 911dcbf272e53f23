#include "supervise/summary.h"

#include "diag/display.h"
#include "diag/members.h"
#include "diag/record.h"
#include "diag/status.h"
#include "formats/formats.h"
#include "options/kinds.h"
#include "os/i18n.h"
#include "os/launcher.h"

#include <string.h>

static json_t *entries(const Summary *summary, const char *topic) {
    json_t *list = json_object_get(summary->journal, topic);
    return list ? json_incref(list) : json_array();
}

json_t *summary_report(const Summary *summary, const RunOptions *options) {
    json_t *report = json_pack("{siss}", "version", REPORT_VERSION, "outcome", outcome_name(summary->outcome));
    json_object_set_new(report, "program_status",
                        summary->program_status < 0 ? json_null() : json_integer(summary->program_status));
    if (summary->signal) json_object_set_new(report, "signal", json_integer(summary->signal));
    Rank rank = launcher_rank();
    if (rank.number >= 0) json_object_set_new(report, "rank", json_integer(rank.number));
    if (rank.count) json_object_set_new(report, "rank_count", json_integer(rank.count));
    json_object_set_new(report, "device", json_string(summary->device == DEVICE_GPU ? "gpu" : "cpu"));
    json_object_set_new(report, "checks", json_groups(summary->checks));
    if (summary->is_strict) json_object_set_new(report, "strict", json_true());
    json_object_set_new(report, "findings", entries(summary, "finding"));
    static const char *const if_any[] = {"unchecked", "suppressed", "suppressions"};
    for (size_t i = 0; i < COUNT_OF(if_any); i++)
        if (member_count(summary->journal, if_any[i]))
            json_object_set_new(report, if_any[i], entries(summary, if_any[i]));
    json_object_set_new(report, "launches", entries(summary, "launch"));
    json_t *left_out = json_object_get(summary->journal, "launches_left_out");
    if (json_integer_value(left_out)) json_object_set(report, "launches_left_out", left_out);
    if (options->profile && summary->device == DEVICE_CPU && summary->journal) profile_add(report, summary->journal);
    return report;
}

bool summary_write_reports(const Summary *summary, const RunOptions *options) {
    if (!options->reports.count) return true;
    json_t *report = summary_report(summary, options);
    bool all_written = true;
    FOR_EACH (pattern, options->reports) {
        char *path = expand_path(*pattern, summary->process);
        if (strcmp(path, *pattern) == 0 && member_number(report, "rank") == 1)
            display_say(_("every rank writes %s, and only the last is kept; put %%r in the name"), path);
        all_written &= write_report(report, summary->journal, options->fail_on, path);
        free(path);
    }
    json_decref(report);
    return all_written;
}

static void append_groups(Text *line, unsigned groups) {
    for (unsigned group = 1; group <= groups; group <<= 1)
        if (groups & group) text_printf(line, "%s%s", groups & (group - 1) ? _(", ") : "", group_name(group));
}

static void append_unchecked(Text *line, const json_t *gaps) {
    for (size_t i = 0; i < json_array_size(gaps); i++)
        text_printf(line, "%s%s", i ? _("; ") : _("; unchecked: "), member_text(json_array_get(gaps, i), "message"));
}

static void append_counts(Text *line, const Summary *summary) {
    const json_t *findings = json_object_get(summary->journal, "finding");
    size_t suppressed = member_count(summary->journal, "suppressed");
    size_t warnings = count_warnings(findings);
    size_t errors = json_array_size(findings) - warnings;
    char *of_errors = format_string(PLURAL_("%zu error", "%zu errors", errors), errors);
    char *of_warnings = format_string(PLURAL_("%zu warning", "%zu warnings", warnings), warnings);
    if (errors && warnings)
        text_printf(line, _("; found %s and %s"), of_errors, of_warnings);
    else if (errors || warnings)
        text_printf(line, _("; found %s"), errors ? of_errors : of_warnings);
    else if (member_count(summary->journal, "unchecked"))
        text_printf(line, _("; found nothing in the rest"));
    else if (summary->outcome == OUTCOME_TIMEOUT || summary->outcome == OUTCOME_CANNOT_RUN)
        text_printf(line, _("; found nothing so far"));
    else
        text_printf(line, _("; no findings"));
    if (suppressed) text_printf(line, _(" (%zu suppressed)"), suppressed);
    free(of_errors);
    free(of_warnings);
}

/* NULL if a device did run. */
static const char *why_nothing_was_checked(const Summary *summary) {
    const json_t *journal = summary->journal;
    if (summary->is_out_of_sight && !member_number(journal, "work_seen") && !member_count(journal, "finding"))
        return _("saw no launch");
    if (json_object_get(journal, "nothing-ran")) /* under `heddle exec` */
        return summary->outcome == OUTCOME_TIMEOUT
                   ? _("stopped at the time limit; no CUDA or HIP program ran, so nothing was checked")
                   : _("no CUDA or HIP program ran, so nothing was checked");
    if (json_object_get(journal, "cannot-run") && !summary->device_name)
        return _("stopped before a device was used, so nothing was checked");
    return NULL;
}

/* Those fail, and the program goes on. */
static bool only_lacked_calls(const Summary *summary) {
    return json_object_get(summary->journal, "lacking") && !json_object_get(summary->journal, "cannot-run");
}

char *summary_closing_line(const Summary *summary) {
    Text line = {0};
    const char *reason = why_nothing_was_checked(summary);
    if (reason) {
        text_printf(&line, "%s", reason);
        append_unchecked(&line, json_object_get(summary->journal, "unchecked"));
        return text_take(&line);
    }
    if (summary->device == DEVICE_AUTO)
        text_printf(&line, _("the program did not use heddle's runtime (build it with `heddle cc`)"));
    else
        text_printf(&line, _("ran on the %s"), summary->device == DEVICE_GPU ? "GPU" : "CPU");
    if (summary->device_name) text_printf(&line, _(" (%s)"), summary->device_name);
    Rank rank = launcher_rank();
    if (rank.count > 1) text_printf(&line, _(" as rank %ld"), rank.number);

    text_printf(&line, summary->checks ? _("; checks: ") : _("; checks: none"));
    append_groups(&line, summary->checks);
    if (summary->is_strict) text_printf(&line, _(" (%s)"), "--strict");
    append_unchecked(&line, json_object_get(summary->journal, "unchecked"));
    if (summary->checks) append_counts(&line, summary);

    if (summary->outcome == OUTCOME_TIMEOUT)
        text_printf(&line, _("; stopped at the time limit"));
    else if (summary->outcome == OUTCOME_CANNOT_RUN && only_lacked_calls(summary))
        text_printf(&line, _("; it made a call that heddle lacks"));
    else if (summary->outcome == OUTCOME_CANNOT_RUN && !summary->is_out_of_sight)
        text_printf(&line, _("; stopped before the end"));
    else if (summary->signal)
        text_printf(&line, _("; the program was ended by signal %d (%s)"), summary->signal, strsignal(summary->signal));
    return text_take(&line);
}

/* A command that only compiled was not meant to check anything, nor is every Python in `heddle shell`. And a tool has
 * had the last word on its own programs. */
static bool has_nothing_to_say(const Summary *summary) {
    const json_t *journal = summary->journal;
    if (summary->outcome == OUTCOME_TIMEOUT) return false;
    if (member_count(journal, "closed"))
        return member_count(journal, "closed") == member_count(journal, "loaded") && !member_count(journal, "foreign");
    return json_object_get(journal, "nothing-ran") && !member_count(journal, "unchecked") && !summary->is_tools &&
           (member_number(journal, "work_seen") || getenv(SHELL_VARIABLE));
}

void summary_say_closing_line(const Summary *summary) {
    if (has_nothing_to_say(summary)) return;
    char *line = summary_closing_line(summary);
    if (summary->signal) status_erase_leftover();
    display_say("%s", line);
    free(line);
}
