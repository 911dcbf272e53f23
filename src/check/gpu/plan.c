/* plan.c - decides how a launch is checked: by which proof, with which shadows, and in which variant of its kernel. */
#include "check/gpu/plan.h"
#include "check/prove/ranges.h"
#include "options/groups.h"
#include "os/i18n.h"

#include <string.h>

/* Below this many steps of a thread, tracing costs less than waiting to learn whether it is needed. */
#define MIN_UNTRACED_STEPS 2e8
/* Beside libraries the host must wait at once, and so loses all its lead over the device. */
#define MIN_UNTRACED_STEPS_BESIDE_LIBRARIES 1e10
/* Nor is a larger kernel compiled again to spare those waits, or given more access records. */
enum { MAX_BRISK_INSTRUCTIONS = 1500, MAX_BRISK_CELL_BYTES = 8 << 20 };
/* Nor is a copy of the input worth more than this for each thread, or in more pieces. */
enum { MAX_COPIED_PER_THREAD = 256, ALWAYS_COPIED = 8 << 20, MAX_COPIED_RANGES = 16 };
/* Copying a byte takes about as long as tracing this many instructions of one thread. */
enum { TRACED_STEPS_PER_COPIED_BYTE = 6, STEPS_PER_PROVED_STEP = 4 };

void note_unchecked_in(const LaunchPlan *plan, const char *format) {
    note_unchecked_in_kernel(plan->kernel->function->name, format);
}

const ProvedBuffer *proved_buffer(const LaunchPlan *plan, const TableEntry *entry) {
    if (!plan->proof) return NULL;
    FOR_EACH (buffer, plan->proof->buffers)
        if ((*buffer)->allocation == entry->object.allocation) return *buffer;
    return NULL;
}

/* What passes through may write anywhere in its object, before the kernel's own loads. */
static void fill_what_is_written_unseen(const LaunchPlan *plan) {
    const Module *module = plan->prepared->module;
    Scene scene = {.kernel = &plan->kernel->checked, .launch = plan->launch};
    for (uint32_t i = 1; i < module->origins.count; i++) {
        Object object = plan->prepared->features.writes & origin_bit(i)
                            ? object_of_origin(&scene, module->origins.items[i])
                            : (Object){0};
        if (object.kind == OBJECT_GLOBAL) init_map_fill(&object.allocation->init);
    }
    Allocations all = plan->prepared->features.writes_anywhere ? allocations_live() : (Allocations){0};
    FOR_EACH (allocation, all) init_map_fill(&(*allocation)->init);
    VEC_FREE(all);
}

static TableRequest request_for(const LaunchPlan *plan) {
    return (TableRequest){plan->checker,
                          plan->kernel,
                          plan->prepared,
                          plan->launch,
                          plan->checks,
                          plan->proof ? plan->proof->origins : 0,
                          plan->proof ? plan->proof->partly.race_free : 0};
}

/* The shared memory of a kernel of Thrust's or CUB's is that library's own affair, and most of its accesses. Guards for
 * it would take the driver minutes to compile. */
static void trust_shared_memory(LaunchPlan *plan) {
    const Module *module = plan->prepared->module;
    plan->widened_proof = plan->proof ? *plan->proof : (Proof){0};
    plan->proof = &plan->widened_proof;
    for (uint32_t i = 1; i < MIN(module->origins.count, MAX_BOUNDS); i++)
        if (origin_space(module, i) == SPACE_SHARED) plan->widened_proof.origins |= origin_bit(i);
}

static void list_objects(LaunchPlan *plan) {
    if (plan->kernel->is_library_kernel) trust_shared_memory(plan);
    plan->is_wholly_proved = plan->proof && plan->proof->origins == ALL_ORIGINS;
    TableRequest request = request_for(plan);
    VEC_FREE(plan->table.entries);
    plan->table = object_table_new(&request);
}

static bool needs_trace(const LaunchPlan *plan) { return plan->follows & FOLLOW_ALL || plan->kernel->is_always_traced; }

/* Such code only asks for the trace, when a value matters. */
static unsigned followed_untraced(const LaunchPlan *plan) {
    const Features *f = &plan->prepared->features;
    unsigned possible = plan->checks & CHECK_NUMERIC && f->stores_results ? FOLLOW_NONFINITE : 0;
    if (plan->checks & CHECK_SYNC && f->summary.shuffles)
        possible |= FOLLOW_CONSTANT_MASKS | FOLLOW_PARTIAL_MASKS | FOLLOW_WHOLE_MASKS;
    return plan->may_repeat ? possible & (plan->follows | FOLLOW_CONSTANT_MASKS) : 0;
}

