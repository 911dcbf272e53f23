/* context.h - the host checker's state, and what its files share. Unless noted, all of it belongs to the thread that
 * sends EVENT_RAN. */
#ifndef HEDDLE_CHECK_HOST_CONTEXT_H
#define HEDDLE_CHECK_HOST_CONTEXT_H

#include "check/host/checker.h"
#include "check/host/uses.h"
#include "options/groups.h"

#include "diag/inbox.h"
#include <pthread.h>

enum { BAD_POINTERS_KEPT = 256 };

struct HostChecker {
    CheckerClient client;
    unsigned checks;
    bool has_untracked_work; /* which may use any buffer and order any streams */
    unsigned lost_stores_in; /* 1 more than the round in which a faulty kernel may have been meant to write anything */
    VEC(struct Unread) unread;

    VEC(struct Message) messages; /* one for each lane */
    uint64_t heard_by_host;
    /* The launches that wait on memory which the host can write. It may hold them, and all behind them, back. */
    struct {
        uint64_t first;
        Epoch last;
    } pollers;
    VEC(struct LinePair) racing_lines;

    /* The host's side has these. */
    Buffers watchable;
    uint64_t last_waiter;
    VEC(struct Trial) trials;

    pthread_mutex_t lock; /* for the rest */
    Buffers untouched;
    atomic_bool had_untouched;
    uint64_t bad_pointers[BAD_POINTERS_KEPT];
    size_t bad_pointer_count;
};

static inline const char *api_name(const HostChecker *c) { return c->client.api_prefix(); }

/* For a call that is about to report a finding of this group. false if the group is off. Otherwise it lets the
 * findings of queued work come first, so that their order is the same in every run. */
bool begin_report(const HostChecker *c, unsigned group);
/* Notes a pointer that leads to no live buffer. true if a finding has already been about it. Safe from any thread. */
bool is_known_bad_pointer(HostChecker *c, uint64_t address);

/* history.c: the access history of each buffer. */

typedef struct {
    CallSite call; /* no name: nothing has written */
    const char *kernel;
    Dim3 grid, block;
    uint64_t bytes;       /* of a copy or memset */
    const void *function; /* the kernel's; see KernelTraits */
    bool follows_others;  /* something other than the same launch wrote the buffer before */
} LastWrite;

typedef struct History {
    Uses uses;
    struct Result *unread;
    LastWrite last_write;
    const char *faulty_kernel; /* whose errors made its unwritten bytes count as written */
    bool holes_reported, vague_noted, unseen_noted;
} History;

History *history_of(Buffer *buffer);
/* It takes the byte ranges of the result's footprints. */
void history_enter(HostChecker *c, const Operation *operation, LaunchResult *result);
/* For a copy, a memset or a library's call that moves `count` bytes. Takes the use's bytes. */
void history_add(HostChecker *c, const Operation *operation, Buffer *buffer, Use use, uint64_t count);
/* Something out of heddle's sight may have read and written the buffer, or every buffer. */
void mark_as_written(Buffer *buffer);
void mark_all_as_written(void);

/* ending.c: leaks, unread results, and output never waited for. */
void check_ending(HostChecker *c, int exit_status);

/* operands.c */
void operand_enter(HostChecker *c, const Operation *call, const LibraryOperand *operand, Buffer *buffer,
                   uint64_t offset);

/* pools.c: for the events about pieces, and for each operation before its history is entered. */
void pools_apply(HostChecker *c, const ProgramEvent *mark);
void pools_enter(HostChecker *c, const Operation *operation);

/* untouched.c. The last two mark as written the buffers that the host has touched by now. */
void untouched_begin(HostChecker *c, Buffer *buffer);
void untouched_look_before(HostChecker *c, const Operation *operation);
void untouched_end(HostChecker *c, Buffer *buffer);

/* races.c: stream-race, missing-sync and stream-ordered use-after-free. */

/* Compares a use with earlier ones and remembers it. Takes its bytes, and fills in what the operation says of it.
 * A launch's uses come in the order of their modes, since what it heard by the first may order the rest. */
void races_enter(HostChecker *c, Buffer *buffer, const Operation *operation, Use use);
/* Before the launch's own uses are entered. */
void races_check_early_use(HostChecker *c, const Operation *launch, Footprint *early);
void races_check_host_touch(HostChecker *c, const Operation *touch);
/* The first offset from `from` on that a host which knows this clock may not yet touch so. UINT64_MAX if none. */
uint64_t races_next_in_use(const HostChecker *c, const Buffer *buffer, const Clock *clock, uint64_t from,
                           bool is_write);
void races_check_free(HostChecker *c, const Operation *release);

/* unwritten.c */

/* Reports holes in what a copy takes to the host, and updates which bytes of the destination are written. */
void unwritten_enter_transfer(HostChecker *c, const Operation *operation);
/* After a write: frees the bits if it was the last that was missing. */
void unwritten_settle(InitMap *map);

/* unread.c: a Result is all that one launch wrote. */

void unread_enter_launch(HostChecker *c, const Operation *launch, const LaunchResult *result);
/* The buffer was read or overwritten, so the launch that last wrote it was of use. */
void unread_consume(Buffer *buffer);
/* The buffer is going away with its result unread. */
void unread_abandon(HostChecker *c, Buffer *buffer);
/* At exit, once every buffer was abandoned. */
void unread_report(HostChecker *c);

#endif
