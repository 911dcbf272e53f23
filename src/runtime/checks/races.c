/* races.c - happens-before between operations in streams, and between them and the host. */
#include "observe/timeline.h"
#include "report/source.h"
#include "runtime/checks/history.h"
#include "runtime/checks/ledger.h"
#include "runtime/checks/words.h"
#include "runtime/state.h"

#include <string.h>

enum { MOST_USES = 96, MOST_RANGES = 1 << 15 }; /* for each buffer; forgetting the oldest can only miss a race */

/* A sentence in the form for that use. */
#define BY_MODE(mode, reads, writes, updates)                                                                          \
    ((mode) == USE_READ ? (reads) : (mode) == USE_WRITE ? (writes) : (updates))

static bool conflict(UseMode a, UseMode b) { return a != b || a == USE_WRITE; }

/* The first stretch that both hold; empty if there is none. */
static ByteRange first_overlap(const ByteRanges *a, const ByteRanges *b) {
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        ByteRange both = {MAX(a->items[i].begin, b->items[j].begin), MIN(a->items[i].end, b->items[j].end)};
        if (both.begin < both.end) return both;
        if (a->items[i].end <= b->items[j].end)
            i++;
        else
            j++;
    }
    return (ByteRange){0};
}

static Phrase stream_name(const StreamIdentity *stream) {
    if (stream->kind == STREAM_LEGACY) return phrase_of("%s", _("the default stream"));
    if (stream->kind == STREAM_PER_THREAD) return phrase_of("%s", _("a per-thread stream"));
    if (stream->kind == STREAM_GRAPH) return phrase_of("%s", _("a graph"));
    bool blocks = stream->kind == STREAM_BLOCKING;
    char *name = source_argument(stream->made.at, stream->made.name, 0);
    Phrase made = name ? phrase_of(blocks ? _("stream `%s`") : _("non-blocking stream `%s`"), name)
                       : phrase_of("%s", blocks ? _("a stream") : _("a non-blocking stream"));
    free(name);
    return made;
}

static Phrase other_stream_name(const StreamIdentity *stream, const StreamIdentity *first) {
    Phrase name = stream_name(stream);
    if (strcmp(name.text, stream_name(first).text) != 0) return name;
    return phrase_of("%s", stream->kind == STREAM_GRAPH ? _("another branch") : _("another stream"));
}

static void label_use(Finding *finding, UseMode mode, Phrase part, Phrase place) {
    finding_label(finding, 0, BY_MODE(mode, _("reads %s in %s"), _("writes %s in %s"), _("updates %s in %s")),
                  part.text, place.text);
}

/* Whether this pair of lines is new. Wording a finding reads source files, which a loop must not do each time. */
static bool is_new_pair(SrcLoc a, SrcLoc b) {
    typedef struct {
        SrcLoc a, b;
    } Pair;
    static VEC(Pair) seen;
    FOR_EACH (pair, seen)
        if (pair->a.file == a.file && pair->a.line == a.line && pair->b.file == b.file && pair->b.line == b.line)
            return false;
    VEC_ADD(seen, (Pair){a, b});
    return true;
}

