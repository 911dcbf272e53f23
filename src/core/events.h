/* events.h - how whoever runs a program tells the checker and the observers what the program does. */
#ifndef HEDDLE_CORE_EVENTS_H
#define HEDDLE_CORE_EVENTS_H

#include "core/operand.h"
#include "core/operation.h"
#include "diag/finding.h"

/* Each comment names the members of ProgramEvent that are set. */
typedef enum {
    /* From the host, one call at a time. */
    EVENT_MODULE_LOADED,   /* `address`, `bytes`: its __managed__ variables, with nothing else among them */
    EVENT_MODULE_UNLOADED, /* `address`: of one of its variables */
    EVENT_ALLOCATED,       /* `buffer`, once it has its addresses */
    EVENT_MAPPED,          /* `buffer`: kernels may now reach this registered memory */
    EVENT_FREED,           /* `buffer`. An OPERATION_FREE follows */
    EVENT_PIECE_TAKEN,     /* `address`, `bytes`, `call`: by the program's own allocator, out of a buffer */
    EVENT_PIECE_RETURNED,  /* `address`, `call` */
    EVENT_PIECES_RESET,    /* `address`, `bytes`, `call` */
    EVENT_SUBMITTING,      /* `operation`: a launch, copy, memset or host function that has its place in a stream */
    EVENT_COPY_PENDING,    /* `operation`: a copy or memset was submitted, and its call does not wait */
    EVENT_WAITED,          /* `clock`: all that the host now knows to be over */
    EVENT_CALL_RETURNING,
    EVENT_UNTRACKED_WORK, /* from now on, work that sends no events may use any buffer and order any streams */
    EVENT_EXITING,        /* `status`. The device is idle, and never had a sticky error */

    /* From the device, one `operation` at a time and in order. A GPU sends only EVENT_RAN, often before it has. */
    EVENT_STARTING,
    EVENT_USING_OPERAND, /* `operand` of a library's call, at `offset` in `buffer` */
    EVENT_INTERRUPTED,   /* a launch, and the program is about to end */
    EVENT_RAN,           /* launched, copied, freed... A checked launch has a `result` */

    /* From the thread that runs a host function. */
    EVENT_HOST_FUNCTION_BEGAN, /* `clock`: what it comes after */
    EVENT_HOST_FUNCTION_ENDED,

    EVENT_RACE_FOUND, /* `race`, from the checker: the latest operation conflicts with an earlier one */
} EventKind;

typedef struct {
    EventKind kind;
    const Operation *operation;
    Buffer *buffer;
    union {
        LaunchResult *result;
        const Clock *clock;
        int status;
        struct {
            uint64_t address, bytes;
            CallSite call;
        };
        struct {
            const LibraryOperand *operand;
            uint64_t offset;
        };
        struct {
            FindingKind kind;
            Epoch earlier;
        } race;
    };
} ProgramEvent;

typedef struct {
    void (*notify)(void *context, const ProgramEvent *event);
    void *context;
} Listener;

/* None is added once work is queued. */
typedef VEC(Listener) Listeners;

static inline void listeners_notify(const Listeners *listeners, ProgramEvent event) {
    FOR_EACH (listener, *listeners) listener->notify(listener->context, &event);
}

/* Sends EVENT_RAN, and then ends the life of a buffer that the operation frees. */
void operation_finish(const Listeners *listeners, const Operation *operation, LaunchResult *result);

#endif
