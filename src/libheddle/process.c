/* process.c - hands the parts of libheddle.so to each other when it is loaded, and ends the run when the program exits.
 */
#include "api/mpi/calls.h"
#include "check/watch/watch.h"
#include "core/output.h"
#include "device/cpu/capability.h"
#include "device/cpu/cpu_device.h"
#include "device/gpu/driver/probe.h"
#include "device/gpu/gpu.h"
#include "diag/display.h"
#include "diag/source.h"
#include "diag/unchecked.h"
#include "libheddle/listeners.h"
#include "libheddle/malloc.h"
#include "os/i18n.h"
#include "runtime/runtime.h"
#include "runtime/signals.h"
#include "runtime/stream.h"
#include "supervise/session.h"
#include "tools/dump/record.h"
#include "tools/gdb/debugger.h"
#include "tools/gdb/synchronous.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    int status;
    unsigned steps;
} ending;

/* Runs at the later of two steps, and so after all of the program's exit handlers and static destructors. If the
 * program links this library, its exit handler comes last; if it was loaded with dlopen, its destructor does. */
static void finish(void) {
    if (++ending.steps < 2) return;
    if (runtime.process != getpid() || api_thread.in_host_function) return;
    runtime_lock();
    /* A GPU's driver has shut down by now, and has waited for its kernels. */
    if (runtime.device->kind == DEVICE_CPU && runtime.device->wait(device_goal().milestone)) runtime.ever_failed = true;
    if (!runtime.ever_failed) runtime_notify((ProgramEvent){.kind = EVENT_EXITING, .status = ending.status});
    journal_clear_backlogs();
    output_flush(UINT64_MAX);
    runtime_unlock();
}

__attribute__((destructor)) static void note_unloading(void) {
    if (runtime.settings.checks) gpu_note_unseen_work();
    finish();
}

static void note_exit(int status, void *unused) {
    (void)unused;
    ending.status = status;
    finish();
}

/* See heddle/architecture.h. */
HEDDLE_API void heddle_note_architecture(int architecture);
void heddle_note_architecture(int architecture) { capability_raise(architecture); }

/* See heddle/left_out.h. */
HEDDLE_API void heddle_note_left_out(const char *place, int architecture, int own);
void heddle_note_left_out(const char *place, int architecture, int own) {
    if (!runtime.settings.checks) return;
    char *message = format_string(_("the code for sm_%d at %s, since __CUDA_ARCH__ is %d0 on the CPU"), architecture,
                                  source_shown_name(place), own);
    unchecked_note(NULL, message);
    free(message);
}

static void end_for_lack_of_memory(void) {
    journal_note_cannot_run();
    runtime_end(EXIT_CANNOT_RUN);
}

static void *allocate_or_end(size_t bytes) { return xrealloc(NULL, bytes, 1); }

/* Jansson would leave out whatever it has no memory for, and a finding with it. */
static void guard_allocations(void) {
    json_malloc_t allocate;
    json_free_t release;
    json_get_alloc_funcs(&allocate, &release);
    if (allocate == malloc) json_set_alloc_funcs(allocate_or_end, release);
    out_of_memory_ends_with(end_for_lack_of_memory);
}

/* Since glibc 2.32. */
extern char never_had_threads __asm__("__libc_single_threaded") __attribute__((weak, visibility("default")));

static bool has_one_thread(void) {
    struct stat tasks; /* a folder has two links, and one for each folder in it */
    return &never_had_threads ? never_had_threads : stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

/* Without `heddle run`, the environment gives the options. */
static void start_alone(const char *const argv[]) {
    RunOptions options;
    Text error = {0};
    run_options_init(&options, 0);
    if (run_options_read_environment(&options, &error)) run_options_spare(&options, argv, &error);
    if (error.length) runtime_cannot_run("%s", text_string(&error));
    runtime.settings = (RunSettings){.device = options.device, .checks = options.checks, .threads = options.threads};
    if (options.checks || options.reports.count || options.profile || options.timeout > 0) {
        if (has_one_thread()) {
            session_supervise_self(&options);
            runtime.supervised = journal_attach(&runtime.settings);
        } else {
            display_say(_("loaded into a program that has threads: use `heddle run` for a report, a time limit or an "
                          "exit status"));
        }
    }
    run_options_free(&options);
}

static const Device *find_device(DeviceChoice choice) {
    GpuInfo gpu;
    Text ignored = {0};
    bool is_gpu = choice == DEVICE_AUTO ? gpu_probe(&gpu, &ignored) : choice == DEVICE_GPU;
    text_free(&ignored);
    return is_gpu ? &gpu_device : &cpu_device;
}

static const Device *observe(const Device *device) {
    device = mpi_wrap(dump_wrap(synchronous_wrap(device)));
    listeners_start(device);
    return device;
}

__attribute__((constructor)) static void start(int argc, const char *const argv[]) {
    (void)argc;
    runtime.parts = (RuntimeParts){find_device, observe, debugger_image};
    cpu_debugger = &gdb_debugger;
    guard_allocations();
    errno = 0;
    source_remember_directory();
    runtime.supervised = journal_attach(&runtime.settings);
    if (errno == ENOMEM) out_of_memory(); /* rather than run unchecked */
    if (!runtime.supervised) start_alone(argv);
    if (runtime.settings.checks & (CHECK_API | CHECK_MEMORY)) malloc_start_noting();
    /* Modules are loaded before there is a device. */
    if (runtime.settings.checks & CHECK_RACE) VEC_ADD(runtime.listeners, (Listener){watch_notify, NULL});
    journal_add("loaded", json_integer(getpid()));
    if (runtime.supervised) signals_catch_stops();
    if (on_exit(note_exit, NULL)) out_of_memory();
}
