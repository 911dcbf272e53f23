#include "check/cpu/shadow_cells.h"

#include "check/cpu/relay.h"
#include "check/cpu/table.h"

#include <string.h>

enum { PAGE_CELLS = 32, PAGE_RECORDS = PAGE_CELLS * RECORDS_PER_CELL, GROUP_PAGES = 64, OPEN_PAGES = 1 << 15 };
enum { MIN_OPEN_PAGES = 1 << 8 };
enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS, MAX_RUN_BYTES = 11 };

typedef struct {
    const Allocation *allocation; /* NULL: not in use */
    uint64_t number, phase;       /* the barrier time at its last use */
    uint64_t records[PAGE_RECORDS];
} Page;

typedef struct {
    uint8_t *packed[GROUP_PAGES];
} Group;

typedef struct ShadowCells {
    Table index; /* (allocation, group's number) to its place in `groups` plus one */
    VEC(Group) groups;
    uint64_t page_mask;
    Page open[];
} ShadowCells;

/* Each of a cell's records in turn, as runs of equal steps: a count, then the step with its sign in the lowest bit. */
static size_t pack(const uint64_t *records, uint8_t *out) {
    size_t length = 0;
    for (const uint64_t *column = records; column < records + RECORDS_PER_CELL; column++) {
        for (size_t i = 0, end; i < PAGE_CELLS; i = end) {
            uint64_t step = column[i * RECORDS_PER_CELL] - (i ? column[(i - 1) * RECORDS_PER_CELL] : 0);
            for (end = i + 1; end < PAGE_CELLS; end++)
                if (column[end * RECORDS_PER_CELL] - column[(end - 1) * RECORDS_PER_CELL] != step) break;
            out[length++] = (uint8_t)(end - i);
            for (step = step << 1 ^ -(step >> 63); step >= MORE_DIGITS; step >>= DIGIT_BITS)
                out[length++] = (uint8_t)(step | MORE_DIGITS);
            out[length++] = (uint8_t)step;
        }
    }
    return length;
}

static void unpack(const uint8_t *in, uint64_t *records) {
    for (uint64_t *column = records; column < records + RECORDS_PER_CELL; column++) {
        for (uint64_t i = 0, record = 0; i < PAGE_CELLS;) {
            uint64_t end = i + *in++, step = 0;
            for (unsigned shift = 0; !shift || in[-1] & MORE_DIGITS; shift += DIGIT_BITS)
                step |= (uint64_t)(*in++ % MORE_DIGITS) << shift;
            for (; i < end; i++) column[i * RECORDS_PER_CELL] = record += step >> 1 ^ -(step & 1);
        }
    }
}

static void close_page(ShadowCells *cells, const Page *page) {
    uint64_t place = table_get(&cells->index, (uintptr_t)page->allocation, page->number / GROUP_PAGES);
    if (!place) {
        VEC_ADD(cells->groups, (Group){0});
        place = cells->groups.count;
        table_set(&cells->index, (uintptr_t)page->allocation, page->number / GROUP_PAGES, place);
    }
    uint8_t bytes[PAGE_RECORDS * MAX_RUN_BYTES],
        **packed = &cells->groups.items[place - 1].packed[page->number % GROUP_PAGES];
    size_t length = pack(page->records, bytes);
    *packed = memcpy(xrealloc(*packed, length, 1), bytes, length);
}

static void open_page(const ShadowCells *cells, Page *page, const Allocation *allocation, uint64_t number) {
    uint64_t place = table_get(&cells->index, (uintptr_t)allocation, number / GROUP_PAGES);
    const uint8_t *packed = place ? cells->groups.items[place - 1].packed[number % GROUP_PAGES] : NULL;
    page->allocation = allocation;
    page->number = number;
    if (packed)
        unpack(packed, page->records);
    else
        memset(page->records, 0, sizeof page->records);
}

uint64_t *shadow_cells_at(BlockChecker *b, const Allocation *allocation, uint64_t granule) {
    if (b->checker->attempt.relay) relay_wait(b);
    ShadowCells *cells = b->worker->cells;
    if (!cells) {
        uint64_t pages = OPEN_PAGES;
        unsigned owners = b->checker->attempt.exact ? 1 : b->checker->attempt.workers;
        while (pages > MIN_OPEN_PAGES && pages * owners > OPEN_PAGES) pages /= 2;
        cells = b->worker->cells = xcalloc(1, sizeof(ShadowCells) + pages * sizeof(Page));
        cells->page_mask = pages - 1;
    }
    uint64_t number = granule / PAGE_CELLS;
    Page *page = &cells->open[(number + (allocation->base * 0x9e3779b97f4a7c15ULL >> 40)) & cells->page_mask];
    if (page->allocation != allocation || page->number != number) {
        if (page->allocation && (b->checker->attempt.exact || page->phase == b->barrier_time)) close_page(cells, page);
        open_page(cells, page, allocation, number);
    }
    page->phase = b->barrier_time;
    return page->records + granule % PAGE_CELLS * RECORDS_PER_CELL;
}

void shadow_cells_free(ShadowCells *cells) {
    if (!cells) return;
    FOR_EACH (group, cells->groups)
        for (size_t i = 0; i < GROUP_PAGES; i++) free(group->packed[i]);
    VEC_FREE(cells->groups);
    table_free(&cells->index);
    free(cells);
}
