/* host_heap.h - the blocks that the C library's malloc has handed to the program. Noting one takes a few loads and a
 * store, with no lock, and never allocates from that heap. A freed block stays findable until its place is taken. */
#ifndef HEDDLE_CORE_HOST_HEAP_H
#define HEDDLE_CORE_HOST_HEAP_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t base, size;
    uintptr_t caller; /* where its allocating call returned to, or 0 */
    bool is_freed, is_watched;
} HeapBlock;

void host_heap_add(uint64_t base, uint64_t size, uintptr_t caller, bool is_watched);
/* Marks the live block that starts there as freed, and gives it to `was` if that is not NULL. */
void host_heap_remove(uint64_t base, HeapBlock *was);
void host_heap_widen(uint64_t base, uint64_t size); /* a live block, which stays live throughout */
/* The live block that the address lies in or just behind, or else a freed one that it lies in. */
bool host_heap_find(uint64_t address, HeapBlock *block);
/* Has the thread that frees this live block call `on_free` first. There is one such function for all blocks. */
void host_heap_watch(uint64_t base, void (*on_free)(uint64_t base));

#endif
