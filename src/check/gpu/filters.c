#include "check/gpu/filters.h"

#include "options/groups.h"

/* What every launch may have, whatever its kernel's attributes. */
enum { MAX_SHARED_BYTES = 48 << 10, SHARED_ALIGNMENT = 16 };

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

bool add_filter(Filtering *filtering, const TableRequest *r, const TableEntry *entry, uint32_t granule_shift) {
    FilterLayout layout = {.granule_shift = granule_shift};
    if (!filtering->is_optimistic || !entry->origins || entry->origins & (r->kernel->suspects | origin_bit(0)) ||
        r->prepared->features.summary.makes_calls)
        return false;
    if (entry->object.kind == OBJECT_SHARED) {
        layout.offset = MAX(filtering->shared_bytes, BARRIER_WORD_BYTES);
        uint64_t end = layout.offset + shared_filter_bytes(r, entry, granule_shift);
        if (!fits(r, end)) return false;
        filtering->shared_bytes = (uint32_t)end;
    } else if (dim3_volume(r->launch->grid) > 1U << (32 - FILTER_MEMBER_SHIFT - filter_member_bits(r->launch->block))) {
        return false;
    }
    filtering->origins |= entry->origins;
    FOR_EACH_LANE (origin, entry->origins) filtering->layouts[origin] = layout;
    return true;
}
