/* operands.c - follows and checks the arguments of a call to a library, or to an operator of PyTorch. */
#include "check/host/calls.h"
#include "check/host/context.h"
#include "check/host/words.h"
#include "os/system.h"

static void describe_layout(Finding *finding, const LibraryOperand *operand) {
    if (operand->batch)
        finding_fact(finding, "note", _("this is entry %" PRId64 " of the batch, counting from 0"), operand->batch - 1);
    if (operand->runs == 1 || !operand->stride_name) return;
    if (operand->run_length == 1)
        finding_fact(finding, "note", _("the call takes `%s` to be %" PRIu64 " elements, `%s` = %" PRIu64 " apart"),
                     operand->name, operand->runs, operand->stride_name, operand->stride);
    else
        finding_fact(
            finding, "note",
            _("the call takes `%s` to be %" PRIu64 " columns of %" PRIu64 " elements, `%s` = %" PRIu64 " apart"),
            operand->name, operand->runs, operand->run_length, operand->stride_name, operand->stride);
}

static Finding *overrun(CallSite call, const LibraryOperand *operand, const Buffer *buffer, uint64_t offset) {
    Finding *finding = finding_new(KIND_OUT_OF_BOUNDS, place_of(call, NULL),
                                   operand->use & OPERAND_WRITTEN ? _("%s writes past the end of %s, its operand `%s`")
                                                                  : _("%s reads past the end of %s, its operand `%s`"),
                                   call.name, buffer_name(buffer).text, operand->name);
    uint64_t needed = operand_span(operand) / operand->element_size;
    uint64_t room = (buffer->allocation.size - offset) / operand->element_size;
    finding_label(finding, 0, _("`%s` spans %" PRIu64 " elements; there is room for %" PRIu64), operand->name, needed,
                  room);
    if (operand->run_length > 1 && operand->stride > operand->run_length && operand->runs * operand->run_length <= room)
        finding_help(finding,
                     _("matrices are stored by columns, so `%s` is the number of rows before any transposing: %" PRIu64
                       " if there is no padding"),
                     operand->stride_name, operand->run_length);
    else
        finding_help(finding, "%s", _("the call's sizes count elements, and an allocation's counts bytes; check both"));
    return finding;
}

static Finding *untracked(const HostChecker *c, CallSite call, const LibraryOperand *operand) {
    SrcLoc at = place_of(call, NULL);
    if (!allocation_nearest((uintptr_t)operand->address) && address_is_mapped((uintptr_t)operand->address)) {
        Finding *finding = finding_new(KIND_HOST_POINTER, at, _("%s is given host memory as its operand `%s`"),
                                       call.name, operand->name);
        finding_help(finding, _("the library works on the device: pass memory from %sMalloc, and copy the data there"),
                     api_name(c));
        return finding;
    }
    Buffer *nearest = buffer_of(allocation_nearest((uintptr_t)operand->address));
    Finding *finding = nearest
                           ? finding_new(KIND_OUT_OF_BOUNDS, at, _("the operand `%s` of %s lies outside %s"),
                                         operand->name, call.name, buffer_name(nearest).text)
                           : finding_new(KIND_INVALID_POINTER, at, _("the operand `%s` of %s points to no allocation"),
                                         operand->name, call.name);
    finding_label(finding, 0, _("`%s` is %#" PRIx64), operand->name, (uint64_t)(uintptr_t)operand->address);
    if (nearest) relate_buffer(finding, nearest);
    return finding;
}

void check_bad_operand(HostChecker *c, CallSite call, const LibraryOperand *operand, OperandFault fault,
                       const Buffer *buffer, uint64_t offset) {
    if (operand->batch)
        c->lost_stores_in = inbox_round() + 1; /* the outputs may be known only to an array of pointers */
    if (!(c->checks & CHECK_MEMORY) || (!buffer && is_known_bad_pointer(c, (uintptr_t)operand->address))) return;
    Finding *finding;
    if (!buffer)
        finding = untracked(c, call, operand);
    else if (fault == OPERAND_OVERRUN)
        finding = overrun(call, operand, buffer, offset);
    else if (fault == OPERAND_FREED)
        finding = finding_new(KIND_USE_AFTER_FREE, place_of(call, NULL),
                              _("%s uses %s, its operand `%s`, after it was freed"), call.name,
                              buffer_name(buffer).text, operand->name);
    else
        finding = finding_new(KIND_MISALIGNED, place_of(call, NULL),
                              _("the operand `%s` of %s is not aligned to its elements of %u bytes"), operand->name,
                              call.name, operand->element_size);
    describe_layout(finding, operand);
    finding_fact(finding, "note", "%s",
                 _("the call was skipped; on a GPU it gives wrong numbers, or a later call fails"));
    if (buffer) relate_buffer(finding, buffer);
    finding_submit(finding, NULL);
}

void check_bad_index(HostChecker *c, CallSite call, const BadIndex *index, const Buffer *buffer) {
    if (!(c->checks & CHECK_MEMORY)) return;
    Finding *finding = finding_new(KIND_OUT_OF_BOUNDS, place_of(call, NULL),
                                   _("%s finds an index out of range in its operand `%s`"), call.name, index->name);
    finding_label(finding, 0, _("element %" PRId64 " of `%s` is %" PRId64 ", but must be from %" PRId64 " to %" PRId64),
                  index->position, index->name, index->value, index->least, index->most);
    finding_fact(finding, "note", "%s",
                 _("the call was skipped; on a GPU it gives wrong numbers, or a later call fails"));
    if (buffer) relate_buffer(finding, buffer);
    finding_help(finding, "%s",
                 _("check the matrix's sizes, the type of its indices, and whether they count from 0 or from 1"));
    finding_submit(finding, NULL);
}

