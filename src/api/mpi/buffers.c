#include "api/mpi/buffers.h"

#include "check/host/words.h"
#include "check/watch/watch.h"
#include "core/call_site.h"
#include "core/changes.h"
#include "runtime/runtime.h"
#include "runtime/stream.h"

static void report_device_pointer(const Handover *handover) {
    static _Thread_local CallSite last; /* wording a finding reads the source, which a loop should not wait for */
    CallSite call = {handover->call, call_location(handover->call, NULL)};
    if (call.name == last.name && call.at.file == last.at.file && call.at.line == last.at.line) return;
    last = call;

    Phrase name = argument_name(call, handover->argument, buffer_name(handover->buffer).text);
    Finding *finding =
        finding_new(KIND_DEVICE_POINTER, place_of(call, NULL),
                    _("%s is given %s, which is device memory, but this MPI is not CUDA-aware"), call.name, name.text);
    finding_label(finding, 0, handover->is_written ? _("MPI writes it on the host") : _("MPI reads it on the host"));
    finding_fact(finding, "note",
                 _("on a GPU the call crashes, hangs or moves wrong data, depending on the transport"));
    relate_buffer(finding, handover->buffer);
    if (handover->is_written)
        finding_help(finding, _("receive into a host array, then upload it with %sMemcpy"), api_prefix());
    else
        finding_help(finding, _("copy it to a host array with %sMemcpy, and send that"), api_prefix());
    finding_help(finding, _("or use an MPI that was built with support for GPUs"));
    finding_submit(finding, NULL);
}

/* MPI knows nothing of streams, so it uses device memory as the host would. */
static void touch_first_byte(const Handover *handover) {
    Operation *touch = operation_new(OPERATION_HOST_TOUCH, 0);
    touch->call.at = call_location(handover->call, NULL);
    touch->buffer = buffer_whole(handover->buffer);
    touch->offset = handover->first_byte - touch->buffer->allocation.base;
    touch->length = 1;
    touch->is_write = handover->is_written;
    host_submit(touch);
}

/* On the CPU heddle gives MPI the bytes behind the pointer, so that no rank is left waiting for one that crashed. */
static uint64_t hand_over_device_memory(const Handover *handover, bool may_wait) {
    bool on_cpu = runtime.device->kind == DEVICE_CPU, is_checked = runtime.checks & CHECK_API;
    bool is_refused = on_cpu ? handover->support != SUPPORT_CUDA : handover->support == SUPPORT_NONE;
    if (is_refused && !is_checked) return 0;
    if (may_wait && (on_cpu || is_refused) && runtime.device->settle) runtime.device->settle();
    if (is_refused)
        report_device_pointer(handover);
    else if (may_wait && handover->first_byte && runtime.checks & CHECK_RACE)
        touch_first_byte(handover);
    return on_cpu ? device_offset() : 0;
}

uint64_t mpi_hand_over(const Handover *handover) {
    Buffer *buffer = handover->buffer;
    bool is_host_visible = buffer_is_host_visible(buffer);
    changes_lose_track(&buffer->allocation); /* a request or a window may write it at any later time */
    /* The system, or another rank, may move the bytes, and would fail on a page that is watched. */
    if (is_host_visible && handover->first_byte) {
        watch_before_system_call(as_pointer(handover->first_byte), 1, handover->is_written);
        watch_after_system_call();
    }
    if (api_thread.in_host_function && is_host_visible) watch_open_for_now(buffer->host_base);
    if (api_thread.in_host_function) return is_host_visible ? 0 : hand_over_device_memory(handover, false);

    runtime_lock();
    if (is_host_visible) watch_give_up(buffer, handover->outlasts_call);
    uint64_t shift = is_host_visible ? 0 : hand_over_device_memory(handover, true);
    submit_mark_as_written(runtime.checker, buffer); /* what MPI writes is written, and what it sends is read */
    runtime_unlock();
    return shift;
}
