#include "runtime/runtime.h"

#include "base/exit_status.h"
#include "core/call_site.h"
#include "core/python_stack.h"
#include "diag/display.h"
#include "diag/finding.h"
#include "diag/source.h"
#include "diag/unchecked.h"
#include "os/i18n.h"
#include "runtime/allocator.h"
#include "runtime/handlers.h"
#include "runtime/handles.h"
#include "runtime/library_work.h"
#include "runtime/pool_marks.h"
#include "runtime/signals.h"
#include "runtime/stream.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

Runtime runtime;
_Thread_local ApiThread api_thread;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool is_forked_child;

void runtime_lock(void) {
    pthread_mutex_lock(&lock);
    api_thread.depth++;
    thread_view = VIEW_HOST;
}

void runtime_unlock(void) {
    if (!--api_thread.depth) thread_view = VIEW_DEVICE;
    pthread_mutex_unlock(&lock);
}

void runtime_end(int status) {
    if (runtime.process == getpid()) journal_clear_backlogs(); /* heddle has said why it stops */
    if (ftrylockfile(stdout) == 0) fflush(stdout);
    _exit(status);
}

void runtime_cannot_run(const char *format, ...) {
    Text reason = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&reason, format, arguments);
    va_end(arguments);
    display_say("%s", text_string(&reason));
    if (journal_stream_is_diverted()) {
        Text shown = {0};
        text_printf(&shown, "heddle: ");
        display_append_lines(&shown, text_string(&reason));
        text_printf(&shown, "\n");
        journal_add("unshown", json_string(shown.data));
        text_free(&shown);
    }
    text_free(&reason);
    journal_note_cannot_run();
    runtime_end(EXIT_CANNOT_RUN);
}

static const Device *choose_device(void) {
    DeviceChoice asked = runtime.settings.device;
    DeviceChoice choice = runtime.built_for == DEVICE_AUTO ? asked : runtime.built_for;
    if (asked != DEVICE_AUTO && asked != choice)
        runtime_cannot_run("%s", choice == DEVICE_GPU
                                     ? _("this program was built for the GPU; build it again with --device cpu")
                                     : _("this program was built for the CPU; build it again with --device gpu"));
    return runtime.parts.find_device(choice);
}

/* A child's signal handler and its system calls still look up addresses and lines. */
static void before_fork(void) {
    call_sites_freeze();
    buffers_freeze();
}

static void after_fork(void) {
    buffers_thaw();
    call_sites_thaw(false);
}

static void forget_device_in_child(void) {
    buffers_thaw();
    call_sites_thaw(true);
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    is_forked_child = true;
}

static int current_device(void) { return api_thread.device; }
static void set_current_device(int ordinal) { api_thread.device = ordinal; }
static void set_in_driver(bool is_inside) { api_thread.in_driver = is_inside; }
static void note_failure(void) { runtime.ever_failed = true; }
static cudaError_t free_buffer(const void *pointer) { return memory_free(pointer, MEMORY_DEVICE, NULL); }

static cudaError_t allocate_buffer(void **pointer, size_t bytes) {
    return memory_allocate(pointer, MEMORY_DEVICE, bytes, 0, NULL);
}

static const DeviceClient client = {
    .settings = &runtime.settings,
    .identity = &runtime.identity,
    .listeners = &runtime.listeners,
    .current_device = current_device,
    .set_current_device = set_current_device,
    .lock = runtime_lock,
    .unlock = runtime_unlock,
    .set_in_driver = set_in_driver,
    .note_failure = note_failure,
    .explain = api_explain,
    .unsupported = api_stop_unsupported,
    .cannot_run = runtime_cannot_run,
    .end = runtime_end,
    .allocate = allocate_buffer,
    .free = free_buffer,
    .release = memory_release,
    .submit = host_submit,
    .run_library = library_run,
};

static void start_device(void) {
    const Device *device = choose_device();
    Text why_not = {0};
    runtime.checks = runtime.settings.checks;
    if (!device->start(&client, &runtime.device_count, &why_not)) runtime_cannot_run("%s", text_string(&why_not));
    device->identify(&runtime.identity, 0);
    findings_enable(runtime.checks);
    runtime.device = runtime.parts.observe(device);
    runtime.process = getpid();
    if (pthread_atfork(before_fork, after_fork, forget_device_in_child)) out_of_memory();
    signals_catch_faults();
    char *name =
        device->kind == DEVICE_GPU
            ? display_valid_utf8(runtime.identity.name)
            : format_string(PLURAL_("%u worker", "%u workers", runtime.settings.threads), runtime.settings.threads);
    journal_add("device", json_pack("{sisiss}", "device", device->kind, "checks", runtime.checks, "name", name));
    free(name);
}

