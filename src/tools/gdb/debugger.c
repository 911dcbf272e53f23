/* debugger.c - keeps track of each thread from its marks, and decides which to show. */
#include "tools/gdb/debugger.h"

#include "diag/display.h"
#include "diag/stop.h"
#include "options/kinds.h"
#include "os/i18n.h"
#include "tools/gdb/view.h"

#include <string.h>

typedef struct {
    uint64_t id;
    const TwinUnit *unit; /* its library may have been unloaded */
} KnownUnit;

/* The threads of whichever block a resident holds. */
typedef struct {
    Resident *resident;
    uint64_t attempt, number;
    VEC(KernelThread) threads;
} TrackedBlock;

static VEC(KnownUnit) units;

static struct {
    VEC(TrackedBlock *) blocks;
    TrackedBlock *latest;
    uint64_t attempt, blocks_started, calls_made;
    uint32_t awaited_line; /* where a switch will stop a thread that had yet to start; 0: anywhere */
} tracked;

static bool debugger_is_active(void) { return units.count && process_is_debugged(); }

static const TwinUnit *find_unit(uint64_t id) {
    for (size_t i = units.count; i-- > 0;)
        if (units.items[i].id == id) return units.items[i].unit;
    return NULL;
}

const void *debugger_image(const void *image) {
    const char *note = debugger_is_active() ? strstr(image, "\n" TWIN_NOTE) : NULL;
    const TwinUnit *unit = note ? find_unit(strtoull(note + strlen("\n" TWIN_NOTE), NULL, 16)) : NULL;
    return unit ? unit->ptx : image;
}

static void start_block(TrackedBlock *block) {
    const Execution *run = block->resident->worker->run;
    if (tracked.attempt != run->serial) {
        tracked.blocks_started = 0;
        view_drop();
    }
    block->attempt = tracked.attempt = run->serial;
    block->number = block->resident->number;
    tracked.blocks_started = MAX(tracked.blocks_started, block->number + 1);
    if (view_followed() && view_followed()->resident == block->resident) view_drop();
    while (block->threads.count < run->threads)
        VEC_ADD(block->threads, (KernelThread){.resident = block->resident, .number = (uint32_t)block->threads.count});
    FOR_EACH (thread, block->threads) {
        thread->calls.count = thread->slots.count = 0;
        thread->has_started = false;
    }
}

static TrackedBlock *block_of(Resident *r) {
    TrackedBlock *block = tracked.latest;
    for (size_t i = 0; !block || block->resident != r; i++) {
        if (i == tracked.blocks.count) {
            VEC_ADD(tracked.blocks, xcalloc(1, sizeof *block));
            VEC_LAST(tracked.blocks)->resident = r;
        }
        block = tracked.blocks.items[i];
    }
    if (block->attempt != r->worker->run->serial || block->number != r->number) start_block(block);
    return tracked.latest = block;
}

/* NULL unless its block is one of the latest to run. */
static KernelThread *find_thread(uint64_t block_number, uint32_t number) {
    FOR_EACH (block, tracked.blocks)
        if ((*block)->attempt == tracked.attempt && (*block)->number == block_number)
            return &(*block)->threads.items[number];
    return NULL;
}

static Dim3 position_of(const KernelThread *thread) {
    return dim3_position(thread->resident->worker->run->launch->block, thread->number);
}

static bool matches(const volatile int64_t *wanted, Dim3 at) {
    return wanted[0] < 0 || (wanted[0] == at.x && wanted[1] == at.y && wanted[2] == at.z);
}

static bool has_focus(const KernelThread *thread) {
    return matches(heddle_debug_control.block, thread->resident->context.index) &&
           matches(heddle_debug_control.thread, position_of(thread));
}

/* Leaves `number` as it is if any will do. false if the position lies outside. */
static bool number_in(Dim3 extent, const volatile int64_t *at, uint64_t *number) {
    if (at[0] < 0) return true;
    *number = (uint64_t)at[0] + extent.x * ((uint64_t)at[1] + extent.y * (uint64_t)at[2]);
    return at[0] < extent.x && at[1] < extent.y && at[2] < extent.z;
}

/* The thread to show for a switch away from `current`; NULL if it has yet to start, and is now awaited. */
static KernelThread *switch_target(KernelThread *current) {
    const Launch *launch = current->resident->worker->run->launch;
    uint64_t block = current->resident->number, number = current->number;
    if (!number_in(launch->grid, heddle_debug_control.block, &block) ||
        !number_in(launch->block, heddle_debug_control.thread, &number)) {
        display_say(_("this launch has no such thread: its grid is (%u, %u, %u), and its blocks are (%u, %u, %u)"),
                    launch->grid.x, launch->grid.y, launch->grid.z, launch->block.x, launch->block.y, launch->block.z);
        return current;
    }
    KernelThread *wanted = find_thread(block, (uint32_t)number);
    if (wanted && wanted->calls.count) return wanted;
    if (wanted ? wanted->has_started : block < tracked.blocks_started) {
        display_say("%s", _("that thread has finished; `run` starts again, and stops only in it"));
        return current;
    }
    const Mark *statement = VEC_LAST(current->calls).statement;
    heddle_debug_control.switching = SWITCH_AWAITS_THREAD;
    tracked.awaited_line = statement && current->was_shown ? statement->line : 0;
    return NULL;
}

static void serve_switches(KernelThread *current) {
    while (current && heddle_debug_control.switching == SWITCH_WANTED) {
        view_drop();
        current = switch_target(current);
        if (current) view_switch(current);
    }
}

static void show(KernelThread *thread, unsigned place) {
    view_show(thread, place);
    serve_switches(thread);
}

