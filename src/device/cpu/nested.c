#include "device/cpu/nested.h"

#include "core/changes.h"
#include "diag/unchecked.h"
#include "options/groups.h"
#include "os/i18n.h"

#include <pthread.h>

enum { MAX_DEPTH = 1024, MAX_BLOCK_Z = 64, MAX_GRID_YZ = 65535, MAX_SHARED = 48 << 10 };
enum { INVALID_CONFIGURATION = 9, TOO_DEEP = 65, INVALID_FUNCTION = 98 }; /* as in cudaError_t */
enum { TAIL_STREAM = 3, MAX_COMPARED_FOOTPRINTS = 1 << 13 };

/* As in include/heddle/device/launches.h. */
typedef struct {
    Dim3 grid, block;
    uint64_t dynamic_shared, stream;
} NestedConfiguration;

typedef struct {
    uint64_t attempt, block, number;
    uint32_t thread, error;
    CpuKernel *kernel; /* NULL: it was refused */
    NestedConfiguration shape;
    uint8_t *arguments;
    SrcLoc at;
} Child;

typedef VEC(Child) Children;

static struct {
    pthread_mutex_t lock;
    Children children;
    unsigned depth;
} pending = {.lock = PTHREAD_MUTEX_INITIALIZER};

static CpuKernel *kernel_at(CpuModule *module, uint64_t address) {
    uint64_t index = address - FUNCTION_WINDOW;
    if (index >= module->ir->functions.count) return NULL;
    return cpu_module_kernel(module, module->ir->functions.items[index].symbol);
}

static uint32_t refusal(const CpuKernel *kernel, NestedConfiguration shape) {
    if (!kernel) return INVALID_FUNCTION;
    if (pending.depth >= MAX_DEPTH) return TOO_DEEP;
    uint32_t most = kernel->traits.max_threads ? kernel->traits.max_threads : MAX_BLOCK_THREADS;
    bool block_fits = MAX(shape.block.x, shape.block.y) <= most && shape.block.z <= MAX_BLOCK_Z &&
                      dim3_volume(shape.block) - 1 < most;
    bool grid_fits =
        shape.grid.x <= INT32_MAX && MAX(shape.grid.y, shape.grid.z) <= MAX_GRID_YZ && dim3_volume(shape.grid);
    bool shared_fits =
        shape.dynamic_shared <= MAX_SHARED && shape.dynamic_shared + kernel->traits.static_shared <= MAX_SHARED;
    return block_fits && grid_fits && shared_fits ? 0 : INVALID_CONFIGURATION;
}

static uint8_t *collect_arguments(const Resident *r, uint32_t thread, const KernelTraits *traits, uint64_t pointers) {
    uint8_t *bytes = xcalloc(traits->argument_bytes + sizeof(uint64_t), 1);
    for (size_t i = 0; i < traits->argument_count; i++) {
        uint64_t address = 0;
        read_device(r, thread, pointers + i * sizeof address, &address, sizeof address);
        read_device(r, thread, address, bytes + traits->arguments[i].offset, traits->arguments[i].size);
    }
    return bytes;
}

void nested_enqueue(const Resident *r, uint32_t thread, SrcLoc at, const uint64_t *arguments) {
    const Execution *run = r->worker->run;
    Child child = {.attempt = run->serial, .block = r->number, .thread = thread, .at = at};
    read_device(r, thread, arguments[1], &child.shape, sizeof child.shape);
    CpuKernel *kernel = kernel_at(run->kernel->module, arguments[0]);
    child.error = refusal(kernel, child.shape);
    if (!child.error) {
        child.kernel = kernel;
        if (r->checker) check_launch(r->checker, thread);
        child.arguments = collect_arguments(r, thread, &kernel->traits, arguments[2]);
    }
    pthread_mutex_lock(&pending.lock);
    child.number = pending.children.count;
    VEC_ADD(pending.children, child);
    pthread_mutex_unlock(&pending.lock);
}

uint64_t nested_last_error(const Resident *r, uint32_t thread, bool clears) {
    uint32_t error = 0;
    pthread_mutex_lock(&pending.lock);
    FOR_EACH (child, pending.children) {
        if (!child->error || child->attempt != r->worker->run->serial || child->block != r->number ||
            child->thread != thread)
            continue;
        error = child->error;
        if (clears) child->error = 0;
    }
    pthread_mutex_unlock(&pending.lock);
    return error;
}