static void report_stream_race(Buffer *buffer, const Use *earlier, const Use *later, ByteRange bytes) {
    ledger_excuse(buffer);
    timeline_mark_race(KIND_STREAM_RACE, earlier->stamp);
    if (!is_new_pair(earlier->call.at, later->call.at)) return;
    Phrase name = buffer_name(buffer);
    Phrase first = actor(earlier->call, earlier->kernel);
    Phrase second = actor(later->call, later->kernel);
    bool in_graph = earlier->stream.kind == STREAM_GRAPH && later->stream.kind == STREAM_GRAPH;
    Phrase rival = phrase_of(in_graph ? _("%s in another branch of a graph") : _("%s in another stream"), first.text);
    Finding *finding = finding_new(
        KIND_STREAM_RACE, place_of(later->call, later->kernel),
        earlier->mode == USE_READ ? (later->mode == USE_WRITE ? _("%s writes %s while %s may still be reading it")
                                                              : _("%s updates %s while %s may still be reading it"))
                                  : BY_MODE(later->mode, _("%s reads %s while %s may still be writing it"),
                                            _("%s writes %s while %s may still be writing it"),
                                            _("%s updates %s while %s may still be writing it")),
        second.text, name.text, rival.text);
    label_use(finding, later->mode, phrase_of(_("%s of %s"), part_of(buffer, bytes).text, name.text),
              stream_name(&later->stream));
    finding_fact(finding, "note", _("nothing orders the two, so on a GPU either may come first"));
    if (earlier->seems_synchronous)
        finding_fact(finding, "note", _("%s may return before the device has the data"), earlier->call.name);
    if (earlier->stream.kind == STREAM_LEGACY || later->stream.kind == STREAM_LEGACY)
        finding_fact(finding, "note",
                     runtime.device_count > 1
                         ? _("the default stream waits only for the blocking streams of its own device")
                         : _("a non-blocking stream and the default stream do not wait for each other"));
    finding_related(finding, earlier->call.at,
                    BY_MODE(earlier->mode, _("%s reads the same bytes in %s"), _("%s writes the same bytes in %s"),
                            _("%s updates the same bytes in %s")),
                    first.text, other_stream_name(&earlier->stream, &later->stream).text);
    relate_buffer(finding, buffer);
    if (in_graph)
        finding_help(finding,
                     _("make one node depend on the other; in a capture, %sEventRecord and %sStreamWaitEvent do that"),
                     api_prefix(), api_prefix());
    else
        finding_help(
            finding,
            _("put both in one stream, or call %sEventRecord after the first and %sStreamWaitEvent before the second"),
            api_prefix(), api_prefix());
    /* One missing wait shows on every buffer and at every later step, and in a loop from both sides. */
    finding_submit(
        finding,
        phrase_of("%s:%u", buffer->made.at.file ? buffer->made.at.file : name.text, buffer->made.at.line).text);
}

