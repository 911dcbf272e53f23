/* services.c - what kernels ask of the runtime: printf, assert, malloc, free and launches. */
#include "device/cpu/address_space.h"
#include "device/cpu/nested.h"
#include "diag/finding.h"
#include "diag/source.h"
#include "os/i18n.h"

#include <pthread.h>
#include <string.h>

/* A GPU keeps a megabyte or so, and loses the rest without a word. */
enum { MAX_OUTPUT_BYTES = 64 << 20, MAX_ASSERT_BYTES = 64 << 10 };

static struct {
    pthread_mutex_t lock;
    uint64_t used;
} heap = {PTHREAD_MUTEX_INITIALIZER, 0};

static const uint8_t *byte_at(const Resident *r, uint32_t thread, uint64_t address) {
    const BlockContext *context = &r->context;
    if (address >> WINDOW_SHIFT == SHARED_WINDOW >> WINDOW_SHIFT) return context->shared + (int32_t)address;
    if (address >> WINDOW_SHIFT != LOCAL_WINDOW >> WINDOW_SHIFT) return device_bytes(address);
    ptrdiff_t word = (int32_t)address >> 2;
    return context->locals + thread / WARP_SIZE * context->local_stride + 4 * (word * WARP_SIZE + thread % WARP_SIZE) +
           address % 4;
}

void read_device(const Resident *r, uint32_t thread, uint64_t address, void *to, size_t size) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)to)[i] = *byte_at(r, thread, address + i);
}

void read_device_string(const Resident *r, uint32_t thread, uint64_t address, size_t limit, Text *to) {
    for (size_t i = 0; i < limit && *byte_at(r, thread, address + i); i++)
        text_append(to, (const char *)byte_at(r, thread, address + i), 1);
}

static void close_part(const Resident *r, Output *output, size_t start) {
    if (output->text.length == start) return;
    if (output->parts.count && VEC_LAST(output->parts).block == r->number)
        VEC_LAST(output->parts).end = output->text.length;
    else
        VEC_ADD(output->parts, (Printed){r->number, start, output->text.length});
}

static uint64_t print(Resident *r, uint32_t thread, uint32_t site, const uint64_t *arguments) {
    Execution *run = r->worker->run;
    Output *output = &r->worker->output, *errors = &r->worker->error_output;
    size_t start = output->text.length, error_start = errors->text.length;
    if (!arguments[0] || run->printed_bytes >= MAX_OUTPUT_BYTES) return UINT64_MAX;
    int count = format_device_printf(r, thread, site, arguments[0], arguments[1], &output->text);
    close_part(r, output, start);
    uint64_t added = output->text.length - start, before = atomic_fetch_add(&run->printed_bytes, added);
    if (before < MAX_OUTPUT_BYTES && before + added >= MAX_OUTPUT_BYTES)
        text_printf(&errors->text, _("heddle: kernel `%s` printed over %d MiB; the rest is left out\n"),
                    run->kernel->traits.name, MAX_OUTPUT_BYTES >> 20);
    close_part(r, errors, error_start);
    return (uint64_t)count;
}

/* __assertfail(condition, file, line, function, character size) */
static void fail_assertion(Resident *r, uint32_t thread, uint32_t site, const uint64_t *arguments) {
    Text condition = {0}, file = {0}, function = {0};
    read_device_string(r, thread, arguments[0], MAX_ASSERT_BYTES, &condition);
    read_device_string(r, thread, arguments[1], MAX_ASSERT_BYTES, &file);
    if (arguments[3]) read_device_string(r, thread, arguments[3], MAX_ASSERT_BYTES, &function);
    Output *errors = &r->worker->error_output;
    size_t start = errors->text.length;
    Dim3 block = r->context.index, position = dim3_position(r->worker->run->launch->block, thread);
    if (start < MAX_ASSERT_BYTES)
        text_printf(&errors->text, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                    text_string(&file), (unsigned)arguments[2], text_string(&function), block.x, block.y, block.z,
                    position.x, position.y, position.z, text_string(&condition));
    close_part(r, errors, start);
    if (r->checker)
        check_fault(r->checker, FAULT_ASSERT, thread / WARP_SIZE, 1U << thread % WARP_SIZE, site, 0, 0,
                    text_string(&condition));
    r->worker->status = MAX(r->worker->status, LAUNCH_ASSERT);
    text_free(&condition);
    text_free(&file);
    text_free(&function);
}

