/* memory.c - a record for each of a client's allocations, and for each tensor that its pool hands out. A tensor takes
 * the place of the allocation around it.
 * Unseen work can write a buffer only if it has the address. So a buffer counts as written from the moment that its
 * address escapes: as an argument of an unchecked kernel, or among the words that the host uploads. */
#include "api/proxy/proxy.h"
#include "check/host/calls.h"
#include "diag/unchecked.h"
#include "os/i18n.h"

#include <string.h>

static struct {
    uint64_t lowest, highest; /* of all addresses so far, which most words of an argument lie outside */
    uint64_t last_id, escaped_id;
    bool any_has_map;
} seen = {.lowest = UINT64_MAX};

static void mark_written(Buffer *buffer) {
    buffer->proxy.is_blank = false;
    if (buffer->allocation.init.bits) init_map_fill(&buffer->allocation.init);
}

void note_escape(uint64_t address) {
    Allocation *allocation = address >= seen.lowest && address <= seen.highest ? allocation_find(address) : NULL;
    if (allocation) mark_written(buffer_of(allocation));
}

void note_escapes_in(const void *words, size_t bytes) {
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        note_escape(word);
    }
}

void note_escape_of_all(void) {
    seen.escaped_id = seen.last_id;
    if (!seen.any_has_map) return;
    Allocations all = allocations_live();
    FOR_EACH (allocation, all) mark_written(buffer_of(*allocation));
    VEC_FREE(all);
    seen.any_has_map = false;
}

void note_untracked_memory(void) {
    if (runtime.checks) unchecked_note(NULL, _("pinned memory, and other memory that heddle did not see allocated"));
}

/* A map takes time to make, and most tensors never meet a checked kernel. */
void spell_out_blank(Buffer *buffer) {
    bool is_blank = buffer->proxy.is_blank && buffer->allocation.id > seen.escaped_id;
    buffer->proxy.is_blank = false;
    seen.any_has_map = true;
    if (is_blank && gpu_memory_type(buffer->allocation.base) == cudaMemoryTypeDevice)
        runtime_notify((ProgramEvent){.kind = EVENT_ALLOCATED, .buffer = buffer});
}

/* A checked kernel may reach a buffer that it was not given. */
static void follow_launches(void *unused, const ProgramEvent *event) {
    (void)unused;
    if (event->kind != EVENT_RAN || !event->result) return;
    if (event->result->writes_unseen) note_escape_of_all();
    FOR_EACH (footprint, event->result->footprints) buffer_of(footprint->allocation)->proxy.is_blank = false;
}

void memory_start(void) { VEC_ADD(runtime.listeners, (Listener){follow_launches, NULL}); }

static void end_buffer(Buffer *buffer, CallSite call, Stream *stream) {
    Operation release = {.kind = OPERATION_FREE, .call = call, .buffer = buffer, .is_stream_ordered = stream != NULL};
    if (stream) stream_order(stream, &release);
    pieces_forget(buffer, VIEW_HOST);
    buffer->release = call;
    buffer->freed = true;
    operation_finish(&runtime.listeners, &release, NULL);
    clock_free(&release.after);
    clock_free(&release.known);
}

static void end_buffers(uint64_t base, uint64_t size) {
    for (Buffer *buffer; (buffer = buffer_overlapping(base, size));) end_buffer(buffer, (CallSite){0}, NULL);
}

void forget_memory(uint64_t base, uint64_t size) {
    if (!size) return;
    end_buffers(base, size);
    buffers_forget(base, size);
}

void memory_forget_context(void) {
    Buffers live = buffers_live();
    FOR_EACH (entry, live)
        if ((*entry)->device == api_thread.device) forget_memory((*entry)->allocation.base, (*entry)->allocation.size);
    VEC_FREE(live);
}

