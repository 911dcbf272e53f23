/* results.c - turns the records that a kernel left on the device into the faults that findings are made of. */
#include "check/gpu/context.h"
#include "os/i18n.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_STRING_BYTES = 4096, LOCAL_ARRAY_SHIFT = 20 };

typedef struct {
    GpuChecker *checker;
    const InFlight *inflight;
    Scene scene;
    const Results *results;
} Reader;

static const Witness *lowest_witness(const Results *results, uint32_t record) {
    const Witness *lowest = &results->records[record].witness;
    for (uint32_t i = 0; i < MIN(results->setup.witness_count, MAX_WITNESSES); i++)
        if (results->witnesses[i].record == record && results->witnesses[i].thread - 1 < lowest->thread - 1)
            lowest = &results->witnesses[i];
    return lowest;
}

static char *device_string(const Reader *r, uint64_t address) {
    const Allocation *holder = allocation_find(address);
    size_t length = holder ? MIN(holder->base + holder->size - address, MAX_STRING_BYTES) : 0;
    char *text = xcalloc(length + 1, 1);
    if (length) r->checker->machine->download(text, address, length);
    return text;
}

/* An access record has only the low bits of its block. Blocks start in order, so the nearest is the likeliest. */
static ThreadId other_thread_near(const Reader *r, ThreadId recorded, ThreadId own) {
    uint64_t period = ((r->results->setup.block_mask >> BLOCK_SHIFT) + 1) << THREAD_BITS;
    uint64_t nearest = recorded + (own + period / 2 > recorded ? (own + period / 2 - recorded) / period * period : 0);
    return nearest >> THREAD_BITS < dim3_volume(r->scene.launch->grid) ? nearest : nearest - period;
}

/* A GPU's addresses are mapped in the host too, but closed. */
static bool address_is_readable(uint64_t address) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return false;
    bool is_readable = syscall(SYS_write, ends[1], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return is_readable;
}

/* The device knew only that the address is in no allocation. */
static void explain_wild_address(Fault *fault) {
    uint64_t address = (uint64_t)fault->offset;
    bool is_hosts = !allocation_find(address) && address_is_readable(address);
    fault->object = is_hosts ? (Object){.kind = OBJECT_HOST} : object_near(address);
    if (is_hosts) fault->kind = FAULT_HOST_POINTER;
    if (!fault->object.allocation) return;
    int64_t *offsets[] = {&fault->offset, &fault->low, &fault->high};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) *offsets[i] -= (int64_t)fault->object.base;
    fault->kind = fault->offset < 0 ? FAULT_BEFORE_START : FAULT_PAST_END;
}

static void find_object(const Reader *r, Fault *fault, uint32_t number) {
    const ObjectTable *table = &r->inflight->table;
    Origin origin = r->scene.origins[r->scene.sites[fault->site].origin];
    if (number && number < table->entries.count) {
        fault->object = table->entries.items[number].object;
        fault->object_may_be_written = table->entries.items[number].may_write;
    } else if (fault->kind <= FAULT_MISALIGNED) {
        fault->object = object_of_origin(&r->scene, origin);
        fault->object.base = LOCAL_WINDOW + ((uint64_t)origin.index << LOCAL_ARRAY_SHIFT);
    } else if (fault->kind == FAULT_INVALID_POINTER) {
        explain_wild_address(fault);
    }
    if (fault->object.kind == OBJECT_FREED) fault->kind = FAULT_FREED;
}

/* As CUDA's own message has it. */
static void say_assertion(const Reader *r, const Fault *fault, Text *to) {
    const Launch *launch = r->scene.launch;
    char *file = device_string(r, (uint64_t)fault->offset), *function = device_string(r, fault->other_thread);
    Dim3 block = dim3_position(launch->grid, fault->first >> THREAD_BITS),
         thread = dim3_position(launch->block, fault->first % MAX_THREADS);
    text_printf(to, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
                r->scene.sites[fault->site].place.line, function, block.x, block.y, block.z, thread.x, thread.y,
                thread.z, fault->text);
    free(file);
    free(function);
}