static bool needs_taints(const LaunchPlan *plan) {
    const Features *features = &plan->prepared->features;
    return (plan->checks & CHECK_NUMERIC && features->stores_results) ||
           (plan->checks & CHECK_SYNC && features->summary.shuffles) || plan->table.loads_unwritten;
}

ByteRanges ranges_to_copy(const LaunchPlan *plan, const TableEntry *entry, ByteRange *whole) {
    const ProvedBuffer *proved = proved_buffer(plan, entry);
    *whole = (ByteRange){0, entry->object.size};
    if (proved && proved->changed.count <= MAX_COPIED_RANGES) return proved->changed;
    if (proved) *whole = (ByteRange){proved->changed.items[0].begin, VEC_LAST(proved->changed).end};
    return (ByteRanges){whole, 1, 1};
}

static const Function *prepared_function(const LaunchPlan *plan) {
    return &plan->prepared->module->functions.items[plan->kernel->function - plan->kernel->module->ir->functions.items];
}

static size_t count_instructions(const LaunchPlan *plan) {
    size_t count = 0;
    FOR_EACH (block, prepared_function(plan)->blocks) count += block->insts.count;
    return count;
}

/* Of all threads together, or 0 if there is no telling. */
static double steps_of(const LaunchPlan *plan) {
    if (prepared_function(plan)->loops.count || plan->prepared->features.summary.makes_calls)
        return plan->proof && plan->proof->is_brief ? MAX(plan->proof->work, 1) * STEPS_PER_PROVED_STEP : 0;
    return (double)count_instructions(plan) * (double)dim3_volume(plan->launch->grid) *
           (double)dim3_volume(plan->launch->block);
}

/* A trace that may meet an undefined value takes every guard. */
static bool is_cheaper_to_trace(const LaunchPlan *plan, uint64_t copied_bytes) {
    if (stress_is_asked() || plan->kernel->is_library_kernel || plan->table.loads_unwritten) return false;
    double steps = steps_of(plan);
    return steps && steps < (double)copied_bytes * TRACED_STEPS_PER_COPIED_BYTE;
}

/* Marks the input that a second attempt would need back, and says whether there can be one. */
static bool plan_copies(LaunchPlan *plan) {
    const Features *f = &plan->prepared->features;
    const Launch *launch = plan->launch;
    if (f->summary.prints || f->summary.uses_heap || f->waits || f->summary.reads_clock || f->writes ||
        f->writes_anywhere || plan->table.writes_anywhere || plan->table.uses_host_memory)
        return false;
    bool has_cells = false; /* those cost more than a copy, and a conflict filter can take their place */
    FOR_EACH (entry, plan->table.entries) has_cells |= entry->cell_bytes != 0;
    /* Else only a launch that has gone out of bounds is repeated, and only if it would make the same stores again. */
    bool is_worth_copies = has_cells || needs_taints(plan) || stress_is_asked();
    uint64_t bytes = 0;
    FOR_EACH (entry, plan->table.entries) {
        if (entry->object.kind != OBJECT_GLOBAL || !entry->may_write) continue;
        const ProvedBuffer *proved = proved_buffer(plan, entry);
        entry->needs_copy =
            proved ? proved->needs_restoring
                   : is_worth_copies || entry->may_read || f->observes_atomics || plan->table.has_everything;
        bool is_exact = proved && !proved->has_gaps && proved->changed.count <= MAX_COPIED_RANGES;
        if (entry->needs_copy && !is_exact && launch->concurrent) return false;
        ByteRanges copied = ranges_to_copy(plan, entry, &(ByteRange){0});
        bytes += entry->needs_copy && !entry->cell_bytes ? ranges_size(&copied) : 0;
    }
    if (!has_cells && is_cheaper_to_trace(plan, bytes)) return false;
    return !is_worth_copies ? !bytes
                            : bytes <= ALWAYS_COPIED + dim3_volume(launch->grid) * dim3_volume(launch->block) *
                                                           MAX_COPIED_PER_THREAD;
}

