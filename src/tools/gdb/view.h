/* view.h - shows one thread of a kernel to gdb, by running its functions' twins on a stack of their own. */
#ifndef HEDDLE_TOOLS_GDB_VIEW_H
#define HEDDLE_TOOLS_GDB_VIEW_H

#include "device/cpu/run.h"
#include "ir/gdb_abi.h"

typedef struct {
    uint64_t bits;
    const Mark *set_by; /* NULL: it is unset */
} Slot;

/* One call of a device function. */
typedef struct {
    uint64_t serial;
    const TwinUnit *unit;
    const Mark *entry, *statement; /* the second is NULL until it reaches one */
    size_t first_slot;
} DeviceCall;

/* What the marks have told of one thread. */
typedef struct {
    Resident *resident;
    uint32_t number; /* in its block */
    VEC(DeviceCall) calls;
    VEC(Slot) slots;
    uint64_t result; /* of the latest return */
    bool has_started;
    bool was_shown; /* at its present statement */
} KernelThread;

enum { SWITCH_NONE, SWITCH_WANTED, SWITCH_AWAITS_THREAD };

/* What commands.py reads and writes. It is all 64-bit numbers, so that the script needs no debug information. */
typedef struct {
    int64_t block[3], thread[3]; /* the only ones that may stop; negative: any */
    int64_t switching;           /* to that thread */
    uint64_t stack_begin, stack_end;
    uint64_t next_stop;
} Control;
TWIN_API extern volatile Control heddle_debug_control;
/* The script stops here during a switch, and plants a breakpoint at `next_stop`. */
TWIN_API void heddle_debug_switching(void);

bool has_breakpoint(const void *code);

/* Takes the twins to that place of the thread's statement, and returns once gdb lets the kernel go on. */
void view_show(KernelThread *thread, unsigned place);
/* The same for a switch that commands.py has asked for. */
void view_switch(KernelThread *thread);
/* The thread that gdb is stepping through, or NULL. It must be shown at each statement and each return. */
KernelThread *view_followed(void);
void view_drop(void);

#endif
