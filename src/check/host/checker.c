#include "check/host/context.h"

static void start_unwritten(const HostChecker *c, Allocation *allocation) {
    init_map_fill(&allocation->init);
    if (c->checks & CHECK_INIT && !c->has_untracked_work) init_map_start_unwritten(&allocation->init, allocation->size);
}

static void notify(void *context, const ProgramEvent *event) {
    HostChecker *c = context;
    const Operation *operation = event->operation;
    switch (event->kind) {
    case EVENT_ALLOCATED:
        if (event->buffer->allocation.kind == MEMORY_DEVICE) start_unwritten(c, &event->buffer->allocation);
        if (event->buffer->allocation.kind == MEMORY_MANAGED) untouched_begin(c, event->buffer);
        break;
    case EVENT_PIECE_TAKEN:
    case EVENT_PIECE_RETURNED:
    case EVENT_PIECES_RESET: pools_apply(c, event); break;
    case EVENT_STARTING: untouched_look_before(c, operation); break;
    case EVENT_USING_OPERAND: operand_enter(c, operation, event->operand, event->buffer, event->offset); break;
    case EVENT_RAN:
        pools_enter(c, operation);
        history_enter(c, operation, event->result);
        if (operation->kind == OPERATION_WAKE) start_unwritten(c, &operation->buffer->allocation);
        break;
    case EVENT_UNTRACKED_WORK:
        c->has_untracked_work = true;
        mark_all_as_written();
        break;
    case EVENT_EXITING: check_ending(c, event->status); break;
    default: break;
    }
}

HostChecker *host_checker_new(CheckerClient client) {
    HostChecker *c = xcalloc(1, sizeof *c);
    *c = (HostChecker){.client = client, .checks = client.checks, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (c->checks) VEC_ADD(*client.listeners, (Listener){notify, c});
    return c;
}

bool begin_report(const HostChecker *c, unsigned group) {
    if (!(c->checks & group)) return false;
    if (c->client.settle) c->client.settle();
    return true;
}

void submit_mark_as_written(HostChecker *c, Buffer *buffer) {
    if (!buffer || buffer->freed || !c->checks) return;
    Operation *operation = operation_new(OPERATION_MARK_WRITTEN, 0);
    operation->buffer = buffer;
    c->client.submit(operation);
}

bool is_known_bad_pointer(HostChecker *c, uint64_t address) {
    pthread_mutex_lock(&c->lock);
    bool known = false;
    for (size_t i = 0; i < MIN(c->bad_pointer_count, BAD_POINTERS_KEPT); i++) known |= c->bad_pointers[i] == address;
    if (!known) c->bad_pointers[c->bad_pointer_count++ % BAD_POINTERS_KEPT] = address;
    pthread_mutex_unlock(&c->lock);
    return known;
}