static Buffer *adopt(uint64_t base, uint64_t size, MemoryKind kind) {
    end_buffers(base, size);
    Buffer *buffer = buffer_new(kind, size, proxy_call());
    buffer->allocation.base = base;
    buffer->device = api_thread.device;
    buffer->is_frameworks = buffer->is_open_to_peers = buffer->proxy.is_adopted = true;
    buffer->proxy.is_blank = kind == MEMORY_DEVICE;
    buffer_publish(buffer);
    seen.lowest = MIN(seen.lowest, base);
    seen.highest = MAX(seen.highest, base + size);
    seen.last_id = buffer->allocation.id;
    return buffer;
}

void note_allocated(uint64_t base, uint64_t size, MemoryKind kind, uint64_t pitch, uint64_t row_bytes) {
    if (!size) return;
    Buffer *buffer = adopt(base, size, kind);
    buffer->allocation.pitch = pitch;
    buffer->row_bytes = row_bytes;
}

/* A graph's memory comes and goes unseen. */
void note_allocated_in_stream(uint64_t base, uint64_t size, void *stream) {
    note_unseen_work(stream);
    if (is_capturing())
        forget_memory(base, size);
    else
        note_allocated(base, size, MEMORY_DEVICE, 0, 0);
}

/* What the driver has freed, it may have handed out again in a way that the proxy does not follow. */
Buffer *tracked_buffer(uint64_t address) {
    Buffer *buffer = buffer_of(allocation_find(address));
    if (!buffer || !buffer->freed || !buffer->proxy.is_adopted || buffer->proxy.is_in_pool ||
        gpu_memory_type(address) == cudaMemoryTypeUnregistered)
        return buffer;
    buffers_forget(buffer->allocation.base, buffer->allocation.size);
    return NULL;
}

static Buffer *allocation_at(uint64_t base) {
    Buffer *buffer = tracked_buffer(base);
    buffer = buffer ? buffer_whole(buffer) : NULL;
    return buffer && buffer->allocation.base == base && !buffer->proxy.is_in_pool ? buffer : NULL;
}

void note_freed(uint64_t base) {
    Buffer *buffer = allocation_at(base);
    uint64_t start = 0;
    size_t size = 0;
    if (base) note_device_wait();
    if (buffer && buffer->freed)
        check_bad_free(runtime.checker, base, MEMORY_DEVICE, buffer, 0);
    else if (buffer)
        end_buffer(buffer, proxy_call(), NULL);
    else if (!ask.cuMemGetAddressRange(&start, &size, base) && start == base)
        forget_memory(base, size);
}

void note_freed_in_stream(uint64_t base, void *stream) {
    Buffer *buffer = allocation_at(base);
    if (buffer && !buffer->freed) end_buffer(buffer, proxy_call(), proxy_stream(stream));
}

/* For a framework's pool, from any thread. `name` must last. */
HEDDLE_API void heddle_proxy_take(const char *name, uint64_t base, uint64_t size, int device);
/* `sees_all`: every tensor of that pool is told of, so a use of these addresses before the next is a mistake. */
HEDDLE_API void heddle_proxy_return(const char *name, uint64_t base, bool sees_all);
HEDDLE_API void heddle_proxy_note_unmarked_tensors(void);

void heddle_proxy_note_unmarked_tensors(void) {
    unchecked_note(NULL, _("the exact bounds of tensors, since g++ cannot build heddle's hook for this PyTorch"));
}

void heddle_proxy_take(const char *name, uint64_t base, uint64_t size, int device) {
    if (!size || !proxy_enter(name, false, true)) return;
    api_thread.device = device;
    if (device_exists(device)) adopt(base, size, MEMORY_DEVICE)->proxy.is_in_pool = true;
    proxy_leave();
}

void heddle_proxy_return(const char *name, uint64_t base, bool sees_all) {
    if (!proxy_enter(name, false, false)) return;
    Buffer *buffer = buffer_overlapping(base, 1);
    if (buffer && buffer->proxy.is_in_pool && sees_all)
        end_buffer(buffer, proxy_call(), NULL);
    else if (buffer && buffer->proxy.is_in_pool)
        forget_memory(base, buffer->allocation.size);
    proxy_leave();
}
