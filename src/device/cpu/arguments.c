/* arguments.c - what the buffers that a launch is given mean for how it runs. */
#include "check/conflicts.h"
#include "device/cpu/run.h"

#include <string.h>

enum { MIN_LARGE_BYTES = 16 << 20, MIN_LARGE_THREADS = 1 << 14 };

static uint64_t address_of(const Execution *run, Origin origin) {
    if (origin.kind == ORIGIN_ARGUMENT) return launch_argument(run->launch, origin.index);
    return origin.kind == ORIGIN_VARIABLE ? run->kernel->module->addresses[origin.index] : 0;
}

/* What the compiled code does about either gains nothing in a small launch. */
void describe_buffers(Execution *run) {
    run->large_buffers = run->privatised_buffers = 0;
    if (run->block_count * run->threads < MIN_LARGE_THREADS && !stress_is_asked()) return;
    for (uint32_t i = 0; i < run->code->info->origin_count; i++) {
        Origin origin = run->code->origins[i];
        const Allocation *allocation = origin.kind == ORIGIN_ARGUMENT ? allocation_find(address_of(run, origin)) : NULL;
        if (!allocation) continue;
        uint64_t bit = argument_bit(origin.index);
        if (allocation->size >= MIN_LARGE_BYTES || stress_is_asked()) run->large_buffers |= bit;
        if (allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_MANAGED) run->privatised_buffers |= bit;
    }
}

static bool host_may_watch(const Allocation *allocation, bool has_system_scope) {
    return allocation && allocation_is_host_visible(allocation) &&
           (allocation->kind != MEMORY_MANAGED || has_system_scope);
}

bool talks_to_host_memory(const Execution *run) {
    const Compiled *code = run->code;
    bool has_system_fence = false, talks_anywhere = false, talks = false;
    const Site *end = code->sites + code->info->site_count;
    for (const Site *site = code->sites; site < end; site++)
        has_system_fence |= site->op == OP_FENCE && site->mods & MOD_SYSTEM_SCOPE;
    if (!code->talks_to_host && !has_system_fence) return false;
    bool has_system_scope = has_system_fence || code->has_system_atomics;
    for (const Site *site = code->sites; site < end && !talks; site++) {
        if (!site->elements || !(site->spaces & SPACE_GLOBAL)) continue;
        const Allocation *allocation = allocation_find(address_of(run, code->origins[site->origin]));
        bool may_talk = has_system_fence || site_may_talk_to_host(site);
        talks = (may_talk || site->flags & SITE_SIGNALS) && host_may_watch(allocation, has_system_scope);
        talks_anywhere |= !allocation && may_talk;
    }
    Allocations all = talks_anywhere && !talks ? allocations_live() : (Allocations){0};
    FOR_EACH (allocation, all) talks |= host_may_watch(*allocation, has_system_scope);
    VEC_FREE(all);
    return talks;
}

/* A GPU lets kernels use registered memory by its host address. Here it has another. */
uint8_t *translate_registered(const CpuKernel *kernel, const uint8_t *arguments) {
    uint8_t *translated = NULL;
    FOR_EACH (note, kernel->function->notes) {
        uint64_t address = 0;
        memcpy(&address, arguments + note->offset, note->size);
        address -= device_offset();
        const Allocation *allocation = note->is_pointer ? allocation_find(address) : NULL;
        if (!allocation || allocation->kind != MEMORY_REGISTERED || allocation_is_freed(allocation)) continue;
        if (!translated)
            translated = memcpy(xcalloc(kernel->traits.argument_bytes, 1), arguments, kernel->traits.argument_bytes);
        memcpy(translated + note->offset, &address, sizeof address);
    }
    return translated;
}