static uint64_t heap_allocate(const Execution *run, uint64_t size, SrcLoc at) {
    pthread_mutex_lock(&heap.lock);
    bool fits = size <= run->launch->heap_size && heap.used + size <= run->launch->heap_size;
    const Allocation *allocation = fits ? allocation_make(MEMORY_HEAP, size, NULL, at) : NULL;
    if (allocation) heap.used += size;
    pthread_mutex_unlock(&heap.lock);
    return allocation ? allocation->base : 0;
}

static bool heap_free(uint64_t address, SrcLoc at) {
    pthread_mutex_lock(&heap.lock);
    Allocation *allocation = allocation_find(address);
    bool is_valid = allocation && allocation->kind == MEMORY_HEAP && allocation->base == address &&
                    !allocation_is_freed(allocation);
    if (is_valid) {
        heap.used -= allocation->size;
        allocation_release(allocation, at);
    }
    pthread_mutex_unlock(&heap.lock);
    return is_valid;
}

/* A GPU traps at a grid-wide barrier that its launch did not provide for. */
static bool is_cooperative(Resident *r, bool must_be, SrcLoc at) {
    const Execution *run = r->worker->run;
    if (run->launch->cooperative || !must_be) return run->launch->cooperative;
    if (r->checker) {
        Finding *finding = finding_new(KIND_LAUNCH_CONFIG, at,
                                       _("kernel `%s` synchronises its grid, but its launch is not cooperative"),
                                       run->kernel->traits.name);
        finding_fact(finding, "note", "%s", _("later calls fail with \"unspecified launch failure\""));
        finding_related(finding, run->launch->at, "%s", _("launched"));
        finding_help(
            finding, "%s",
            _("launch it with cudaLaunchCooperativeKernel, which sees that all its blocks fit on the device at once"));
        finding_submit(finding, NULL);
    }
    worker_stop(r->worker, LAUNCH_TRAP);
}

static _Noreturn void refuse(const Resident *r, uint32_t thread, uint64_t name, SrcLoc at) {
    Text what = {0};
    read_device_string(r, thread, name, MAX_ASSERT_BYTES, &what);
    if (at.file) text_printf(&r->worker->message, "%s:%u: ", source_shown_name(at.file), at.line);
    text_printf(&r->worker->message, _("%s is not supported on the CPU"), text_string(&what));
    text_free(&what);
    worker_stop(r->worker, LAUNCH_CANNOT_RUN);
}

void perform_service(Resident *r, uint32_t warp, uint32_t site_id, uint32_t mask) {
    const Execution *run = r->worker->run;
    const Site *site = &run->code->sites[site_id];
    SrcLoc at = module_location(run->kernel->module->ir, site->place);
    LaneValues *values = r->context.exchange->values;
    FOR_EACH_LANE (lane, mask) {
        uint64_t arguments[] = {values[0].u64[lane], values[1].u64[lane], values[2].u64[lane], values[3].u64[lane]};
        uint32_t thread = warp * WARP_SIZE + lane;
        switch ((Service)site->index) {
        case SERVICE_PRINTF: values[0].u64[lane] = print(r, thread, site_id, arguments); break;
        case SERVICE_ASSERT: fail_assertion(r, thread, site_id, arguments); break;
        case SERVICE_MALLOC: values[0].u64[lane] = heap_allocate(run, arguments[0], at); break;
        case SERVICE_IS_COOPERATIVE: values[0].u64[lane] = is_cooperative(r, arguments[0] != 0, at); break;
        case SERVICE_LAUNCH: nested_enqueue(r, thread, at, arguments); break;
        case SERVICE_LAST_ERROR: values[0].u64[lane] = nested_last_error(r, thread, arguments[0] != 0); break;
        case SERVICE_REFUSE: refuse(r, thread, arguments[0], at);
        case SERVICE_UNIT:
        case SERVICE_MARK: break; /* their hook takes the whole warp */
        case SERVICE_FREE:
            if (arguments[0] && !heap_free(arguments[0], at) && r->checker)
                check_fault(r->checker, FAULT_BAD_FREE, warp, 1U << lane, site_id, 0, 0, NULL);
            break;
        }
    }
    if (site->index == SERVICE_ASSERT && !r->checker) r->worker->run->next_block = run->block_count;
}
