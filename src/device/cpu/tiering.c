/* tiering.c - how much a launch deserves: which variant of its kernel, and whether other threads.
 * There are two ways to save compiling. Baseline code is hardly optimised. General code serves many variants. */
#include "check/prove/arithmetic.h"
#include "check/prove/proof.h"
#include "device/cpu/address_space.h"
#include "device/cpu/debugger.h"
#include "device/cpu/observing.h"
#include "device/cpu/run.h"
#include "ir/shapes.h"
#include "options/groups.h"
#include "os/clock.h"

#include <string.h>

/* In instructions of whole warps: about the five microseconds that it takes to hand work to a thread and hear back. */
enum { WORK_PER_WORKER = 1 << 15, GUARDED_WEIGHT = 8 };
enum { MAX_TINY_PATH = 4096 }; /* a longer kernel may need more stack than the program's thread has */
/* A long kernel, as from a template library, takes seconds to optimise. Little data is not worth that, until a launch
 * or all of them together turn out slow. */
enum { MIN_BASELINE_INSTRUCTIONS = 1000, MAX_BASELINE_THREADS = 1 << 16, MAX_BASELINE_BYTES = 4 << 20 };
enum { SLOW_LAUNCH_NANOSECONDS = 3000000, SLOW_TOTAL_NANOSECONDS = 2000000000 };

/* A program with more kernels than this is a library's test or a framework, most of whose kernels run only briefly. */
enum { MANY_KERNELS = 16, MAX_COLD_THREADS = 1 << 20 };

/* In general code, for each variant that the kernel already has. */
enum { HOT_NANOSECONDS = 250000 };
/* What optimising takes, roughly. */
enum { COMPILER_START_NANOSECONDS = 30000000, COMPILE_NANOSECONDS_PER_INSTRUCTION = 300000 };
enum { CHECKED_COMPILE_WEIGHT = 4 };
/* Tensor cores keep hundreds of values live, which is slow to optimise, and baseline code runs them half as fast. So it
 * stays for this share of that time, which an autotuner's trials do not reach. */
enum { COMPILE_NANOSECONDS_PER_MATRIX_OPERATION = 40000000, MATRIX_BASELINE_SHARE = 8 };
/* Not a round size, or widths that do not divide it would fall on the other side. */
enum { MAX_ANY_PROOF_THREADS = 350000 };
enum { MIN_BLOCKS_TO_SWITCH = 4 }; /* for each worker */

typedef enum { TIER_UNREAD, TIER_AS_NEEDED, TIER_OPTIMISED, TIER_BASELINE, TIER_SWITCHING } TierChoice;

static TierChoice tier_asked_for(void) {
    static TierChoice known;
    if (known) return known;
    const char *setting = getenv("HEDDLE_HASTY");
    if (!setting || !*setting) return known = TIER_AS_NEEDED;
    return known = strcmp(setting, "1") == 0   ? TIER_BASELINE
                   : strcmp(setting, "2") == 0 ? TIER_SWITCHING
                                               : TIER_OPTIMISED;
}

static atomic_uint kernels_launched;

static bool has_many_kernels(void) { return kernels_launched > MANY_KERNELS; }