static bool is_awaited_place(const KernelThread *thread, const Mark *statement) {
    return heddle_debug_control.switching == SWITCH_AWAITS_THREAD &&
           (!tracked.awaited_line || statement->line == tracked.awaited_line ||
            (statement->is_return && thread->calls.count == 1));
}

static void arrive(KernelThread *thread, const Mark *statement, bool at_breakpoint) {
    serve_switches(thread);
    if (thread->was_shown) return;
    if (view_followed()) {
        if (view_followed() == thread) show(thread, PLACE_START);
        return;
    }
    bool is_awaited = is_awaited_place(thread, statement);
    if (!(is_awaited || at_breakpoint) || !has_focus(thread)) return;
    if (is_awaited)
        view_switch(thread);
    else
        view_show(thread, PLACE_START);
    serve_switches(thread);
}

static void leave(KernelThread *thread, uint64_t result) {
    thread->slots.count = thread->calls.items[--thread->calls.count].first_slot;
    thread->result = result;
    if (thread != view_followed()) return;
    if (thread->calls.count) {
        show(thread, PLACE_WAIT);
        return;
    }
    display_say("%s", _("this thread has left your code, so the program runs on to the next breakpoint"));
    view_drop();
}

static void record(KernelThread *thread, const TwinUnit *unit, const Mark *mark, uint64_t operand) {
    if (mark->kind == MARK_ENTER) {
        thread->has_started = true;
        VEC_ADD(thread->calls, (DeviceCall){++tracked.calls_made, unit, mark, NULL, thread->slots.count});
        for (uint32_t i = 0; i < mark->slot; i++) VEC_ADD(thread->slots, (Slot){0});
    } else if (mark->kind == MARK_STATEMENT) {
        VEC_LAST(thread->calls).statement = mark;
        thread->was_shown = false;
    } else if (mark->kind == MARK_LEAVE) {
        leave(thread, operand);
    } else {
        thread->slots.items[VEC_LAST(thread->calls).first_slot + mark->slot] = (Slot){operand, mark};
    }
}

static void debugger_mark(BlockContext *block, uint32_t warp, uint64_t lanes) {
    Resident *r = (Resident *)block;
    if (!lanes) return;
    const LaneValues *operands = r->context.exchange->values;
    uint64_t name = operands[0].u64[__builtin_ctzll(lanes)];
    const TwinUnit *unit = find_unit(name >> 32);
    if (!unit) return;
    const Mark *mark = &unit->marks[(uint32_t)name];
    KernelThread *threads = &block_of(r)->threads.items[(size_t)warp * WARP_SIZE];
    FOR_EACH_LANE (lane, lanes) record(&threads[lane], unit, mark, operands[1].u64[lane]);
    if (mark->kind != MARK_STATEMENT) return;
    /* gdb may plant or lift the breakpoint while one lane is shown. */
    FOR_EACH_LANE (lane, lanes) arrive(&threads[lane], mark, has_breakpoint(unit->code[mark->place + PLACE_START]));
}

const CpuDebugger gdb_debugger = {debugger_is_active, debugger_mark};

/* KIND_COUNT for what is no finding by itself. */
static FindingKind finding_for(FaultKind fault) {
    switch (fault) {
    case FAULT_PAST_END:
    case FAULT_BEFORE_START:
    case FAULT_STACK_OVERFLOW: return KIND_OUT_OF_BOUNDS;
    case FAULT_MISALIGNED: return KIND_MISALIGNED;
    case FAULT_HOST_POINTER: return KIND_HOST_POINTER;
    case FAULT_INVALID_POINTER: return KIND_INVALID_POINTER;
    case FAULT_FREED: return KIND_USE_AFTER_FREE;
    case FAULT_ALIASING: return KIND_ALIASING;
    case FAULT_BAD_FREE: return KIND_BAD_FREE;
    case FAULT_ASSERT:
    case FAULT_TRAP: return KIND_ASSERT;
    case FAULT_BARRIER: return KIND_BARRIER_DIVERGENCE;
    case FAULT_MASK_OMITS:
    case FAULT_MASK_ABSENTEE: return KIND_WARP_MASK;
    case FAULT_DEADLOCK: return KIND_DEADLOCK;
    case FAULT_PEER_ABSENT: return KIND_USE_AFTER_FREE;
    case FAULT_NO_PROXY_FENCE:
    case FAULT_WEAK_ARRIVAL:
    case FAULT_PRODUCT_REGISTERS:
    case FAULT_RACE: return KIND_DATA_RACE;
    case FAULT_UNDEFINED_USE: return KIND_UNINITIALIZED_READ;
    case FAULT_NONFINITE: return KIND_NAN;
    case FAULT_ARITHMETIC: return KIND_BAD_ARITHMETIC;
    default: return KIND_COUNT;
    }
}

static void stop_at_fault(FaultKind kind, uint64_t block, uint32_t number) {
    FindingKind finding = debugger_is_active() ? finding_for(kind) : KIND_COUNT;
    KernelThread *thread = finding != KIND_COUNT ? find_thread(block, number) : NULL;
    if (!thread || !thread->calls.count) return;
    const Execution *run = thread->resident->worker->run;
    if (run->serial != tracked.attempt || !(run->launch->checks & kind_info(finding)->group) || !stop_is_due()) return;
    display_say(_("stopped at the first finding: %s in kernel `%s`; `continue` ends the launch and explains it"),
                kind_info(finding)->name, run->kernel->traits.name);
    view_drop();
    show(thread, PLACE_TRAP);
}

void heddle_twins_register(const TwinUnit *unit) {
    VEC_ADD(units, (KnownUnit){unit->id, unit});
    fault_observer = stop_at_fault;
}
