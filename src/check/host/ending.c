/* ending.c - what can be judged only when the program exits. */
#include "check/host/context.h"
#include "check/host/words.h"
#include "diag/suppression.h"

#include <string.h>

/* What one line allocated and nothing freed. */
typedef struct {
    const Buffer *first;
    uint64_t count, bytes;
} Leak;

typedef VEC(Leak) Leaks;

static void check_pending_output(const HostChecker *c) {
    const char *kernel;
    SrcLoc at;
    if (!c->client.pending_output || !c->client.pending_output(&kernel, &at)) return;
    Finding *finding =
        finding_new(KIND_MISSING_SYNC, place_of((CallSite){.at = at}, kernel),
                    _("the program ends without waiting for kernel `%s`, so what it prints can be lost"), kernel);
    finding_label(finding, 0, _("a launch only queues the work and returns"));
    finding_fact(
        finding, "note",
        _("a kernel's printf output appears when the host waits for it; heddle shows it now, but a GPU need not"));
    finding_help(finding, _("call %sDeviceSynchronize() after the launch"), api_name(c));
    finding_submit(finding, NULL);
}

static Leaks gather_leaks(const Buffers *live, bool suppressed) {
    Leaks leaks = {0};
    FOR_EACH (entry, *live) {
        const Buffer *buffer = *entry;
        bool was_allocated = buffer->made.name || buffer->allocation.kind == MEMORY_HEAP;
        if (!was_allocated || buffer_is_on_host(buffer) || buffer->leak_is_explained || buffer->is_frameworks) continue;
        if ((suppression_covering(KIND_LEAK, buffer->made.at, NULL) != NULL) != suppressed) continue;
        Leak *leak = NULL;
        FOR_EACH (known, leaks)
            if (is_same_line(known->first->made.at, buffer->made.at)) leak = known;
        if (!leak) leak = VEC_PUSH(leaks, (Leak){.first = buffer});
        leak->count++;
        leak->bytes += buffer->allocation.size;
    }
    return leaks;
}

static Phrase describe_leak(const Leak *leak) {
    Phrase name = buffer_name(leak->first);
    if (leak->count == 1)
        return phrase_of(_("%s, %s, is never freed"), name.text, amount(leak->first, leak->bytes).text);
    return phrase_of(_("%" PRIu64 " allocations of %s, %" PRIu64 " bytes in all, are never freed"), leak->count,
                     name.text, leak->bytes);
}

/* Each line is a finding, but the terminal shows them all under the first. */
static void check_leaks(const HostChecker *c, const Buffers *live, bool suppressed) {
    Leaks leaks = gather_leaks(live, suppressed);
    for (size_t i = 0; i < leaks.count; i++) {
        const Leak *leak = &leaks.items[i];
        Finding *finding = finding_new(KIND_LEAK, place_of(leak->first->made, NULL), "%s", describe_leak(leak).text);
        finding_set_count(finding, leak->count);
        finding_label(finding, 0, _("still allocated when the program ends"));
        if (leak->first->allocation.kind == MEMORY_HEAP)
            finding_help(finding, _("call free in a kernel after the last use"));
        else if (strstr(leak->first->made.name, "Array"))
            finding_help(finding, _("call %sFreeArray, or %sFreeMipmappedArray, after the last use"), api_name(c),
                         api_name(c));
        else if (leak->count > 1)
            finding_help(finding, _("call %sFree each time this line runs, or allocate once and reuse the memory"),
                         api_name(c));
        else
            finding_help(finding, _("call %sFree after the last use, on every path out of the function"), api_name(c));
        if (i) {
            finding_submit_unshown(finding, NULL);
            continue;
        }
        for (size_t other = 1; other < leaks.count; other++)
            finding_related(finding, leaks.items[other].first->made.at, _("%s either; allocated"),
                            describe_leak(&leaks.items[other]).text);
        finding_submit(finding, NULL);
    }
    VEC_FREE(leaks);
}

void check_ending(HostChecker *c, int exit_status) {
    check_pending_output(c);
    if (!(c->checks & CHECK_API) || (exit_status && findings_reported(false))) return;
    Buffers live = buffers_live();
    FOR_EACH (buffer, live) untouched_end(c, *buffer);
    FOR_EACH (buffer, live) unread_abandon(c, *buffer);
    unread_report(c);
    if (!exit_status || !findings_reported(false)) {
        check_leaks(c, &live, false);
        check_leaks(c, &live, true);
    }
    VEC_FREE(live);
}
