/* watch.h - sees the host touch pinned, registered and managed memory, by protecting its pages while queued work uses
 * them. A fault opens the page and puts the touch in the queue, where the ledger compares it with the bytes that the
 * work really used. On a GPU, managed memory is left alone. Needs the runtime's lock, unless noted. */
#ifndef HEDDLE_RUNTIME_CHECKS_WATCH_H
#define HEDDLE_RUNTIME_CHECKS_WATCH_H

#include "runtime/operation.h"

/* New managed memory is unwritten, and its results unread, until the host first touches it. */
void watch_until_touched(Buffer *buffer);
/* Watches what the arguments of a launch point into. */
void watch_launch(const Operation *launch);
/* Watches one side of a copy or memset that has been submitted. */
void watch_region(const Region *region, Extent extent, bool device_writes, Stamp stamp);
/* Ends the watches of the operations that the host has waited for. */
void watch_release(const Clock *host);
void watch_forget(Buffer *buffer);

/* The CPU shares the host's mapping of registered memory, so that must be open while a copy runs (NULL is
 * ignored), and for good once kernels can reach it. */
void watch_suspend(Buffer *buffer);
void watch_note_mapped(Buffer *buffer);
/* Opens its pages for good, for memory that another process may reach at any time. */
void watch_give_up(Buffer *buffer);

/* For the fault handler, without the lock. true if the access can now be tried again. */
bool watch_claim_fault(uint64_t address, bool is_write);
/* For memory that is about to be handed to the system, which would fail rather than fault. Without the lock. */
void watch_before_system_call(const void *pointer, size_t bytes, bool is_write);

#endif