static bool is_small(const LaunchPlan *plan) {
    double steps = is_wholly_proved(plan) ? steps_of(plan) : 0;
    return steps && steps < (plan->checker->has_libraries ? MIN_UNTRACED_STEPS_BESIDE_LIBRARIES : MIN_UNTRACED_STEPS);
}

/* Where no proof says that it is small, its earlier launches may. */
static bool is_brisk(const LaunchPlan *plan) {
    const GuardedKernel *kernel = plan->kernel;
    if (!pace_is_brisk(&kernel->pace, plan->launch) || kernel->is_library_kernel || plan->table.loads_unwritten ||
        plan->prepared->features.summary.makes_calls || stress_is_asked())
        return false;
    uint64_t cell_bytes = 0;
    FOR_EACH (entry, plan->table.entries) cell_bytes += entry->cell_bytes;
    return cell_bytes <= MAX_BRISK_CELL_BYTES && count_instructions(plan) <= MAX_BRISK_INSTRUCTIONS;
}

static void drop_bits_that_do_not_fit(LaunchPlan *plan) {
    FOR_EACH (entry, plan->table.entries) {
        Allocation *allocation =
            entry->object.kind == OBJECT_GLOBAL && !entry->is_proved ? entry->object.allocation : NULL;
        if (!allocation || !allocation->init.bits || mirror_update(plan->checker, allocation)) continue;
        init_map_fill(&allocation->init);
        note_unchecked_in(plan, _("unwritten memory in kernel %s, whose shadow does not fit on the GPU"));
    }
}

/* false: not even the table of objects fits. */
static bool find_room(LaunchPlan *plan) {
    TableRequest request = request_for(plan);
    drop_bits_that_do_not_fit(plan);
    for (ShadowLevel level = plan->may_repeat ? WITH_ALL : WITHOUT_COPIES; level < SHADOW_LEVELS; level++) {
        object_table_lay_out(&plan->table, &request, level);
        if (!workspace_find(plan->checker, ordering_stream(plan), plan->table.bytes)) continue;
        plan->may_repeat &= level == WITH_ALL;
        if (plan->table.lacks_cells)
            note_unchecked_in(plan,
                              _("data races in global memory in kernel %s, whose shadow does not fit on the GPU"));
        if (level == WITHOUT_SLOTS)
            note_unchecked_in(
                plan,
                _("races and unwritten bytes in the shared memory of kernel %s, whose shadow does not fit on the GPU"));
        return true;
    }
    return false;
}

static GuardVariant variant_for(const LaunchPlan *plan, bool tracks_taint) {
    const ObjectTable *table = &plan->table;
    const Launch *launch = plan->launch;
    GuardVariant variant;
    memset(&variant, 0, sizeof variant); /* it is compared as bytes */
    variant.block = launch->block;
    variant.checks = plan->checks & ~(unsigned)CHECK_API;
    variant.proved = plan->proof ? plan->proof->origins : 0;
    if (plan->proof && !tracks_taint) variant.partly = plan->proof->partly;
    variant.unresolved = table->unresolved;
    variant.raced = table->raced;
    variant.unwritten = table->unwritten;
    variant.sampled = table->sampled;
    variant.contested = table->contested;
    variant.copied = table->copied;
    if (plan->checks & CHECK_NUMERIC && plan->kernel->hazards)
        variant.safe_hazards = prove_arithmetic(plan->kernel->arithmetic_prover, launch) & plan->kernel->hazards;
    variant.filtering = table->filtering;
    variant.tracks_taint = tracks_taint;
    variant.follows = followed_untraced(plan);
    variant.interruptible = launch->interruptible && !(plan->proof && plan->proof->is_brief);
    variant.barriers_agree = plan->proof && plan->proof->barriers_agree;
    variant.uses_slots = table->slot_count > 0;
    /* Blocks that wait for each other must all be there. */
    uint64_t processors =
        launch->cooperative || plan->prepared->features.waits ? plan->checker->machine->processors() : 0;
    uint64_t each = processors ? ROUND_UP(dim3_volume(launch->grid), processors) / processors : 0;
    if (each > 1 && each <= plan->checker->machine->occupancy(plan->queued.job)) variant.least_blocks = (uint32_t)each;
    return variant;
}

