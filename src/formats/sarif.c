/* sarif.c - the report as SARIF 2.1.0. */
#include "diag/explain.h"
#include "diag/members.h"
#include "diag/record.h"
#include "formats/ci_formats.h"
#include "formats/suppressions.h"
#include "options/kinds.h"
#include "os/folders.h"
#include "os/i18n.h"

#include <string.h>
#include <unistd.h>

static const char schema[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
static const char root_name[] = "SRCROOT";

/* Code scanning wants paths from the top of the repository. Outside one, the working folder serves. Ends with "/". */
static char *find_root(void) {
    char *here = realpath(".", NULL);
    Text root = {0};
    text_printf(&root, "%s/", here && here[1] ? here : "");
    free(here);
    for (size_t length = root.length; length > 1; length--) {
        if (root.data[length - 1] != '/' || !path_exists("%.*s.git", (int)length, root.data)) continue;
        root.data[root.length = length] = '\0';
        break;
    }
    return text_take(&root);
}

static json_t *uri_of(const char *path) {
    static const char unreserved[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    Text uri = {0};
    if (*path == '/') text_printf(&uri, "file://");
    for (const char *c = path; *c; c++) {
        if (strchr(unreserved, *c))
            text_append(&uri, c, 1);
        else
            text_printf(&uri, "%%%02X", (unsigned char)*c);
    }
    json_t *string = json_string(text_string(&uri));
    text_free(&uri);
    return string;
}

static json_t *artifact_of(const char *file, const char *root) {
    char *resolved = realpath(file, NULL);
    const char *path = resolved ? resolved : file;
    if (starts_with(path, root)) path += strlen(root);
    json_t *artifact = json_pack("{so}", "uri", uri_of(path));
    if (*path != '/') json_object_set_new(artifact, "uriBaseId", json_string(root_name));
    free(resolved);
    return artifact;
}

/* Braces would be placeholders, and `[a](b)` a link. */
static json_t *message_of(const char *text) {
    const char *special = strstr(text, "](") ? "{}[]\\" : "{}";
    Text escaped = {0};
    for (const char *c = text; *c; c++) {
        if (strchr(special, *c)) text_append(&escaped, strchr("{}", *c) ? c : "\\", 1);
        text_append(&escaped, c, 1);
    }
    json_t *message = json_pack("{so}", "text", json_text(text_string(&escaped)));
    text_free(&escaped);
    return message;
}

static json_t *location_of(const json_t *place, const char *root) {
    SrcLoc at = {member_text(place, "file"), (uint32_t)member_number(place, "line"),
                 (uint32_t)member_number(place, "column")};
    json_t *physical = json_pack("{so}", "artifactLocation", artifact_of(at.file, root));
    if (at.line) {
        json_t *region = json_pack("{sI}", "startLine", (json_int_t)at.line);
        if (at.column) json_object_set_new(region, "startColumn", json_integer(at.column));
        json_object_set_new(physical, "region", region);
    }
    return json_pack("{so}", "physicalLocation", physical);
}

static json_t *related_locations(const json_t *related, const char *root) {
    json_t *locations = json_array();
    for (size_t i = 0; i < json_array_size(related); i++) {
        json_t *location = location_of(json_array_get(related, i), root);
        json_object_set_new(location, "id", json_integer((json_int_t)i + 1));
        json_object_set_new(location, "message", message_of(member_text(json_array_get(related, i), "message")));
        json_array_append_new(locations, location);
    }
    return locations;
}

static json_t *suppression_of(const json_t *rule, const char *root) {
    json_t *suppression =
        json_pack("{ss ss so}", "kind", member_is(rule, "origin", "comment") ? "inSource" : "external", "status",
                  "accepted", "location", location_of(rule, root));
    if (*member_text(rule, "reason")) json_object_set(suppression, "justification", json_object_get(rule, "reason"));
    return suppression;
}

static json_t *result_of(const json_t *finding, const char *root) {
    const char *kind = member_text(finding, "kind");
    Text text = {0};
    describe_finding(finding, &text);
    json_t *result = json_pack("{ss si ss so}", "ruleId", kind, "ruleIndex", (int)kind_parse(kind), "level",
                               member_text(finding, "severity"), "message", message_of(text_string(&text)));
    text_free(&text);
    if (kind_parse(kind) == KIND_COUNT) json_object_del(result, "ruleIndex"); /* from a later heddle */
    const json_t *rule = json_object_get(finding, "suppression");
    json_object_set_new(result, "suppressions", rule ? json_pack("[o]", suppression_of(rule, root)) : json_array());
    if (*member_text(finding, "file"))
        json_object_set_new(result, "locations", json_pack("[o]", location_of(finding, root)));
    json_object_set_new(result, "relatedLocations", related_locations(json_object_get(finding, "related"), root));
    json_object_set_new(
        result, "properties",
        members_among(finding, (const char *[]){"kernel", "block", "thread", "count", "ranks", "runs", NULL}));
    return result;
}

/* An explanation's paragraphs are the kind's name, its summary, its meaning, an example and the fixes. */
static json_t *paragraph_of(const char *explanation, unsigned number) {
    for (const char *gap; number && (gap = strstr(explanation, "\n\n")); number--) explanation = gap + 2;
    const char *end = strstr(explanation, "\n\n");
    char *paragraph =
        format_string("%.*s", (int)(end ? (size_t)(end - explanation) : strlen(explanation)), explanation);
    for (char *c = paragraph; (c = strchr(c, '\n'));) *c = ' ';
    json_t *message = message_of(paragraph);
    free(paragraph);
    return message;
}

static json_t *all_rules(void) {
    json_t *rules = json_array();
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++) {
        Text help = {0};
        explain_kind(kind_info(kind)->name, &help);
        json_array_append_new(rules,
                              json_pack("{ss so so so s{ss} s{s[s]}}", "id", kind_info(kind)->name, "shortDescription",
                                        paragraph_of(help.data, 1), "fullDescription", paragraph_of(help.data, 2),
                                        "help", message_of(help.data), "defaultConfiguration", "level",
                                        kind_severity(kind), "properties", "tags", group_name(kind_info(kind)->group)));
        text_free(&help);
    }
    return rules;
}

static void notify(json_t *invocation, const char *list, json_t *notification) {
    if (!json_object_get(invocation, list)) json_object_set_new(invocation, list, json_array());
    json_array_append_new(json_object_get(invocation, list), notification);
}

/* For a report, or one of a merged report's runs. */
static void notify_if_incomplete(json_t *invocation, const json_t *run) {
    const char *problem = why_incomplete(run), *name = member_text(run, "name");
    if (!problem) return;
    char *text = format_string("%s%s%s", name, *name ? ": " : "", problem);
    notify(invocation, "toolExecutionNotifications",
           json_pack("{ss so}", "level", "error", "message", message_of(text)));
    free(text);
}

static json_t *invocation_of(const json_t *report, const char *root) {
    json_t *invocation = json_pack("{sb}", "executionSuccessful", !why_incomplete(report));
    if (!member_count(report, "runs")) notify_if_incomplete(invocation, report);
    FOR_EACH_ENTRY (run, json_object_get(report, "runs")) notify_if_incomplete(invocation, run);
    FOR_EACH_ENTRY (gap, json_object_get(report, "unchecked")) {
        char *text = format_string(_("not checked: %s"), member_text(gap, "message"));
        notify(invocation, "toolExecutionNotifications",
               json_pack("{ss so}", "level", "warning", "message", message_of(text)));
        free(text);
    }
    FOR_EACH_ENTRY (entry, json_object_get(report, "suppressions")) {
        if (!suppression_is_unused(entry)) continue;
        char *complaint = suppression_complaint(entry);
        notify(invocation, "toolConfigurationNotifications",
               json_pack("{ss so s[o]}", "level", "note", "message", message_of(complaint), "locations",
                         location_of(entry, root)));
        free(complaint);
    }
    static const char *const facts[] = {"outcome", "program_status", "device", "checks", "partial_checks",
                                        "strict",  "rank",           "runs",   NULL};
    json_object_set_new(invocation, "properties", members_among(report, facts));
    return invocation;
}

void sarif_write(const json_t *report, Text *out) {
    char *root = find_root();
    json_t *results = json_array();
    FOR_EACH_ENTRY (finding, json_object_get(report, "findings"))
        json_array_append_new(results, result_of(finding, root));
    FOR_EACH_ENTRY (finding, json_object_get(report, "suppressed"))
        json_array_append_new(results, result_of(finding, root));
    json_t *driver = json_pack("{ss ss so}", "name", "heddle", "version", HEDDLE_VERSION, "rules", all_rules());
    json_t *run = json_pack("{s{so} s[o] s{s{so}} ss so}", "tool", "driver", driver, "invocations",
                            invocation_of(report, root), "originalUriBaseIds", root_name, "uri", uri_of(root),
                            "columnKind", "unicodeCodePoints", "results", results);
    json_t *log = json_pack("{ss ss s[o]}", "$schema", schema, "version", "2.1.0", "runs", run);
    char *text = json_dumps(log, JSON_INDENT(2));
    if (!text) out_of_memory();
    text_printf(out, "%s\n", text);
    free(text);
    json_decref(log);
    free(root);
}