static void add_fault(const Reader *r, uint32_t index, Faults *faults, LaunchResult *result) {
    const FaultRecord *record = &r->results->records[index];
    const Witness *witness = lowest_witness(r->results, index);
    Fault fault = {.kind = (FaultKind)((record->key >> KEY_KIND_SHIFT) - 1),
                   .site = (uint32_t)(record->key >> KEY_SITE_SHIFT) & TAINT_SITE,
                   .other_site = witness->other_site,
                   .first = ~record->first,
                   .last = record->last,
                   .other_thread = witness->other_thread,
                   .count = MAX(record->count, 1),
                   .low = (int64_t)(~record->low ^ SIGN_BIT),
                   .high = (int64_t)(record->high ^ SIGN_BIT),
                   .offset = witness->offset,
                   .detail = witness->detail};
    if (fault.site >= r->scene.site_count || fault.other_site >= r->scene.site_count || !witness->thread) return;
    find_object(r, &fault, (uint32_t)(record->key % MAX_OBJECTS));
    if (fault.kind == FAULT_RACE) {
        fault.first = witness->thread - 1;
        fault.other_thread = other_thread_near(r, fault.other_thread, fault.first);
    }
    if (fault.kind == FAULT_ASSERT) {
        fault.text = device_string(r, fault.detail);
        say_assertion(r, &fault, &result->error_output);
    }
    if (fault.kind == FAULT_ASSERT || fault.kind == FAULT_TRAP)
        result->status = MAX(result->status, fault.kind == FAULT_ASSERT ? LAUNCH_ASSERT : LAUNCH_TRAP);
    faults_add(faults, &fault);
    free(fault.text);
}

static void note_gaps(const InFlight *inflight, const Setup *setup) {
    const struct {
        bool happened;
        const char *format;
    } gaps[] = {
        {setup->gaps & GAP_FAULTS, _("further faults in kernel %s, which has too many in one launch")},
        {setup->suspects, _("what may be a fault in kernel %s, whose launch could not be made again")},
        {setup->has_given_up, _("the rest of a launch of kernel %s, which made too many faulty accesses")},
        {setup->gaps & GAP_TIMES,
         _("some data races in kernel %s, which passes too many barriers, `__syncwarp` or fences")},
        {setup->gaps & GAP_BLOCKS, _("some data races in kernel %s, which has too many blocks to tell apart")},
        {setup->gaps & GAP_FLAGS, _("data races in kernel %s between accesses that a flag or a lock may order")},
        {setup->gaps & GAP_LOCAL, _("what kernel %s read from a local array, which may be unwritten")},
        {setup->gaps & GAP_LOCAL_TAINT, _("undefined values and NaNs that kernel %s keeps in a local array")},
    };
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (gaps[i].happened) note_unchecked_in_kernel(inflight->name, gaps[i].format);
}

void clear_records(const GpuChecker *checker, const InFlight *inflight) {
    size_t start = offsetof(Setup, is_ending);
    if (inflight->signals->has_faults) checker->machine->clear(inflight->results + start, sizeof(Results) - start);
    inflight->signals->has_faults = false;
}

void report_inflight(GpuChecker *checker, const InFlight *inflight, LaunchResult *result) {
    if (!inflight->signals->has_faults) return;
    Results *results = aligned_alloc(_Alignof(Results), sizeof *results);
    if (!results) out_of_memory();
    Reader r = {checker,
                inflight,
                {&inflight->kernel->checked, &inflight->launch, inflight->lowered->sites,
                 inflight->prepared->module->origins.items, inflight->lowered->site_count},
                results};
    Faults faults = {0};
    bool is_read = checker->machine->download(results, inflight->results, sizeof *results);
    for (uint32_t i = 0; is_read && i < MAX_RECORDS; i++)
        if (results->records[i].key) add_fault(&r, i, &faults, result);
    if (is_read && results->setup.has_given_up) result->status = MAX(result->status, LAUNCH_ILLEGAL_ADDRESS);
    if (is_read) note_gaps(inflight, &results->setup);
    faults_sort(&faults);
    if (faults.count) submit_findings(&r.scene, &faults, result);
    if (!checker->failure) checker->failure = result->status;
    clear_records(checker, inflight);
    faults_free(&faults);
    free(results);
}
