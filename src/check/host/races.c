/* races.c - happens-before between operations in streams, and between them and the host. */
#include "check/host/context.h"
#include "check/host/words.h"
#include "diag/source.h"
#include "diag/unchecked.h"

#include <string.h>

enum { ALL_MODES = (1 << USE_MODES) - 1, CHANGING_MODES = 1 << USE_ATOMIC | 1 << USE_SIGNAL | 1 << USE_WRITE };

/* A sentence in the form for that use. */
#define BY_MODE(mode, reads, writes, updates) (only_reads(mode) ? (reads) : (mode) == USE_ATOMIC ? (updates) : (writes))

/* An operation read a flag that another had set, so it may have waited for that one, and for any before it. */
typedef struct Message {
    Epoch reader;
    uint64_t heard;
} Message;

typedef struct LinePair {
    SrcLoc a, b;
} LinePair;

static bool only_reads(UseMode mode) { return mode == USE_READ || mode == USE_POLL; }

static bool is_flag(const Use *use) { return use->mode == USE_POLL || use->mode == USE_SIGNAL; }

static unsigned modes_opposed_to(bool is_write) { return is_write ? ALL_MODES : CHANGING_MODES; }

/* The number up to which flags may have ordered operations before this one. */
static uint64_t heard_by(const HostChecker *c, const Clock *after, uint64_t number) {
    uint64_t heard = c->heard_by_host;
    FOR_EACH (message, c->messages)
        if (message->reader.number == number || clock_covers(after, message->reader))
            heard = MAX(heard, message->heard);
    return heard;
}

static void hear(HostChecker *c, Epoch reader, uint64_t heard) {
    FOR_EACH (message, c->messages) {
        if (message->reader.lane != reader.lane) continue;
        message->heard = MAX(message->heard, heard);
        return;
    }
    VEC_ADD(c->messages, (Message){reader, heard});
}

static bool is_plain_in_kernel(const Use *use) { return use->kernel && !is_flag(use) && use->mode != USE_ATOMIC; }

/* Of two uses of the same bytes, one of which changes them. */
static bool may_be_unordered(const Use *a, const Use *b) {
    if (a->mode == USE_ATOMIC && b->mode == USE_ATOMIC) return true;
    if (!is_flag(a) && !is_flag(b)) return false;
    return a->signalling.waits || b->signalling.waits || (!is_plain_in_kernel(a) && !is_plain_in_kernel(b));
}

static bool carries_message(const Use *from, const Use *to) {
    if (only_reads(from->mode) || to->mode == USE_WRITE || to->mode == USE_SIGNAL) return false;
    return is_flag(from) || is_flag(to) || (from->signalling.fences && to->signalling.fences);
}

