/* line_counts.c - the counts of --profile: by site while a launch runs, then added to each line's in the journal. */
#include "base/vectorised.h"
#include "diag/display.h"
#include "diag/journal.h"
#include "diag/record.h"
#include "observe/context.h"
#include "observe/traffic.h"
#include "os/i18n.h"

#include <search.h>

/* Where the counts of one compiled kernel go. */
typedef struct {
    const Site *sites;
    uint64_t **lines; /* by site; NULL until it counts something */
} Destination;

VECTORISED static uint32_t lanes_in_window(const uint64_t *addresses, uint32_t lanes, uint64_t window) {
    uint64_t inside = 0;
    for (uint64_t i = 0; i < WARP_SIZE; i++) inside |= (uint64_t)is_in_window(addresses[i], window) << i;
    return (uint32_t)inside & lanes;
}

/* Constant memory has a cache of its own, which knows no sectors. */
static bool moves_sectors(Observer *o, const Site *site, uint64_t address) {
    unsigned known = o->origin_buffers[site->origin];
    const ObservedBuffer *buffer = &o->buffers[known ? known : observed_buffer_at(o, address)];
    return !buffer->allocation || (buffer->allocation->kind != MEMORY_CONSTANT && !observed_buffer_is_hidden(buffer));
}

void count_probe(const Trace *trace, uint32_t warp, uint32_t site_id, uint32_t mask, const uint64_t *addresses) {
    const Site *site = &trace->observer->kernel.sites[site_id];
    uint64_t *counts = trace->worker->counts[site_id];
    if (site->op == OP_PROBE) {
        uint32_t active = (uint32_t)__builtin_popcount(mask);
        counts[COUNT_LANES_ACTIVE] += active;
        counts[COUNT_LANES_IDLE] += MIN(WARP_SIZE, trace->observer->threads - warp * WARP_SIZE) - active;
    }
    if (!site->bytes) return;
    uint32_t shared = lanes_in_window(addresses, mask, SHARED_WINDOW);
    uint32_t global = mask & ~shared & ~lanes_in_window(addresses, mask & ~shared, LOCAL_WINDOW);
    if (shared) {
        BankUse use = site->flags & SITE_MOVES_ROWS ? count_bank_use_of_rows(addresses, shared, site->bytes)
                                                    : count_bank_use(addresses, shared, site->bytes, site->op == OP_LD);
        counts[COUNT_SHARED_REQUESTS]++;
        counts[COUNT_BANK_CONFLICTS] += use.conflicts;
        counts[COUNT_WORST_WAYS] = MAX(counts[COUNT_WORST_WAYS], use.ways);
    }
    if (global && moves_sectors(trace->observer, site, addresses[__builtin_ctz(global)])) {
        Sectors sectors = count_sectors(addresses, global, site->bytes);
        counts[COUNT_GLOBAL_REQUESTS]++;
        counts[COUNT_SECTORS_USED] += sectors.used;
        counts[COUNT_SECTORS_MOVED] += sectors.moved;
    }
}

static int compare_destinations(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const Destination *)a)->sites, second = (uintptr_t)((const Destination *)b)->sites;
    return (first > second) - (first < second);
}

static Destination *destination_of(const ProbedKernel *kernel) {
    static void *tree;
    Destination wanted = {.sites = kernel->sites};
    Destination **node = (Destination **)tsearch(&wanted, &tree, compare_destinations);
    if (!node) out_of_memory();
    if (*node == &wanted) {
        *node = xcalloc(1, sizeof wanted);
        **node = (Destination){kernel->sites, (uint64_t **)xcalloc(kernel->site_count, sizeof(uint64_t *))};
    }
    return *node;
}

static uint64_t *line_of(const ProbedKernel *kernel, const Destination *destination, Place place) {
    static LineCounts lost;
    static bool has_warned;
    for (uint32_t i = 0; i < kernel->site_count; i++)
        if (destination->lines[i] && kernel->sites[i].place.file == place.file &&
            kernel->sites[i].place.line == place.line)
            return destination->lines[i];
    json_t *entry = json_pack("{so}", "kernel", json_text(kernel->function->name));
    json_set_place(entry, module_location(kernel->module, place));
    uint64_t *counters = journal_add_counted("profile", entry, COUNTS_PER_LINE);
    if (counters) return counters;
    if (!has_warned) display_say(_("the profile is full; lines that have not run yet are left out"));
    has_warned = true;
    return lost;
}

void publish_counts(const Observer *o) {
    Destination *destination = destination_of(&o->kernel);
    for (uint32_t site = 0; site < o->kernel.site_count; site++) {
        for (unsigned worker = 0; worker < o->worker_count; worker++) {
            const uint64_t *counts = o->workers[worker].counts[site];
            if (!counts[COUNT_LANES_ACTIVE] && !counts[COUNT_GLOBAL_REQUESTS] && !counts[COUNT_SHARED_REQUESTS])
                continue;
            if (!destination->lines[site])
                destination->lines[site] = line_of(&o->kernel, destination, o->kernel.sites[site].place);
            line_counts_add(destination->lines[site], counts);
        }
    }
}
