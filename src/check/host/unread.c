/* unread.c - unread-result. Any later use of a buffer counts for all of it, which can only miss one. */
#include "check/host/context.h"
#include "check/host/words.h"

typedef struct Result {
    CallSite call;
    const char *kernel;
    unsigned holders; /* buffers that still hold it */
    bool was_used;
} Result;

/* Held back until the program ends, since a crash or a failure may explain it. */
typedef struct Unread {
    SrcLoc at;
    Finding *finding;
} Unread;

static Finding *describe(const HostChecker *c, const Result *result, const Buffer *buffer) {
    Phrase name = buffer_name(buffer);
    Finding *finding =
        finding_new(KIND_UNREAD_RESULT, place_of(result->call, result->kernel),
                    _("kernel `%s` writes %s, but nothing ever reads the result"), result->kernel, name.text);
    finding_label(finding, 0, _("no copy, kernel or host code uses what this launch wrote"));
    relate_buffer(finding, buffer);
    if (buffer->freed) finding_related(finding, buffer->release.at, _("freed unread"));
    if (buffer->allocation.kind == MEMORY_MANAGED)
        finding_help(finding, _("wait for the kernel, then read %s on the host"), name.text);
    else if (buffer_is_variable(buffer))
        finding_help(finding,
                     _("copy it back with %sMemcpyFromSymbol; the host's variable of that name is a separate one"),
                     api_name(c));
    else
        finding_help(finding,
                     _("host arrays do not change by themselves: copy %s back with %sMemcpy and %sMemcpyDeviceToHost"),
                     name.text, api_name(c), api_name(c));
    return finding;
}

/* The buffer's result, if no other buffer holds it. The caller frees that. */
static Result *let_go(Buffer *buffer, bool was_used) {
    Result *result = buffer->history ? buffer->history->unread : NULL;
    if (!result) return NULL;
    buffer->history->unread = NULL;
    result->was_used |= was_used;
    return --result->holders ? NULL : result;
}

void unread_consume(Buffer *buffer) { free(let_go(buffer, true)); }

void unread_abandon(HostChecker *c, Buffer *buffer) {
    Result *result = let_go(buffer, false);
    bool is_new = result && !result->was_used;
    FOR_EACH (known, c->unread) is_new = is_new && !is_same_line(known->at, result->call.at);
    if (is_new) VEC_ADD(c->unread, (Unread){result->call.at, describe(c, result, buffer)});
    free(result);
}

/* Whether heddle would see the host or a kernel read it. */
static bool is_followed(const Buffer *buffer) {
    return buffer->allocation.kind != MEMORY_HEAP && (!buffer_is_host_visible(buffer) || buffer->watch.untouched);
}

void unread_enter_launch(HostChecker *c, const Operation *launch, const LaunchResult *result) {
    if (!(c->checks & CHECK_API)) return;
    bool may_be_seen = result->has_printed || result->writes_unseen ||
                       launch->traits->is_library_kernel; /* which has scratch of its own */
    FOR_EACH (footprint, result->footprints) {
        Buffer *buffer = buffer_of(footprint->allocation);
        if (footprint->may_read || footprint_writes(footprint)) unread_consume(buffer);
        may_be_seen |= footprint_writes(footprint) && (!is_followed(buffer) || buffer->is_frameworks);
    }
    Result *made = NULL;
    FOR_EACH (footprint, result->footprints) {
        Buffer *buffer = buffer_of(footprint->allocation);
        if (may_be_seen || !footprint_writes(footprint) || buffer->retired || history_of(buffer)->unread) continue;
        if (!made) made = xcalloc(1, sizeof *made);
        *made = (Result){.call = launch->call, .kernel = launch->traits->name, .holders = made->holders + 1};
        buffer->history->unread = made;
    }
}

void unread_report(HostChecker *c) {
    FOR_EACH (entry, c->unread) finding_submit(entry->finding, NULL);
    VEC_FREE(c->unread);
}