static void note_vague(const Buffer *buffer, const Use *use) {
    if (buffer->history->vague_noted) return;
    buffer->history->vague_noted = true;
    unchecked_note(use->kernel, phrase_of(_("races on %s with %s, of whose bytes there heddle has only an outline"),
                                          buffer_name(buffer).text, actor(use->call, use->kernel).text)
                                    .text);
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
static bool is_new_pair(HostChecker *c, SrcLoc a, SrcLoc b) {
    FOR_EACH (pair, c->racing_lines)
        if (is_same_line(pair->a, a) && is_same_line(pair->b, b)) return false;
    VEC_ADD(c->racing_lines, (LinePair){a, b});
    return true;
}

static void tell_of_race(const HostChecker *c, FindingKind kind, Epoch earlier) {
    listeners_notify(c->client.listeners, (ProgramEvent){EVENT_RACE_FOUND, .race = {kind, earlier}});
}

static void report_stream_race(HostChecker *c, Buffer *buffer, const Use *earlier, const Use *later, ByteRange bytes) {
    mark_as_written(buffer);
    tell_of_race(c, KIND_STREAM_RACE, earlier->epoch);
    if (!is_new_pair(c, earlier->call.at, later->call.at)) return;
    Phrase name = buffer_name(buffer);
    Phrase first = actor(earlier->call, earlier->kernel);
    Phrase second = actor(later->call, later->kernel);
    bool in_graph = earlier->stream.kind == STREAM_GRAPH && later->stream.kind == STREAM_GRAPH;
    Phrase other = phrase_of(in_graph ? _("%s in another branch of a graph") : _("%s in another stream"), first.text);
    Finding *finding = finding_new(
        KIND_STREAM_RACE, place_of(later->call, later->kernel),
        only_reads(earlier->mode) ? (later->mode != USE_ATOMIC ? _("%s writes %s while %s may still be reading it")
                                                               : _("%s updates %s while %s may still be reading it"))
                                  : BY_MODE(later->mode, _("%s reads %s while %s may still be writing it"),
                                            _("%s writes %s while %s may still be writing it"),
                                            _("%s updates %s while %s may still be writing it")),
        second.text, name.text, other.text);
    label_use(finding, later->mode, phrase_of(_("%s of %s"), part_of(buffer, bytes).text, name.text),
              stream_name(&later->stream));
    finding_fact(finding, "note", _("nothing orders the two, so on a GPU either may come first"));
    if (earlier->seems_synchronous)
        finding_fact(finding, "note", _("%s may return before the device has the data"), earlier->call.name);
    if (earlier->stream.kind == STREAM_LEGACY || later->stream.kind == STREAM_LEGACY)
        finding_fact(finding, "note",
                     c->client.device_count > 1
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
                     api_name(c), api_name(c));
    else if (buffer->is_frameworks)
        finding_help(finding, "%s", _("put both in one stream, or make the second wait; in PyTorch, use wait_stream"));
    else
        finding_help(
            finding,
            _("put both in one stream, or call %sEventRecord after the first and %sStreamWaitEvent before the second"),
            api_name(c), api_name(c));
    /* One missing wait shows on every buffer and at every later step, and in a loop from both sides. */
    finding_submit(
        finding,
        phrase_of("%s:%u", buffer->made.at.file ? buffer->made.at.file : name.text, buffer->made.at.line).text);
}

static void compare_with_earlier(HostChecker *c, Buffer *buffer, const Operation *operation, const Use *use) {
    UseSearch search = {&buffer->history->uses, &operation->after, use->bytes.hull,
                        .modes = modes_opposed_to(!only_reads(use->mode))};
    const Use *conflict = NULL, *vague = NULL;
    uint64_t heard = heard_by(c, &operation->after, use->epoch.number);
    FOR_EACH_USE(earlier, search) {
        if (earlier->epoch.number == use->epoch.number || earlier->epoch.number <= heard) continue;
        bool is_allowed = may_be_unordered(earlier, use);
        if (is_allowed ? !carries_message(earlier, use) : conflict && conflict->epoch.number > earlier->epoch.number)
            continue;
        if (!strided_set_overlap(&earlier->bytes, &use->bytes).end) continue;
        if (is_allowed)
            hear(c, use->epoch, heard = earlier->epoch.number);
        else if (earlier->is_vague || use->is_vague)
            vague = use->is_vague ? use : earlier;
        else
            conflict = earlier;
    }
    if (conflict && conflict->epoch.number > heard)
        report_stream_race(c, buffer, conflict, use, strided_set_overlap(&conflict->bytes, &use->bytes));
    else if (vague)
        note_vague(buffer, vague);
}

void races_enter(HostChecker *c, Buffer *buffer, const Operation *operation, Use use) {
    if (strided_set_is_empty(&use.bytes) || !(c->checks & (CHECK_RACE | CHECK_MEMORY))) {
        strided_set_free(&use.bytes);
        return;
    }
    strided_set_shift(&use.bytes, piece_offset(buffer)); /* a race can outlive a piece, so its pool keeps the uses */
    buffer = buffer_whole(buffer);
    bool is_launch = operation->kind == OPERATION_LAUNCH;
    use.epoch = operation->epoch;
    use.call = operation->call;
    use.kernel = is_launch ? operation->traits->name : NULL;
    use.stream = operation->stream;
    use.seems_synchronous = !is_launch && operation->is_synchronous;
    if (use.mode == USE_POLL && use.signalling.waits && buffer_is_host_visible(buffer)) {
        if (clock_covers(&operation->known, c->pollers.last)) c->pollers.first = use.epoch.number;
        c->pollers.last = use.epoch;
    }
    History *history = history_of(buffer);
    if (c->checks & CHECK_RACE) compare_with_earlier(c, buffer, operation, &use);
    uses_add(&history->uses, use, &operation->known);
}

static void report_early_use(HostChecker *c, Buffer *buffer, const Operation *launch, const Use *earlier, UseMode mode,
                             ByteRange bytes) {
    if (!is_new_pair(c, earlier->call.at, launch->call.at)) return;
    const char *kernel = launch->traits->name;
    Phrase name = buffer_name(buffer), first = actor(earlier->call, earlier->kernel);
    Finding *finding = finding_new(KIND_STREAM_RACE, place_of(launch->call, kernel),
                                   mode == USE_READ ? _("%s reads %s while %s may still be writing it")
                                                    : _("%s writes %s while %s may still be writing it"),
                                   actor(launch->call, kernel).text, name.text, first.text);
    label_use(finding, mode, phrase_of(_("%s of %s"), part_of(buffer, bytes).text, name.text),
              stream_name(&launch->stream));
    finding_fact(finding, "note", _("a dependent launch may start before the kernel ahead of it has ended"));
    finding_related(finding, earlier->call.at, _("%s writes the same bytes in %s"), first.text,
                    stream_name(&earlier->stream).text);
    relate_buffer(finding, buffer);
    finding_help(finding, _("call cudaGridDependencySynchronize() before the first access to that kernel's results"));
    finding_submit(finding, NULL);
}

/* Whether that kernel's loads came before it let this one start is not known, so only its stores count. */
void races_check_early_use(HostChecker *c, const Operation *launch, Footprint *early) {
    Buffer *piece = buffer_of(early->allocation), *buffer = buffer_whole(piece);
    for (UseMode mode = USE_WRITE; mode <= USE_READ && c->checks & CHECK_RACE; mode++) {
        StridedSet *bytes = mode == USE_READ ? &early->read : &early->written;
        if (strided_set_is_empty(bytes)) continue;
        strided_set_shift(bytes, piece_offset(piece));
        UseSearch search = {&history_of(buffer)->uses, &launch->known, bytes->hull,
                            .modes = 1 << USE_ATOMIC | 1 << USE_WRITE};
        FOR_EACH_USE(earlier, search) {
            if (earlier->epoch.number != launch->launch.overlapped || !earlier->kernel || earlier->is_vague) continue;
            ByteRange common = strided_set_overlap(&earlier->bytes, bytes);
            if (common.end) report_early_use(c, buffer, launch, earlier, mode, common);
        }
    }
}

static void report_missing_sync(const HostChecker *c, const Operation *touch, const Use *use) {
    tell_of_race(c, KIND_MISSING_SYNC, use->epoch);
    const Buffer *buffer = touch->buffer;
    Phrase name = buffer_name(buffer);
    Phrase user = actor(use->call, use->kernel);
    SrcLoc at = place_of((CallSite){unquoted(name).text, touch->call.at}, NULL);
    const char *writes = only_reads(use->mode) ? _("host code writes %s while %s may still be reading it")
                                               : _("host code writes %s while %s may still be writing it");
    Finding *finding = finding_new(KIND_MISSING_SYNC, at,
                                   touch->is_write ? writes : _("host code reads %s while %s may still be writing it"),
                                   name.text, user.text);
    StridedSet touched = strided_set_of((ByteRange){touch->offset, touch->offset + touch->length});
    finding_label(finding, 0, touch->is_write ? _("writes %s") : _("reads %s"),
                  part_of(buffer, strided_set_overlap(&use->bytes, &touched)).text);
    finding_related(finding, use->call.at, _("%s only queues the work and returns; it was queued in %s"),
                    use->kernel ? _("a launch") : use->call.name, stream_name(&use->stream).text);
    relate_buffer(finding, buffer);
    if (buffer->is_frameworks)
        finding_help(finding, "%s", _("wait for that stream first; in PyTorch, torch.cuda.synchronize() does"));
    else
        finding_help(finding,
                     use->stream.kind == STREAM_LEGACY ? _("wait first, with %sDeviceSynchronize()")
                                                       : _("wait first, with %sStreamSynchronize on that stream"),
                     api_name(c));
    finding_submit(finding, phrase_of("%s:%u", use->call.at.file ? use->call.at.file : "", use->call.at.line).text);
}

/* Whether the host has yet to wait for this use, in any way that heddle knows of. */
static bool is_pending(const HostChecker *c, const Use *use, const Clock *host) {
    return use->epoch.number > heard_by(c, host, 0) &&
           (use->epoch.number < c->pollers.first || clock_covers(host, c->pollers.last));
}

/* An atomic with a fence is how a kernel tells of its progress. */
static bool is_for_host(const Use *use) { return is_flag(use) || (use->mode == USE_ATOMIC && use->signalling.fences); }

static void note_unseen(const HostChecker *c, const Buffer *buffer) {
    bool is_never_watched = buffer_is_managed(buffer) && c->client.is_gpu; /* said when it was made */
    if (buffer->history->unseen_noted || is_never_watched) return;
    buffer->history->unseen_noted = true;
    unchecked_note(NULL,
                   phrase_of(_("the host's accesses to %s while queued work uses it"), buffer_name(buffer).text).text);
}

void races_check_host_touch(HostChecker *c, const Operation *touch) {
    Buffer *buffer = touch->buffer;
    if (!buffer->history || !(c->checks & CHECK_RACE)) return;
    StridedSet touched = strided_set_of((ByteRange){touch->offset, touch->offset + touch->length});
    UseSearch search = {&buffer->history->uses, &touch->after, touched.hull,
                        .modes = modes_opposed_to(touch->is_write)};
    const Use *conflict = NULL;
    FOR_EACH_USE(use, search) {
        if (!strided_set_overlap(&use->bytes, &touched).end) continue;
        if (is_for_host(use) && !only_reads(use->mode)) c->heard_by_host = MAX(c->heard_by_host, use->epoch.number);
        if (is_for_host(use) || !is_pending(c, use, &touch->after)) continue;
        if (!conflict ||
            (conflict->is_vague == use->is_vague ? use->epoch.number > conflict->epoch.number : conflict->is_vague))
            conflict = use;
    }
    if (!conflict || !is_pending(c, conflict, &touch->after)) return;
    if (touch->is_unseen) {
        if (!buffer->watch.is_reported) note_unseen(c, buffer);
    } else if (conflict->is_vague) {
        note_vague(buffer, conflict);
    } else {
        buffer->watch.is_reported = true;
        if (is_new_pair(c, conflict->call.at, touch->call.at)) report_missing_sync(c, touch, conflict);
    }
}

uint64_t races_next_in_use(const HostChecker *c, const Buffer *buffer, const Clock *clock, uint64_t from,
                           bool is_write) {
    if (!buffer->history) return UINT64_MAX;
    UseSearch search = {&buffer->history->uses, clock, {from, UINT64_MAX}, .modes = modes_opposed_to(is_write)};
    FOR_EACH_USE(use, search) {
        ByteRange next = is_pending(c, use, clock) ? strided_set_next(&use->bytes, from) : (ByteRange){0};
        if (next.end) search.range.end = MIN(search.range.end, next.begin);
    }
    return search.range.end;
}

void races_check_free(HostChecker *c, const Operation *release) {
    Buffer *buffer = release->buffer;
    UseSearch search = {&buffer->history->uses, &release->after, {0, UINT64_MAX}, .modes = ALL_MODES};
    FOR_EACH_USE(use, search) {
        if (use->epoch.number <= heard_by(c, &release->after, 0)) continue;
        if (use->is_vague) {
            note_vague(buffer, use);
            continue;
        }
        mark_as_written(buffer);
        tell_of_race(c, KIND_USE_AFTER_FREE, use->epoch);
        if (!is_new_pair(c, use->call.at, release->call.at)) return;
        Phrase name = buffer_name(buffer);
        Finding *finding =
            finding_new(KIND_USE_AFTER_FREE, place_of(use->call, use->kernel),
                        BY_MODE(use->mode, _("%s reads %s, but %s in another stream does not wait for it"),
                                _("%s writes %s, but %s in another stream does not wait for it"),
                                _("%s updates %s, but %s in another stream does not wait for it")),
                        actor(use->call, use->kernel).text, name.text, release->call.name);
        label_use(finding, use->mode, part_of(buffer, strided_set_next(&use->bytes, 0)), stream_name(&use->stream));
        finding_related(finding, release->call.at, _("%s is freed in %s"), name.text,
                        other_stream_name(&release->stream, &use->stream).text);
        relate_buffer(finding, buffer);
        finding_help(finding,
                     _("free it in the stream that uses it, or make the freeing stream wait with %sStreamWaitEvent"),
                     api_name(c));
        finding_submit(finding, NULL);
        return;
    }
}