static void measure(CpuKernel *kernel) {
    FOR_EACH_INST (inst, kernel->function) {
        kernel->length++;
        kernel->matrix_operations += inst->op == OP_MATRIX;
    }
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

/* What the launch can reach. */
static bool has_much_data(const Execution *run) {
    if (address_space_used() <= MAX_BASELINE_BYTES) return false;
    uint64_t bytes = 0;
    FOR_EACH (note, run->kernel->function->notes) {
        const Allocation *buffer =
            note->is_pointer ? allocation_find(launch_argument(run->launch, note->offset)) : NULL;
        bytes += buffer ? buffer->size : 0;
    }
    return !bytes || bytes > MAX_BASELINE_BYTES || run->kernel->summary.loads_pointers;
}

static HazardSet safe_hazards(const Execution *run) {
    CpuKernel *kernel = run->kernel;
    if (!(run->launch->checks & CHECK_NUMERIC) || run->launch->is_plain) return 0;
    if (!kernel->arithmetic) kernel->arithmetic = arithmetic_prover_new(kernel->module->ir, kernel->function);
    return prove_arithmetic(kernel->arithmetic, run->launch);
}

static Variant variant_for(const Execution *run) {
    const Launch *launch = run->launch;
    const Proof *proof = run->proof;
    uint32_t flags = observing_flags() | (run->launch->is_plain ? VARIANT_PLAIN : 0);
    if (launch->huge_buffers || launch->grid.x > max_usual_blocks(launch->block)) flags |= VARIANT_HUGE;
    if (buffers_were_registered()) flags |= VARIANT_NO_MARGINS;
    if (arguments_may_alias(run)) flags |= VARIANT_ALIASED;
    if ((launch->checks || launch->interruptible) && !(proof && proof->is_brief)) flags |= VARIANT_INTERRUPTIBLE;
    flags |= following_flags(run);
    if (launch->checks && run->kernel->needs_masks && !(flags & VARIANT_TAINT)) flags |= VARIANT_MASKED;
    if (proof && proof->excuses_races) flags |= VARIANT_RACY;
    if (stress_is_asked()) flags |= VARIANT_STRESSED;
    return (Variant){launch->block,
                     launch->checks,
                     flags,
                     proof ? proof->origins : 0,
                     proof ? proof->partly : (ProvedProperties){0},
                     safe_hazards(run)};
}

static bool has_more_threads(const Execution *run, uint64_t than) { return run->block_count > than / run->threads; }

static bool has_had_one_shape(const Execution *run) {
    FOR_EACH (demand, run->kernel->demands)
        if (memcmp(&(*demand)->variant.block, &run->launch->block, sizeof(Dim3)) != 0) return false;
    return true;
}

/* Blocks of one row keep their wide accesses. A large launch that needs no guard does not pay for passing them by. */
static Variant general_variant(const Execution *run, Variant variant, bool is_baseline) {
    if (is_baseline) variant.safe_hazards = 0;
    bool keeps_shape = (variant.checks && run->kernel->summary.checks_need_shape) ||
                       (is_baseline && tier_asked_for() == TIER_AS_NEEDED && has_had_one_shape(run));
    if (!keeps_shape) variant.block = variant.block.y * variant.block.z == 1 ? (Dim3){0, 1, 1} : (Dim3){0, 0, 0};
    variant.flags |= VARIANT_ALIASED | (variant.checks ? VARIANT_INTERRUPTIBLE : 0);
    if (variant.checks && !(variant.flags & VARIANT_TAINT) &&
        !(variant.proved == ALL_ORIGINS && has_more_threads(run, MAX_ANY_PROOF_THREADS))) {
        variant.flags |= VARIANT_ANY_PROOF;
        variant.proved = 0;
        variant.partly = (ProvedProperties){0};
    }
    return variant;
}

static Demand *demand_for(CpuKernel *kernel, Variant variant) {
    FOR_EACH (known, kernel->demands)
        if (memcmp(&(*known)->variant, &variant, sizeof variant) == 0) return *known;
    if (!kernel->demands.count && !switch_is_on("HEDDLE_FEW_KERNELS")) kernels_launched++;
    Demand *demand = *VEC_PUSH(kernel->demands, xcalloc(1, sizeof(Demand)));
    demand->variant = variant;
    if (tier_asked_for() == TIER_AS_NEEDED) demand->optimised = kernel_cached(kernel, variant);
    return demand;
}

static uint64_t optimising_nanoseconds(const CpuKernel *kernel) {
    return COMPILER_START_NANOSECONDS + kernel->length * COMPILE_NANOSECONDS_PER_INSTRUCTION +
           kernel->matrix_operations * COMPILE_NANOSECONDS_PER_MATRIX_OPERATION;
}

/* How long one of many kernels stays in a lower tier. */
static uint64_t cold_nanoseconds(const Execution *run) {
    bool is_costly = run->launch->checks && run->kernel->length >= MIN_BASELINE_INSTRUCTIONS;
    return optimising_nanoseconds(run->kernel) * (is_costly ? CHECKED_COMPILE_WEIGHT : 1);
}

/* Enough to leave slow code between two of them. */
static bool has_many_blocks(const Execution *run) {
    return run->block_count >= (uint64_t)MIN_BLOCKS_TO_SWITCH * run->launch->threads;
}

static bool deserves_baseline_code(const Execution *run) {
    if (tier_asked_for() != TIER_AS_NEEDED) return tier_asked_for() == TIER_BASELINE;
    CpuKernel *kernel = run->kernel;
    bool is_cold = has_many_kernels() && kernel->baseline_nanoseconds < cold_nanoseconds(run);
    if (is_cold && !has_more_threads(run, MAX_COLD_THREADS) && (has_many_blocks(run) || !has_much_data(run)))
        return true;
    if (kernel->length < MIN_BASELINE_INSTRUCTIONS || kernel->baseline_nanoseconds > SLOW_TOTAL_NANOSECONDS)
        return false;
    if (masks_every_access(run->demand->variant)) return true; /* its time goes into the guards either way */
    if (guards_every_access(run->demand->variant)) return kernel->baseline_nanoseconds < optimising_nanoseconds(kernel);
    if (kernel->matrix_operations)
        return kernel->baseline_nanoseconds < optimising_nanoseconds(kernel) / MATRIX_BASELINE_SHARE;
    kernel->needs_optimising =
        kernel->needs_optimising || has_more_threads(run, MAX_BASELINE_THREADS) || has_much_data(run);
    return !kernel->needs_optimising;
}

/* Whether a launch can stop between two blocks, and go on or start again in other code. */
static bool can_switch(const Execution *run, const Compiled *code) {
    const KernelSummary *summary = &run->kernel->summary;
    return !code->waits && !code->talks_to_host && !summary->uses_heap && !summary->launches && !observing_flags() &&
           !cpu_is_debugged();
}

/* Whether it could turn out long, with no way out. */
static bool is_risky(const Execution *run) {
    const Compiled *earlier = VEC_LAST(run->kernel->variants);
    return has_much_data(run) && (!can_switch(run, earlier) || (!has_many_blocks(run) && !earlier->info->longest_path));
}

/* Whether it is like the last launch, but for its proof, and that took so long with guards that this would be hot. */
static bool is_hot_at_once(const Execution *run, uint64_t nanoseconds) {
    const CpuKernel *kernel = run->kernel;
    return memcmp(&VEC_LAST(kernel->variants)->variant.block, &run->launch->block, sizeof(Dim3)) == 0 &&
           kernel->block_nanoseconds > nanoseconds * GUARDED_WEIGHT / run->block_count;
}

/* Most kernels have only one variant, so the first is compiled for itself. Among many kernels, the proofs of one that
 * needs guards change with nearly every size. */
static bool deserves_general_code(const Execution *run, bool is_baseline) {
    if (tier_asked_for() != TIER_AS_NEEDED) return tier_asked_for() != TIER_OPTIMISED;
    const Demand *demand = run->demand;
    uint64_t siblings = 0;
    FOR_EACH (other, run->kernel->demands) {
        bool is_alike =
            !(((*other)->variant.flags ^ demand->variant.flags) & ~(uint32_t)(VARIANT_INTERRUPTIBLE | VARIANT_ALIASED));
        siblings += is_alike && (is_baseline ? (*other)->has_own_baseline : (*other)->optimised != NULL);
    }
    if (is_baseline)
        return !demand->has_own_baseline && (siblings || (has_many_kernels() && guards_some_accesses(demand->variant)));
    uint64_t hot = has_many_kernels() ? cold_nanoseconds(run) : siblings * HOT_NANOSECONDS;
    return siblings && demand->nanoseconds < hot && !is_hot_at_once(run, hot) && !is_risky(run);
}

const Compiled *choose_code(Execution *run, Text *error) {
    CpuKernel *kernel = run->kernel;
    Variant variant = variant_for(run);
    Demand *demand = run->demand = demand_for(kernel, variant);
    if (demand->optimised) return demand->optimised;
    if (!kernel->length) measure(kernel);
    bool is_baseline = !run->needs_top_tier && deserves_baseline_code(run);
    bool is_general = !run->needs_top_tier && deserves_general_code(run, is_baseline);
    if (!is_baseline && !is_general) return demand->optimised = kernel_compiled(kernel, variant, error);
    demand->has_own_baseline |= !is_general;
    if (is_general) variant = general_variant(run, variant, is_baseline);
    if (is_baseline) variant.flags |= VARIANT_BASELINE | VARIANT_ALIASED;
    const Compiled *code = kernel_compiled(kernel, variant, error);
    if (!code || !(variant.flags & VARIANT_ANY_PROOF)) return code;
    if (demand->general.info != code->info) {
        free((void *)demand->general.sites);
        demand->general = compiled_under_proof(code, demand->variant);
    }
    return &demand->general;
}

uint64_t patience_for(const Execution *run) {
    if (run->demand->optimised || tier_asked_for() == TIER_BASELINE || !can_switch(run, run->code)) return 0;
    if (tier_asked_for() == TIER_SWITCHING) return 1;
    uint64_t cost = has_many_kernels() ? cold_nanoseconds(run) : optimising_nanoseconds(run->kernel);
    return masks_every_access(run->demand->variant) && run->code->variant.flags & VARIANT_BASELINE
               ? MAX(cost, SLOW_TOTAL_NANOSECONDS)
               : cost;
}

void stop_if_too_slow(Execution *run) {
    enum { MIN_SAMPLE_SHARE = 8 }; /* the first blocks also wait for pages and for workers */
    uint64_t elapsed = clock_nanoseconds() - run->started, next = run->next_block;
    if (next >= run->block_count || elapsed < run->patience / MIN_SAMPLE_SHARE ||
        (double)elapsed * (double)(run->block_count - next) < (double)run->patience * (double)next)
        return;
    next = atomic_exchange(&run->next_block, run->block_count);
    if (next < run->block_count) run->stopped_at = next;
}

void note_lower_tier_time(Execution *run) {
    uint64_t nanoseconds = clock_nanoseconds() - run->started;
    run->needs_top_tier = run->stopped_at != 0;
    if (run->code->variant.flags & VARIANT_BASELINE) {
        run->kernel->baseline_nanoseconds += nanoseconds;
        run->kernel->needs_optimising |= nanoseconds > SLOW_LAUNCH_NANOSECONDS;
    } else {
        run->demand->nanoseconds += nanoseconds;
    }
}

/* At most, in instructions of whole warps. UINT64_MAX if that is not known. */
static uint64_t work_of(const Compiled *code, const Launch *launch) {
    uint64_t warps = ROUND_UP(dim3_volume(launch->block), WARP_SIZE) / WARP_SIZE, work = 0;
    uint64_t path = (uint64_t)code->info->longest_path * (code->info->has_shadows ? GUARDED_WEIGHT : 1);
    bool is_known =
        path && !stress_is_asked() && !__builtin_mul_overflow(warps * path, dim3_volume(launch->grid), &work);
    return is_known ? work : UINT64_MAX;
}

unsigned workers_deserved(const Execution *run) {
    uint64_t worthwhile = work_of(run->code, run->launch) / WORK_PER_WORKER + 1;
    return (unsigned)MIN(worthwhile, MIN(run->launch->threads, run->block_count));
}

bool cpu_launch_is_tiny(const CpuKernel *kernel, const Launch *launch) {
    const Compiled *code = kernel->variants.count ? VEC_LAST(kernel->variants) : NULL;
    return code &&
           code->info->longest_path <=
               (code->variant.flags & VARIANT_BASELINE ? MIN_BASELINE_INSTRUCTIONS : MAX_TINY_PATH) &&
           work_of(code, launch) < WORK_PER_WORKER;
}
