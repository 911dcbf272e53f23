/* order.c - the order that a client gives its streams. A call is noted once it has returned, so with several threads
 * heddle may take more to be ordered than is, but never less. */
#include "api/proxy/proxy.h"
#include "core/output.h"

static VEC(void *) captures; /* the streams in which they began */

bool is_capturing(void) { return captures.count; }

Stream *proxy_stream(void *handle) {
    if (is_capturing()) return NULL;
    Stream *stream = stream_find(handle);
    unsigned flags = 0;
    return stream || ask.cuStreamGetFlags(handle, &flags) ? stream : stream_adopt(handle, flags, (CallSite){0});
}

static void learn(Goal goal) {
    host_learn(&goal.clock);
    clock_free(&goal.clock);
    output_flush(goal.milestone.number);
}

void note_unknown_order(void) { learn(device_goal()); }

void note_unknown_write(uint64_t address) {
    note_escape(address);
    note_unknown_order();
}

void note_unknown_work(void) {
    note_escape_of_all();
    note_unknown_order();
}

/* Meanwhile the checks could not allocate, and other streams' calls go unnoted. */
void note_capture(void *stream, bool begins) {
    if (begins) VEC_ADD(captures, stream);
    for (size_t i = 0; i < captures.count && !begins; i++) {
        if (captures.items[i] != stream) continue;
        captures.items[i] = captures.items[--captures.count];
        break;
    }
    note_unknown_order();
}

void note_unseen_work(void *stream) {
    Stream *known = proxy_stream(stream);
    if (known) stream_pass(known);
}

void note_record(void *event, void *stream) {
    Stream *known = proxy_stream(stream);
    if (!known) return;
    Event *recorded = event_find(event);
    stream_pass(known);
    clock_assign(&(recorded ? recorded : event_adopt(event, 0))->clock, &known->clock);
}

void note_await(void *stream, void *event) {
    Stream *known = proxy_stream(stream);
    const Event *recorded = event_find(event);
    if (known && recorded) clock_join(&known->clock, &recorded->clock);
    if (known) stream_pass(known);
}

void note_stream_wait(void *stream) {
    const Stream *known = proxy_stream(stream);
    if (known) learn(stream_goal(known));
}

void note_event_wait(void *event) {
    const Event *recorded = event_find(event);
    if (recorded) learn(event_goal(recorded));
}

void note_device_wait(void) { learn(current_device_goal()); }

void note_stream_destroyed(void *stream) {
    Stream *known = (uintptr_t)stream > (uintptr_t)cudaStreamPerThread ? stream_find(stream) : NULL;
    if (!known) return;
    api_thread.device = known->device;
    if (current_gpu()->checker) gpu_checker_forget_streams(current_gpu()->checker);
    stream_forget(known);
}

void note_event_destroyed(void *event) {
    Event *known = event_find(event);
    if (known) event_forget(known);
}
