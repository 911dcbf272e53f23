#include "check/cpu/table.h"

#include "base/memory.h"

#include <stdbool.h>

enum { FIRST_CAPACITY = 64 };

typedef struct TableEntry {
    uint64_t first, second, value;
    uint64_t generation; /* one more than the table's, if it is in use */
} Entry;

static bool is_used(const Table *table, const Entry *entry) { return entry->generation == table->generation + 1; }

static Entry *find(const Table *table, uint64_t first, uint64_t second) {
    for (size_t i = (first + second * 0xc2b2ae3d27d4eb4fULL) * 0x9e3779b97f4a7c15ULL >> 32;; i++) {
        Entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!is_used(table, entry) || (entry->first == first && entry->second == second)) return entry;
    }
}

uint64_t table_get(const Table *table, uint64_t first, uint64_t second) {
    const Entry *entry = table->count ? find(table, first, second) : NULL;
    return entry && is_used(table, entry) ? entry->value : 0;
}

void table_set(Table *table, uint64_t first, uint64_t second, uint64_t value) {
    if (2 * table->count >= table->capacity) {
        Table old = *table;
        table->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
        table->entries = xcalloc(table->capacity, sizeof(Entry));
        for (size_t i = 0; i < old.capacity; i++)
            if (is_used(&old, &old.entries[i]))
                *find(table, old.entries[i].first, old.entries[i].second) = old.entries[i];
        table_free(&old);
    }
    Entry *entry = find(table, first, second);
    table->count += !is_used(table, entry);
    *entry = (Entry){first, second, value, table->generation + 1};
}

void table_clear(Table *table) {
    table->generation++;
    table->count = 0;
}

void table_free(Table *table) {
    free(table->entries);
    *table = (Table){0};
}
