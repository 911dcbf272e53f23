#include "check/cpu/shared_log.h"

#include "check/cpu/routes.h"

#include <string.h>

enum { MAX_LOG_WORDS = 1 << 19, FIRST_LOG_WORDS = 1 << 10 };

/* An offset for each run follows it. */
typedef struct {
    uint32_t site, lanes, time; /* the last counts from the start of the phase */
    uint8_t warp, run, step;
} Entry;
enum { ENTRY_WORDS = sizeof(Entry) / sizeof(uint32_t) };

bool shared_log_is_open(BlockChecker *b, uint32_t site) {
    SharedLog *log = &b->shared_log;
    if (log->phase != b->barrier_time) {
        log->phase = b->barrier_time;
        log->words.count = 0;
        log->is_closed = false;
    }
    return !log->is_closed && !b->routes[site].has_met && log->words.count < MAX_LOG_WORDS &&
           b->worker->now - log->phase <= UINT32_MAX;
}

VECTORISED static void copy_offsets(uint32_t *restrict to, const uint64_t *restrict addresses) {
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) to[lane] = (uint32_t)(addresses[lane] - SHARED_WINDOW);
}

void shared_log_add(BlockChecker *b, uint32_t site, uint32_t warp, uint32_t lanes, const uint64_t *addresses,
                    uint32_t run, uint32_t step) {
    SharedLog *log = &b->shared_log;
    if (log->words.count + ENTRY_WORDS + WARP_SIZE > log->words.capacity) {
        log->words.capacity = MAX(2 * log->words.capacity, FIRST_LOG_WORDS);
        log->words.items = xrealloc(log->words.items, log->words.capacity, sizeof *log->words.items);
    }
    uint32_t *word = log->words.items + log->words.count;
    Entry entry = {site, lanes, (uint32_t)(b->worker->now - log->phase), (uint8_t)warp, (uint8_t)run, (uint8_t)step};
    memcpy(word, &entry, sizeof entry);
    word += ENTRY_WORDS;
    if (run == 1) {
        copy_offsets(word, addresses);
        word += WARP_SIZE;
    } else {
        for (uint32_t lane = 0; lane < WARP_SIZE; lane += run) *word++ = (uint32_t)(addresses[lane] - SHARED_WINDOW);
    }
    log->words.count = (size_t)(word - log->words.items);
}

/* None of these conflict, so no fault needs their object or their values. Sites that have been in such a phase are
 * likely to be again, and then skip the log. */
static void replay(BlockChecker *b) {
    SharedLog *log = &b->shared_log;
    if (!b->shared_cells)
        b->shared_cells = xcalloc(RECORDS_PER_CELL * b->checker->shared_cell_stride, sizeof *b->shared_cells);
    uint64_t now = b->worker->now, addresses[WARP_SIZE + 1] = {0};
    for (size_t at = 0; at < log->words.count;) {
        Entry entry;
        memcpy(&entry, log->words.items + at, sizeof entry);
        at += ENTRY_WORDS;
        for (uint32_t first = 0; first < WARP_SIZE; first += entry.run, at++)
            for (uint32_t i = 0; i < entry.run; i++)
                addresses[first + i] = SHARED_WINDOW + (log->words.items[at] + i * entry.step);
        const Site *site = &b->checker->attempt.sites[entry.site];
        Access a = {site, entry.site, entry.warp, site->bytes, .addresses = addresses};
        describe_lanes(&a, SHARED_WINDOW, b->checker->shared_bytes, entry.lanes);
        b->worker->now = log->phase + entry.time;
        detect_shared_races(b, &a, &(Object){.kind = OBJECT_SHARED}, distinct_lanes(&a, entry.lanes));
        b->routes[entry.site].has_met = true;
    }
    b->worker->now = now;
    log->words.count = 0;
    log->is_closed = true;
}

bool shared_log_takes(BlockChecker *b, const Access *a, uint32_t lanes) {
    Toucher toucher = shared_toucher(b->checker, a->site);
    if (shared_log_is_open(b, a->site_id) && !may_order(b->checker, a->site) &&
        filter_spans(b, &toucher, a, distinct_lanes(a, lanes))) {
        shared_log_add(b, a->site_id, a->warp, lanes, a->addresses, 1, 0);
        return true;
    }
    if (!b->shared_log.is_closed) replay(b);
    return false;
}
