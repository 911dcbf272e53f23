#include "observe/traffic.h"

#include "check/exchange.h"

enum { LANES = 32, SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4 };

/* Drops repeats, and returns how many are left. An insertion sort, since lanes are usually in order already. */
static unsigned sort_addresses(const uint64_t *addresses, uint32_t lanes, uint64_t *sorted) {
    unsigned count = 0;
    FOR_EACH_LANE (lane, lanes) {
        unsigned at = count;
        while (at && sorted[at - 1] > addresses[lane]) at--;
        if (at && sorted[at - 1] == addresses[lane]) continue;
        for (unsigned i = count++; i > at; i--) sorted[i] = sorted[i - 1];
        sorted[at] = addresses[lane];
    }
    return count;
}

/* Of the units that an access covers, those from `*next` on. Moves `*next` past them. */
static uint64_t take_new_units(uint64_t address, uint32_t bytes, uint64_t unit, uint64_t *next) {
    uint64_t first = MAX(address / unit, *next), end = (address + bytes - 1) / unit + 1;
    if (end <= first) return 0;
    *next = end;
    return end - first;
}

Sectors count_sectors(const uint64_t *addresses, uint32_t lanes, uint32_t bytes) {
    uint64_t sorted[LANES], next_sector = 0, next_byte = 0, sectors = 0, distinct_bytes = 0;
    for (unsigned i = 0, count = sort_addresses(addresses, lanes, sorted); i < count; i++) {
        sectors += take_new_units(sorted[i], bytes, SECTOR_BYTES, &next_sector);
        distinct_bytes += take_new_units(sorted[i], bytes, 1, &next_byte);
    }
    return (Sectors){(uint32_t)sectors, (uint32_t)((distinct_bytes + SECTOR_BYTES - 1) / SECTOR_BYTES)};
}

/* Lanes that ask for the same word are served together. */
static uint32_t deepest_bank(const uint64_t *addresses, uint32_t lanes, uint32_t bytes) {
    uint64_t sorted[LANES], next_word = 0;
    uint32_t words[BANKS] = {0}, deepest = 0;
    for (unsigned i = 0, count = sort_addresses(addresses, lanes, sorted); i < count; i++) {
        for (uint64_t fresh = take_new_units(sorted[i], bytes, BANK_BYTES, &next_word); fresh; fresh--) {
            uint32_t depth = ++words[(next_word - fresh) % BANKS];
            deepest = MAX(deepest, depth);
        }
    }
    return deepest;
}

/* Whether each lane wants the same address as the one whose number differs from its own in that bit. */
static bool lanes_pair_up(const uint64_t *addresses, uint32_t lanes, unsigned bit) {
    FOR_EACH_LANE (lane, lanes)
        if (lanes >> (lane ^ bit) & 1 && addresses[lane] != addresses[lane ^ bit]) return false;
    return true;
}

static BankUse serve_in_parts(const uint64_t *addresses, uint32_t lanes, uint32_t bytes, uint32_t part,
                              uint32_t least) {
    uint32_t passes = 0, ways = 1;
    for (uint32_t first = 0; first < LANES; first += part) {
        uint32_t depth = deepest_bank(addresses, lanes & UINT32_MAX >> (LANES - part) << first, bytes);
        passes += depth;
        ways = MAX(ways, depth);
    }
    return passes > least ? (BankUse){passes, passes - least, ways} : (BankUse){least, 0, 1};
}

/* A pass serves 128 bytes, so 8-byte accesses go by half-warps and 16-byte ones by quarters. A load whose lanes all
 * pair up goes by parts twice as large. There is a pass for each part, and a busy part can use that of an empty one.
 * tests/unit/observe/bank_timings.txt has the measurements. */
BankUse count_bank_use(const uint64_t *addresses, uint32_t lanes, uint32_t bytes, bool is_load) {
    uint32_t part = BANKS * BANK_BYTES / MAX(bytes, BANK_BYTES);
    if (is_load && part < LANES && (lanes_pair_up(addresses, lanes, 1) || lanes_pair_up(addresses, lanes, 2)))
        part *= 2;
    return serve_in_parts(addresses, lanes, bytes, part, LANES / part);
}

BankUse count_bank_use_of_rows(const uint64_t *addresses, uint32_t lanes, uint32_t bytes) {
    enum { ROWS = 8 };
    return serve_in_parts(addresses, lanes, bytes, ROWS, ((uint32_t)__builtin_popcount(lanes) + ROWS - 1) / ROWS);
}