static void report_unwritten(CallSite call, const LastWrite *write, const LibraryOperand *operand, Buffer *buffer,
                             uint64_t offset, ByteRange hole) {
    Finding *finding = finding_new(KIND_UNINITIALIZED_READ, place_of(call, NULL),
                                   _("%s reads %s, its operand `%s`, where nothing has written"), call.name,
                                   buffer_name(buffer).text, operand->name);
    finding_label(finding, 0, _("never written: elements %" PRIu64 " to %" PRIu64 " of `%s`"),
                  (hole.begin - offset) / operand->element_size, (hole.end - 1 - offset) / operand->element_size,
                  operand->name);
    describe_layout(finding, operand);
    relate_buffer(finding, buffer);
    if (write->call.name)
        finding_related(finding, write->call.at, _("%s wrote only a part"), actor(write->call, write->kernel).text);
    finding_help(finding, "%s",
                 operand->is_tensor ? _("torch.empty writes nothing: write every element first, or use torch.zeros")
                 : operand->use & OPERAND_WRITTEN
                     ? _("the call adds to what this operand holds: fill it first, or pass 0 as `beta` if there is one")
                     : _("fill the operand before this call, and check the size of the copy that does so"));
    finding_submit(finding, NULL);
}

void check_refused_library_call(HostChecker *c, const void *arguments, size_t bytes, const char *status,
                                const char *why) {
    if (!begin_report(c, CHECK_API)) return;
    CallSite call = c->client.current_call();
    Finding *finding = finding_new(KIND_LAUNCH_CONFIG, place_of(call, NULL), _("%s is refused: %s"), call.name, why);
    finding_fact(finding, "note", _("the call fails with %s and computes nothing"), status);
    note_ignored_status(finding, call);
    finding_submit(finding, NULL);
    Buffers given = buffers_in_arguments(arguments, bytes);
    FOR_EACH (buffer, given) submit_mark_as_written(c, *buffer);
    VEC_FREE(given);
}

void check_skipped_library_call(const void *arguments, size_t bytes) {
    Buffers given = buffers_in_arguments(arguments, bytes);
    FOR_EACH (buffer, given) mark_as_written(*buffer);
    VEC_FREE(given);
}

/* The bytes of one run that are used, counted from the start of the buffer. */
static ByteRange run_bytes(const LibraryOperand *operand, uint64_t offset, uint64_t run) {
    uint64_t first = operand->part == PART_LOWER ? MIN(run + operand->skips_diagonal, operand->run_length) : 0;
    uint64_t end = operand->run_length;
    if (operand->part == PART_UPPER) end = MIN(run + !operand->skips_diagonal, end);
    uint64_t start = offset + (run * operand->stride * operand->element_size);
    return (ByteRange){start + (first * operand->element_size), start + (end * operand->element_size)};
}

static StridedSet used_bytes(const LibraryOperand *operand, uint64_t offset) {
    StridedSet bytes = {0};
    if (operand->elements) {
        strided_set_unite(&bytes, operand->elements);
        strided_set_shift(&bytes, offset);
        return bytes;
    }
    bool is_regular = operand->part == PART_ALL;
    ByteRanges runs = {0};
    for (uint64_t run = 0; run < (is_regular ? 1 : operand->runs); run++) {
        ByteRange used = run_bytes(operand, offset, run);
        if (used.begin < used.end) VEC_ADD(runs, used);
    }
    strided_set_add(&bytes, &runs, &(Repeat){(int64_t)(operand->stride * operand->element_size), operand->runs},
                    is_regular);
    VEC_FREE(runs);
    return bytes;
}

#define FOR_EACH_STRETCH(stretch, set)                                                                                 \
    for (ByteRange stretch = strided_set_next(set, 0); (stretch).end; (stretch) = strided_set_next(set, (stretch).end))

static void follow_written_bytes(CallSite call, const LibraryOperand *operand, const StridedSet *bytes, Buffer *buffer,
                                 uint64_t offset) {
    InitMap *map = &buffer->allocation.init;
    bool must_be_written = (operand->use & (OPERAND_READ | OPERAND_MOVED)) == OPERAND_READ;
    FOR_EACH_STRETCH(used, bytes) {
        if (!map->bits) break;
        uint64_t hole = must_be_written ? init_map_next(map, used.begin, used.end, false) : used.end;
        if (hole < used.end) {
            report_unwritten(call, &history_of(buffer)->last_write, operand, buffer, offset,
                             (ByteRange){hole, init_map_next(map, hole, used.end, true)});
            mark_as_written(buffer);
        } else if (operand->use & OPERAND_WRITTEN) {
            init_map_set(map, used.begin, used.end - used.begin);
        }
    }
    if (operand->use & OPERAND_WRITTEN) unwritten_settle(map);
    if (!operand->unwritten) return;
    FOR_EACH_STRETCH(hole, operand->unwritten) {
        init_map_expand(map, buffer->allocation.size);
        init_map_clear(map, offset + hole.begin, hole.end - hole.begin);
    }
}

void operand_enter(HostChecker *c, const Operation *call, const LibraryOperand *operand, Buffer *buffer,
                   uint64_t offset) {
    Use use = {.mode = operand->use & OPERAND_WRITTEN ? USE_WRITE : USE_READ, .bytes = used_bytes(operand, offset)};
    follow_written_bytes(call->call, operand, &use.bytes, buffer, offset);
    history_add(c, call, buffer, use, operand->runs * operand->run_length * operand->element_size);
}
