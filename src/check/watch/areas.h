/* areas.h - the pages under watched memory, and their protection. An area is one buffer's pages, or those of all the
 * __managed__ variables of one object file. Host functions cannot take the runtime's lock, so all of this is under a
 * lock of its own, whose holder must not wait for the device. */
#ifndef HEDDLE_CHECK_WATCH_AREAS_H
#define HEDDLE_CHECK_WATCH_AREAS_H

#include "core/operation.h"

#include <sys/mman.h>

enum { PROT_OPEN = PROT_READ | PROT_WRITE };

typedef struct {
    ByteRange pages; /* addresses */
    int protection;
    Epoch epoch;
} Watch;

typedef struct Area {
    ByteRange pages;
    Buffers buffers;
    VEC(Watch) watches;
    bool is_shared; /* the CPU has no second mapping of it, so it is protected only while no work can reach it */
    bool is_opened; /* somewhere, more than its watches say */
    unsigned faults, unseen_pages; /* since its latest watch began */
    uint64_t times_watched;
    bool is_set_apart;
} Area;

typedef VEC(Area *) Areas;

void areas_lock(void);
void areas_unlock(void);
/* These two need no lock. */
bool areas_are_watched(void);
bool areas_were_ever_watched(void);
const Areas *areas_watched(void);

uint64_t page_bytes(void);
ByteRange pages_around(ByteRange addresses);

void area_watch(Area *area, Watch watch);
/* Ends the watches that the clock covers. */
void areas_release(const Clock *clock);
/* Ends all of its watches and loans. */
void area_release(Area *area);
void area_retire(Area *area); /* before it is freed */
/* Relaxes the protection until the next watch begins, or until areas_restore. */
void area_open(Area *area, ByteRange pages, int protection);
void areas_restore(void);
/* Keeps the pages open, whatever is watched meanwhile, until this thread takes its loans back. */
void area_lend(Area *area, ByteRange pages);
void areas_end_loans(void);
/* Opens the shared areas, or protects them again. */
void areas_suspend(bool suspends);
bool areas_are_suspended(void);

#endif
