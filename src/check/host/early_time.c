/* early_time.c - missing-sync for the time between two events. */
#include "check/host/calls.h"
#include "check/host/context.h"
#include "check/host/words.h"
#include "diag/source.h"

#include <string.h>

enum { LINES_BELOW = 4 };

/* A program that looks for "not ready" uses the call as a query. */
static bool expects_not_ready(CallSite call) {
    bool expects = false;
    for (uint32_t below = 0; below <= LINES_BELOW && !expects; below++) {
        char *line = source_line((SrcLoc){call.at.file, call.at.line + below, 0});
        expects = line && (strstr(line, "ErrorNotReady") || strstr(line, "ERROR_NOT_READY") ||
                           (!below && source_find_word(line, "while")));
        free(line);
    }
    return expects && !source_ignores_status(call.at, call.name);
}

void check_early_elapsed_time(HostChecker *c, unsigned index) {
    if (!(c->checks & CHECK_RACE) || c->has_untracked_work) return;
    CallSite call = c->client.current_call();
    if (expects_not_ready(call) || !begin_report(c, CHECK_RACE)) return;
    Phrase name = argument_name(call, index, _("an event"));
    Finding *finding = finding_new(KIND_MISSING_SYNC, place_of(call, NULL),
                                   _("%s asks for the time of %s, which nothing has waited for"), call.name, name.text);
    finding_fact(finding, "note", _("if the event has not happened yet, the call fails with \"%s\" and gives no time"),
                 c->client.error_string(cudaErrorNotReady));
    finding_help(finding, _("call %sEventSynchronize on %s first"), api_name(c), name.text);
    finding_submit(finding, NULL);
}
