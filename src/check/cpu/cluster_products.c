/* cluster_products.c - judges what a warp does with the registers of its wgmmas. See check/instrument/products.h.
 * For registers in a local array, a table has (a word's address, the warp and the RegisterEvent that kept it), and
 * gives the flight, with a hash of the lanes' values above it. */
#include "check/cpu/cluster_state.h"

static uint32_t hash_of(const Exchange *exchange, uint32_t lanes) {
    uint32_t hash = 0;
    FOR_EACH_LANE (lane, lanes) hash = hash * 1000003 + exchange->values[0].u32[lane];
    return hash;
}

/* nvcc unrolls a counted loop, and gives each turn its own A. So a change counts only once a wait has failed to cover
 * the wgmma, or if the loop cannot be unrolled. */
static bool is_too_early(const ClusterChecker *cluster, const UnitFlight *flight, RegisterEvent event) {
    return flight->waited_at == NEVER &&
           (event != CHANGES_FACTOR || cluster->queues[flight->thread][QUEUE_PRODUCTS].waits != flight->waits);
}

void check_product_registers(BlockChecker *block, uint32_t warp, uint32_t site, uint32_t lanes) {
    ClusterChecker *cluster = block->cluster;
    const Exchange *exchange = block->exchange;
    const Site *at = &block->checker->attempt.sites[site];
    RegisterEvent event = at->index;
    uint32_t lane = (uint32_t)__builtin_ctz(lanes);
    uint64_t flight = exchange->taints[0][lane], word = exchange->addresses[lane] / sizeof(uint32_t);
    bool is_factor = event != KEEPS_SUM && event != USES_SUM;
    uint64_t owner = 2ULL * cluster_thread(block, warp * WARP_SIZE) + is_factor;
    uint64_t hash = is_factor ? hash_of(exchange, lanes) : 0;
    if (event == KEEPS_SUM || event == KEEPS_FACTOR) {
        table_set(&cluster->registers, word, owner, hash << 32 | flight);
        return;
    }
    if (at->spaces == SPACE_LOCAL) {
        uint64_t kept = table_get(&cluster->registers, word, owner);
        flight = is_factor && kept >> 32 == hash ? 0 : (uint32_t)kept; /* an empty asm stores them back as they are */
    }
    if (!flight || flight >= cluster->flights.count || !is_too_early(cluster, &cluster->flights.items[flight], event))
        return;
    Fault fault = {.kind = FAULT_PRODUCT_REGISTERS, .site = site, .other_site = cluster->flights.items[flight].site};
    record_fault(block, fault, warp, lanes, NULL);
}