static bool same_bytes(const ByteRanges *a, const ByteRanges *b) {
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

/* Drops the uses that can no longer race, or that the new one stands for. */
static void prune(History *history, const Operation *operation, const Use *added) {
    size_t kept = 0;
    size_t ranges = 0;
    FOR_EACH (use, history->uses) ranges += use->bytes.count;
    for (size_t i = 0; i < history->uses.count; i++) {
        Use *use = &history->uses.items[i];
        bool is_replaced = use->mode == added->mode && clock_covers(&operation->after, use->stamp) &&
                           same_bytes(&use->bytes, &added->bytes);
        bool is_excess = history->uses.count - i >= MOST_USES || ranges > MOST_RANGES;
        if (use->stamp.number > operation->settled && !is_replaced && !is_excess) {
            history->uses.items[kept++] = *use;
        } else {
            ranges -= use->bytes.count;
            VEC_FREE(use->bytes);
        }
    }
    history->uses.count = kept;
}

void races_enter(Buffer *buffer, const Operation *operation, UseMode mode, ByteRanges bytes, bool talks_to_host) {
    if (!bytes.count || !(runtime.checks & (CHECK_RACE | CHECK_MEMORY))) {
        VEC_FREE(bytes);
        return;
    }
    /* A race can outlive a piece, so its pool keeps the uses. */
    FOR_EACH (range, bytes)
        *range = (ByteRange){range->begin + piece_offset(buffer), range->end + piece_offset(buffer)};
    buffer = buffer_whole(buffer);
    bool is_launch = operation->kind == OPERATION_LAUNCH;
    Use use = {.mode = mode,
               .bytes = bytes,
               .stamp = operation->stamp,
               .call = operation->call,
               .kernel = is_launch ? operation->traits->name : NULL,
               .stream = operation->stream,
               .seems_synchronous = !is_launch && operation->is_synchronous,
               .talks_to_host = talks_to_host};
    History *history = history_of(buffer);
    FOR_EACH (earlier, history->uses) {
        if (!(runtime.checks & CHECK_RACE)) break;
        if (earlier->stamp.number == use.stamp.number || clock_covers(&operation->after, earlier->stamp) ||
            !conflict(earlier->mode, mode))
            continue;
        if (earlier->talks_to_host || talks_to_host) continue;
        ByteRange both = first_overlap(&earlier->bytes, &bytes);
        if (!both.end) continue;
        report_stream_race(buffer, earlier, &use, both);
        break;
    }
    prune(history, operation, &use);
    VEC_ADD(history->uses, use);
}

/* A loop that spins on memory which a kernel writes is the host's way of waiting for it. */
static bool is_polling(SrcLoc at) {
    char *line = source_line(at);
    const char *start = line ? line + strspn(line, " \t}") : "";
    bool polls = starts_with(start, "while") || strstr(start, "volatile") || strstr(start, "atomic");
    free(line);
    return polls;
}

/* The host and a kernel may update one word together, if both use atomics. */
static bool is_atomic(SrcLoc at) {
    char *line = source_line(at);
    bool found = line && (strstr(line, "__sync_") || strstr(line, "atomic") || strstr(line, "fetch_") ||
                          strstr(line, "compare_exchange"));
    free(line);
    return found;
}

static void report_missing_sync(const Operation *touch, const Use *use) {
    timeline_mark_race(KIND_MISSING_SYNC, use->stamp);
    const Buffer *buffer = touch->buffer;
    Phrase name = buffer_name(buffer);
    Phrase user = actor(use->call, use->kernel);
    SrcLoc at = place_of((CallSite){unquoted(name).text, touch->call.at}, NULL);
    const char *writes = use->mode == USE_READ ? _("host code writes %s while %s may still be reading it")
                                               : _("host code writes %s while %s may still be writing it");
    Finding *finding = finding_new(KIND_MISSING_SYNC, at,
                                   touch->is_write ? writes : _("host code reads %s while %s may still be writing it"),
                                   name.text, user.text);
    finding_label(finding, 0, touch->is_write ? _("writes %s") : _("reads %s"),
                  part_of(buffer, (ByteRange){touch->offset, touch->offset + 1}).text);
    finding_related(finding, use->call.at, _("%s only queues the work and returns; it was queued in %s"),
                    use->kernel ? _("a launch") : use->call.name, stream_name(&use->stream).text);
    relate_buffer(finding, buffer);
    finding_help(finding,
                 use->stream.kind == STREAM_LEGACY ? _("wait first, with %sDeviceSynchronize()")
                                                   : _("wait first, with %sStreamSynchronize on that stream"),
                 api_prefix());
    finding_submit(finding, phrase_of("%s:%u", use->call.at.file ? use->call.at.file : "", use->call.at.line).text);
}

void races_check_host_touch(const Operation *touch) {
    static uint64_t polled_at; /* after that, the host may know anything about the launches before it */
    const History *history = touch->buffer->history;
    if (!history || !(runtime.checks & CHECK_RACE)) return;
    ByteRange byte = {touch->offset, touch->offset + 1};
    ByteRanges touched = {&byte, 1, 1};
    FOR_EACH (use, history->uses) {
        if (clock_covers(&touch->after, use->stamp) || (use->mode == USE_READ && !touch->is_write)) continue;
        if (use->talks_to_host || use->stamp.number < polled_at || !first_overlap(&use->bytes, &touched).end) continue;
        if ((use->kernel && !touch->is_write && is_polling(touch->call.at)) ||
            (use->mode == USE_ATOMIC && is_atomic(touch->call.at)))
            polled_at = touch->stamp.number;
        else if (is_new_pair(use->call.at, touch->call.at))
            report_missing_sync(touch, use);
        return;
    }
}

void races_check_free(const Operation *release) {
    Buffer *buffer = release->buffer;
    FOR_EACH (use, buffer->history->uses) {
        if (clock_covers(&release->after, use->stamp)) continue;
        ledger_excuse(buffer);
        timeline_mark_race(KIND_USE_AFTER_FREE, use->stamp);
        if (!is_new_pair(use->call.at, release->call.at)) return;
        Phrase name = buffer_name(buffer);
        Finding *finding =
            finding_new(KIND_USE_AFTER_FREE, place_of(use->call, use->kernel),
                        BY_MODE(use->mode, _("%s reads %s, but %s in another stream does not wait for it"),
                                _("%s writes %s, but %s in another stream does not wait for it"),
                                _("%s updates %s, but %s in another stream does not wait for it")),
                        actor(use->call, use->kernel).text, name.text, release->call.name);
        label_use(finding, use->mode, part_of(buffer, use->bytes.items[0]), stream_name(&use->stream));
        finding_related(finding, release->call.at, _("%s is freed in %s"), name.text,
                        other_stream_name(&release->stream, &use->stream).text);
        relate_buffer(finding, buffer);
        finding_help(finding,
                     _("free it in the stream that uses it, or make the freeing stream wait with %sStreamWaitEvent"),
                     api_prefix());
        finding_submit(finding, NULL);
        return;
    }
}

void races_forget(History *history) {
    FOR_EACH (use, history->uses) VEC_FREE(use->bytes);
    VEC_FREE(history->uses);
}
