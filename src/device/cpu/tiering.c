/* tiering.c - how much a launch deserves: which variant of its kernel, and whether other threads. */
#include "check/prove/proof.h"
#include "device/cpu/address_space.h"
#include "device/cpu/observing.h"
#include "device/cpu/run.h"
#include "ir/shapes.h"

#include <string.h>

enum { MAX_TINY_INSTRUCTIONS = 4096 }; /* by whole warps: about a microsecond */
/* A long kernel, as from a template library, takes seconds to optimise. Little data is not worth that, until a launch
 * or all of them together turn out slow. */
enum { MIN_BASELINE_INSTRUCTIONS = 1000, MAX_BASELINE_THREADS = 1 << 16, MAX_BASELINE_BYTES = 4 << 20 };
enum { SLOW_LAUNCH_NANOSECONDS = 3000000, SLOW_TOTAL_NANOSECONDS = 2000000000 };

typedef enum { TIER_UNREAD, TIER_AS_NEEDED, TIER_OPTIMISED, TIER_BASELINE } TierChoice;

static TierChoice tier_asked_for(void) {
    static TierChoice known;
    if (known) return known;
    const char *setting = getenv("HEDDLE_HASTY");
    return known = !setting || !*setting ? TIER_AS_NEEDED : strcmp(setting, "1") == 0 ? TIER_BASELINE : TIER_OPTIMISED;
}

static size_t instruction_count(const Function *function) {
    size_t count = 0;
    FOR_EACH (block, function->blocks) count += block->insts.count;
    return count;
}

bool deserves_baseline_tier(const Execution *run) {
    if (tier_asked_for() != TIER_AS_NEEDED) return tier_asked_for() == TIER_BASELINE;
    CpuKernel *kernel = run->kernel;
    if (!kernel->length) kernel->length = instruction_count(kernel->function);
    if (kernel->length < MIN_BASELINE_INSTRUCTIONS || kernel->baseline_nanoseconds > SLOW_TOTAL_NANOSECONDS)
        return false;
    if (guards_every_access(variant_for(run))) return true; /* its time goes into the guards either way */
    kernel->needs_optimising = kernel->needs_optimising || run->block_count > MAX_BASELINE_THREADS / run->threads ||
                               address_space_used() > MAX_BASELINE_BYTES;
    return !kernel->needs_optimising;
}

void note_baseline_time(CpuKernel *kernel, uint64_t nanoseconds) {
    kernel->baseline_nanoseconds += nanoseconds;
    kernel->needs_optimising |= nanoseconds > SLOW_LAUNCH_NANOSECONDS;
}

static bool arguments_may_alias(const Execution *run) {
    enum { MAX_COMPARED = 64 };
    const Allocation *seen[MAX_COMPARED];
    unsigned count = 0;
    FOR_EACH (note, run->kernel->function->notes) {
        uint64_t address = note->is_pointer ? launch_argument(run->launch, note->offset) : 0;
        if (!address) continue;
        const Allocation *allocation = allocation_find(address);
        if (!allocation || count == MAX_COMPARED) return true;
        for (unsigned i = 0; i < count; i++)
            if (seen[i] == allocation) return true;
        seen[count++] = allocation;
    }
    return false;
}

Variant variant_for(const Execution *run) {
    const Launch *launch = run->launch;
    const Proof *proof = run->proof;
    uint32_t flags =
        observing_flags() | (run->launch->is_plain ? VARIANT_PLAIN : 0) | (run->is_baseline ? VARIANT_BASELINE : 0);
    if (launch->huge_buffers || launch->grid.x > max_usual_blocks(launch->block)) flags |= VARIANT_HUGE;
    if (buffers_were_registered()) flags |= VARIANT_NO_MARGINS;
    if (!run->is_baseline && arguments_may_alias(run)) flags |= VARIANT_ALIASED;
    if ((launch->checks || launch->interruptible) && !(proof && proof->is_brief)) flags |= VARIANT_INTERRUPTIBLE;
    if (stress_is_asked()) flags |= VARIANT_STRESSED;
    if (launch->checks && run->kernel->needs_trace) flags |= VARIANT_TAINT;
    return (Variant){launch->block, launch->checks, flags, proof ? proof->origins : 0};
}

bool cpu_launch_is_tiny(const CpuKernel *kernel, const Launch *launch) {
    if (!kernel->variants.count || stress_is_asked()) return false;
    uint64_t path = VEC_LAST(kernel->variants)->info->longest_path, blocks = dim3_volume(launch->grid);
    uint64_t warps = ROUND_UP(dim3_volume(launch->block), WARP_SIZE) / WARP_SIZE;
    return path && blocks <= MAX_TINY_INSTRUCTIONS / (warps * path);
}