bool api_begin(const char *name, bool fails_after_fault) {
    ApiThread *thread = &api_thread;
    thread->name = thread->alias ? thread->alias : name;
    thread->alias = NULL;
    if (thread->driver_call)
        thread->name = thread->driver_call;
    else
        thread->uses_runtime = true;
    if (thread->in_host_function || is_forked_child) {
        thread->refusal = is_forked_child ? cudaErrorInitializationError : cudaErrorNotPermitted;
        return false;
    }
    thread->first_unseen_function = next_host_function();
    runtime_lock();
    if (!runtime.device) start_device();
    handlers_stay_in_front();
    marks_catch_up();
    thread->refusal = fails_after_fault ? runtime.sticky : cudaSuccess;
    if (fails_after_fault && !thread->refusal && runtime.device->enter) thread->refusal = runtime.device->enter();
    if (thread->refusal) runtime_unlock();
    return !thread->refusal;
}

static cudaError_t leave(cudaError_t status) {
    ApiThread *thread = &api_thread;
    if (status != cudaSuccess && status != cudaErrorNotReady && !thread->driver_call) thread->last_error = status;
    thread->first_unseen_function = 0;
    thread->located = thread->default_is_per_thread = false;
    return status;
}

static bool is_sticky(cudaError_t status) {
    return status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout || status == cudaErrorAssert ||
           (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure);
}

cudaError_t api_end(cudaError_t status) {
    if (is_sticky(status)) {
        runtime.sticky = status;
        runtime.ever_failed = true;
    }
    runtime_notify((ProgramEvent){.kind = EVENT_CALL_RETURNING});
    runtime_unlock();
    return leave(status);
}

cudaError_t api_refuse(void) { return leave(api_thread.refusal); }

static char *place_prefix(SrcLoc at) {
    return at.file ? format_string("%s:%u: ", source_shown_name(at.file), at.line) : xstrdup("");
}

cudaError_t api_explain(cudaError_t status, const char *why) {
    static SrcLoc last; /* a loop says it once */
    CallSite call = api_call();
    if (!(runtime.checks & CHECK_API) || (last.file && call.at.file == last.file && call.at.line == last.line))
        return status;
    last = call.at;
    char *place = place_prefix(call.at);
    display_say(_("%s%s fails with \"%s\": %s"), place, call.name, cudaGetErrorString(status), why);
    free(place);
    return status;
}

static char *refusal_of_call(const char *why) {
    SrcLoc at = caller_location();
    char *line = source_line(at);
    char *place = place_prefix(at);
    Text message = {0};
    text_printf(&message, _("%s%s is not supported: %s"), place, api_thread.name, why);
    if (line) text_printf(&message, "\n%2u | %s", at.line, line);
    free(place);
    free(line);
    return message.data;
}

void api_stop_unsupported(const char *why) {
    char *message = refusal_of_call(why);
    if (runtime.device && runtime.device->settle)
        runtime.device->settle(); /* earlier launches still get their findings */
    runtime_cannot_run("%s", message);
}

cudaError_t api_lacks(const char *why) {
    static Handles named; /* a loop says it once */
    if (handles_hold(&named, api_thread.name)) return cudaErrorNotSupported;
    handles_add(&named, api_thread.name);
    char *message = refusal_of_call(why);
    char *gap = format_string(_("what needs %s, which is not supported"), api_thread.name);
    display_say("%s", message);
    unchecked_note(NULL, gap);
    journal_add("lacking", json_true());
    free(gap);
    free(message);
    return cudaErrorNotSupported;
}

cudaError_t api_unsupported(const char *why) {
    if (!python_interpreter()) api_stop_unsupported(why);
    return api_lacks(why);
}

cudaError_t device_select(int ordinal) {
    if (!device_exists(ordinal)) return cudaErrorInvalidDevice;
    api_thread.device = ordinal;
    return runtime.device->enter ? runtime.device->enter() : cudaSuccess;
}

cudaError_t device_return(cudaError_t status) {
    device_select(api_thread.home);
    return status;
}

bool api_wants_places(void) {
    return runtime.settings.checks || runtime.settings.wants_launches || runtime.settings.has_timeout;
}

CallSite api_call(void) {
    ApiThread *thread = &api_thread;
    if (!thread->located)
        thread->at = api_wants_places() ? call_location(thread->name, &thread->by_framework) : (SrcLoc){0};
    thread->located = true;
    return (CallSite){thread->name, thread->at};
}

const char *api_prefix(void) { return runtime.speaks_hip ? "hip" : "cuda"; }