static int compare_children(const void *left, const void *right) {
    const Child *a = left, *b = right;
    if ((a->shape.stream == TAIL_STREAM) != (b->shape.stream == TAIL_STREAM))
        return a->shape.stream == TAIL_STREAM ? 1 : -1;
    if (a->block != b->block) return a->block < b->block ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static void append_text(Text *to, const Text *more) {
    if (more->length) text_append(to, more->data, more->length);
}

static void run_child(const Launch *parent, const Child *child, LaunchResult *total) {
    Launch launch = *parent;
    launch.grid = child->shape.grid;
    launch.block = child->shape.block;
    launch.dynamic_shared = (uint32_t)child->shape.dynamic_shared;
    launch.arguments = child->arguments;
    launch.at = child->at;
    launch.cooperative = false;
    launch.concurrent = true; /* with its siblings */
    LaunchResult result = {0};
    changes_note(NULL); /* what its parent and its siblings wrote is noted only at the end */
    cpu_kernel_run(child->kernel, &launch, &result);
    total->status = result.status;
    append_text(&total->message, &result.message);
    append_text(&total->output, &result.output);
    append_text(&total->error_output, &result.error_output);
    total->found_errors |= result.found_errors;
    total->lost_stores |= result.lost_stores;
    total->signalling.fences |= result.signalling.fences;
    total->signalling.waits |= result.signalling.waits;
    FOR_EACH (footprint, result.footprints) VEC_ADD(total->footprints, *footprint);
    result.footprints.count = 0;
    launch_result_free(&result);
}

static bool changes_any(const Footprint *writer, const Footprint *other) {
    return strided_set_overlap(&writer->written, &other->written).end ||
           strided_set_overlap(&writer->written, &other->read).end ||
           strided_set_overlap(&writer->written, &other->updated).end ||
           strided_set_overlap(&writer->updated, &other->read).end;
}

/* Whether the footprints from `latest` on may conflict with those in [first, end). */
static bool may_conflict(const LaunchResult *result, size_t first, size_t end, size_t latest) {
    const Footprint *all = result->footprints.items;
    if (end - first > MAX_COMPARED_FOOTPRINTS) return true;
    for (size_t i = latest; i < result->footprints.count; i++)
        for (size_t j = first; j < end; j++)
            if (all[i].allocation == all[j].allocation &&
                (changes_any(&all[i], &all[j]) || changes_any(&all[j], &all[i])))
                return true;
    return false;
}

/* Streams and events are not followed in kernels, so only a block's own default stream is known to order them. */
static bool follows_in_stream(const Child *child, const Child *before) {
    return child->block == before->block && !child->shape.stream && !before->shape.stream;
}

static void note_unordered(const Execution *run, const char *format) {
    const char *name = run->kernel->traits.name;
    char *message = format_string(format, name);
    unchecked_note(name, message);
    free(message);
}

void nested_run(const Execution *run, LaunchResult *result) {
    Children children = pending.children;
    if (!children.count) return;
    pending.children = (Children){0};
    qsort(children.items, children.count, sizeof *children.items, compare_children);
    pending.depth++;
    size_t first = result->footprints.count, unordered_end = first;
    const Child *before = NULL;
    bool has_gap = false, meets_parent = false;
    FOR_EACH (child, children) {
        if (child->kernel && child->attempt == run->serial && result->status == LAUNCH_OK) {
            size_t latest = result->footprints.count;
            if (before && !follows_in_stream(child, before)) unordered_end = latest;
            run_child(run->launch, child, result);
            if (child->shape.stream != TAIL_STREAM) {
                has_gap = has_gap || may_conflict(result, first, unordered_end, latest);
                meets_parent = meets_parent || (run->may_race_children && may_conflict(result, 0, first, latest));
            }
            before = child;
        }
        free(child->arguments);
    }
    if (run->launch->checks & CHECK_RACE) {
        if (has_gap) note_unordered(run, _("races between the launches that kernel `%s` makes"));
        if (meets_parent) note_unordered(run, _("races between kernel `%s` and the launches that it makes"));
    }
    pending.depth--;
    VEC_FREE(children);
}
