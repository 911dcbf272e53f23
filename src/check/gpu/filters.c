#include "check/gpu/filters.h"

#include "options/groups.h"

/* What every launch may have, whatever its kernel's attributes. */
enum { MAX_SHARED_BYTES = 48 << 10, SHARED_ALIGNMENT = 16 };
/* By how much a launch's words may be larger than their buffers. */
enum { MAX_EXCESS_BYTES = 8 << 20 };

/* Of shared memory. The assembler may pad it, for the alignment of the dynamic part. */
static bool fits(const TableRequest *r, uint64_t bytes) {
    enum { PADDING = 1024 };
    return !r->launch->cooperative &&
           r->kernel->checked.dynamic_offset + r->launch->dynamic_shared + bytes + PADDING <= MAX_SHARED_BYTES;
}

Filtering filtering_for(const TableRequest *r, bool may_repeat) {
    bool is_optimistic = may_repeat && !r->launch->interruptible && r->checks & CHECK_MEMORY &&
                         r->proved != ALL_ORIGINS && !(r->kernel->suspects & origin_bit(0));
    bool has_words = is_optimistic && r->prepared->features.summary.has_barriers && fits(r, BARRIER_WORD_BYTES);
    return (Filtering){.is_optimistic = is_optimistic, .shared_bytes = has_words ? BARRIER_WORD_BYTES : 0};
}

/* The size of dynamic shared memory is rounded up, so that few variants serve all launches. */
static uint64_t shared_filter_bytes(const TableRequest *r, const TableEntry *entry, uint32_t granule_shift) {
    uint64_t size = entry->object.size, step = 256;
    while (step * 8 < size) step *= 2;
    if (size == r->launch->dynamic_shared) size = ROUND_UP(size, step);
    return ROUND_UP(((size >> granule_shift) + 2) << FILTER_CELL_SHIFT, SHARED_ALIGNMENT);
}

static uint64_t word_bytes(const TableEntry *entry) {
    return entry->cell_bytes >> (entry->shadows.cell_shift - FILTER_CELL_SHIFT);
}

/* Marks suspect more kernels than words do, so they serve only where those are too large or cannot number the blocks.
 */
static bool choose_global_filter(ObjectTable *table, const TableRequest *r, const TableEntry *entry) {
    uint64_t excess = MAX(word_bytes(entry), entry->object.size) - entry->object.size;
    bool has_numbers =
        dim3_volume(r->launch->grid) <= 1U << (32 - FILTER_MEMBER_SHIFT - filter_member_bits(r->launch->block));
    bool is_large =
        entry->shadows.granule_shift < FILTER_CELL_SHIFT && table->filter_excess + excess > MAX_EXCESS_BYTES;
    if ((is_large || !has_numbers) && !(entry->origins & r->kernel->needs_words)) {
        table->filtering.marked |= entry->origins;
        return true;
    }
    table->filter_excess += excess;
    return has_numbers;
}

bool add_filter(ObjectTable *table, const TableRequest *r, const TableEntry *entry) {
    Filtering *filtering = &table->filtering;
    FilterLayout layout = {.granule_shift = entry->shadows.granule_shift};
    if (!filtering->is_optimistic || !entry->origins || entry->origins & (r->kernel->suspects | origin_bit(0)) ||
        r->prepared->features.summary.makes_calls)
        return false;
    if (entry->object.kind == OBJECT_SHARED) {
        layout.offset = MAX(filtering->shared_bytes, BARRIER_WORD_BYTES);
        uint64_t end = layout.offset + shared_filter_bytes(r, entry, layout.granule_shift);
        if (!fits(r, end)) return false;
        filtering->shared_bytes = (uint32_t)end;
    } else if (!choose_global_filter(table, r, entry)) {
        return false;
    }
    filtering->origins |= entry->origins;
    FOR_EACH_LANE (origin, entry->origins) filtering->layouts[origin] = layout;
    return true;
}

uint64_t global_filter_bytes(const Filtering *filtering, const TableEntry *entry) {
    if (!(filtering->marked & entry->origins)) return word_bytes(entry);
    return ROUND_UP(entry->cell_bytes >> entry->shadows.cell_shift, MARKS_IN_TILE) * MARK_BITS / 8;
}

void note_suspects(GuardedKernel *kernel, const Filtering *filtering, OriginSet suspects) {
    kernel->needs_words |= suspects & filtering->marked;
    kernel->suspects |= suspects & ~filtering->marked;
}
