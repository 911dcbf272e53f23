/* table.h - a hash table from a pair of numbers to a number, which can be emptied in constant time.
 * All zeroes is an empty table. */
#ifndef HEDDLE_CHECK_CPU_TABLE_H
#define HEDDLE_CHECK_CPU_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct TableEntry *entries;
    size_t count, capacity;
    uint64_t generation;
} Table;

uint64_t table_get(const Table *table, uint64_t first, uint64_t second); /* 0 if it is not there */
void table_set(Table *table, uint64_t first, uint64_t second, uint64_t value);
void table_clear(Table *table);
void table_free(Table *table);

#endif