static bool changes_nothing(const LaunchPlan *plan, const GuardVariant *variant) {
    const Features *f = &plan->prepared->features;
    const GuardedKernel *kernel = plan->kernel;
    bool has_hazards = plan->checks & CHECK_NUMERIC && !kernel->is_library_kernel &&
                       (kernel->hazards & ~variant->safe_hazards || kernel->callees_have_hazards);
    return is_wholly_proved(plan) && !plan->may_repeat && !has_hazards && !needs_taints(plan) &&
           !variant->interruptible && !f->summary.prints && !f->summary.stops &&
           !(plan->checks & CHECK_SYNC && f->summary.has_collectives) &&
           !(plan->checks & CHECK_INIT && (f->summary.has_local_arrays || f->uses_unassigned));
}

static const char *find_variant(LaunchPlan *plan, const GuardVariant *variant) {
    FOR_EACH (known, plan->kernel->variants)
        if (memcmp(&(*known)->variant, variant, sizeof *variant) == 0) plan->lowered = *known;
    if (plan->lowered) return plan->lowered->problem;
    gpu_checker_settle(plan->checker, UINT64_MAX);
    if (inflight_may_be_waiting(plan->checker)) return _("which cannot be loaded while another waits");
    Lowered *lowered = xcalloc(1, sizeof *lowered);
    memcpy(&lowered->variant, variant, sizeof *variant);
    Text ptx = {0}, error = {0};
    Addresses variables = {0};
    lower_kernel(plan->kernel, plan->prepared, lowered, &ptx, &variables);
    lowered->code = plan->checker->machine->load(ptx.data, plan->kernel->function->symbol, &variables, &error);
    if (!lowered->code)
        lowered->problem = format_string(_("whose checked form the driver refuses (%s)"), text_string(&error));
    VEC_ADD(plan->kernel->variants, lowered);
    plan->lowered = lowered;
    text_free(&ptx);
    text_free(&error);
    VEC_FREE(variables);
    return lowered->problem;
}

static bool widen_stack(GpuChecker *checker) {
    if (checker->machine->widen_stack(false)) return true;
    gpu_checker_settle(checker, UINT64_MAX);
    return checker->machine->widen_stack(!inflight_may_be_waiting(checker));
}

static void prove(LaunchPlan *plan) {
    plan->proof = plan->launch->is_plain ? NULL : pace_prove(&plan->kernel->pace, plan->kernel->prover, plan->launch);
    list_objects(plan);
}

/* An undefined value may be copied into any object, so following one takes every guard. */
const char *plan_launch(LaunchPlan *plan) {
    fill_what_is_written_unseen(plan);
    plan->lowered = NULL;
    if (plan->launch->is_plain && !plan->kernel->is_library_kernel) plan->follows |= FOLLOW_ALL;
    prove(plan);
    if (plan_is_premature(plan)) {
        gpu_checker_settle(plan->checker, UINT64_MAX);
        prove(plan);
    }
    /* A trace also tells where an index overflowed, which is worth no copy. */
    bool may_want_trace = needs_taints(plan) || (plan->checks & CHECK_MEMORY && !is_wholly_proved(plan));
    bool is_worth_repeating = stress_is_asked() || (may_want_trace && !is_small(plan));
    bool starts_traced = needs_trace(plan) || (is_worth_repeating && is_brisk(plan));
    plan->may_repeat = is_worth_repeating && !starts_traced && plan_copies(plan);
    bool may_trace = !plan->kernel->is_library_kernel || needs_trace(plan) || is_wholly_proved(plan);
    bool needs_room = !is_wholly_proved(plan) || plan->may_repeat, has_room = !needs_room || find_room(plan);
    if (has_room && may_trace && !plan->may_repeat && plan->table.loads_unwritten && plan->proof) {
        plan->proof = NULL;
        list_objects(plan);
        if (plan_is_premature(plan)) gpu_checker_settle(plan->checker, UINT64_MAX);
        has_room = find_room(plan);
    }
    if (!has_room) return _("whose shadow does not fit on the GPU");
    bool tracks_taint =
        (needs_taints(plan) || (starts_traced && !is_wholly_proved(plan))) && may_trace && !plan->may_repeat;
    GuardVariant variant = variant_for(plan, tracks_taint);
    if (changes_nothing(plan, &variant)) return NULL;
    if (plan->prepared->features.summary.makes_calls && !widen_stack(plan->checker))
        return _("whose calls would need more stack with checks than the GPU can give");
    return find_variant(plan, &variant);
}
