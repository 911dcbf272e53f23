#include "core/host_object.h"

#include "core/call_site.h"
#include "core/host_heap.h"
#include "diag/source.h"
#include "os/system.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* The largest stack that is searched. */
#define STACK_REACH (1ULL << 30)

typedef struct {
    uint64_t address;
    bool goes_to_end;
    uintptr_t pc, stack_pointer, frame_pointer; /* of the frame that holds the address, once it has a `cfa` */
    Activation activation;
} FrameSearch;

/* The unwinder gives each frame the CFA of the one that it called, which is its own stack pointer. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *state) {
    FrameSearch *search = state;
    uintptr_t bottom = _Unwind_GetCFA(context), pc = _Unwind_GetIP(context), last = search->activation.stack;
    if (last && bottom - last > STACK_REACH) return _URC_END_OF_STACK; /* on to another stack */
    search->activation.stack = bottom;
    if (search->activation.cfa) return _URC_NO_REASON;
    if (bottom <= search->address) {
        search->pc = pc - 1;
        search->stack_pointer = bottom;
        search->frame_pointer = pc ? _Unwind_GetGR(context, FRAME_POINTER) : 0;
    } else if (search->pc) {
        search->activation.cfa = bottom;
        search->activation.return_address = pc;
        if (!search->goes_to_end) return _URC_END_OF_STACK;
    }
    return _URC_NO_REASON;
}

static bool follows(const char *text, const char *at, const char *word) {
    while (at > text && strchr(" (", at[-1])) at--;
    return (size_t)(at - text) >= strlen(word) && strncmp(at - strlen(word), word, strlen(word)) == 0;
}

/* Whether the code at `from` may lie on a path that never comes to `to`. Within one statement only `else` counts, since
 * a way out there is how its failure is handled. */
static bool may_turn_away(const char *from, const char *to, bool is_one_statement) {
    static const char *const words[] = {"else", "return", "break", "continue", "goto", "throw", "exit", "abort"};
    for (size_t i = 0; i < (is_one_statement ? 1 : COUNT_OF(words)); i++) {
        const char *at = source_find_word(from, words[i]);
        if (at && at < to) return true;
    }
    return false;
}

/* A compiler lends a variable's place to temporaries until its first use. And gcc, which counts from the CFA, may say
 * that a scalar lives wherever its value does. So the source must show that the variable is in memory by the end of the
 * statement that now runs, whichever way that was reached. */
static bool is_in_memory(const FrameVariable *variable, SrcLoc now) {
    Text source = {0};
    if (!now.file || !variable->line || variable->line > now.line || !source_text(now.file, &source)) return false;
    const char *text = text_string(&source), *first = text, *last = text;
    for (uint32_t line = 1; line < now.line && strchr(last, '\n'); line++) {
        last = strchr(last, '\n') + 1;
        if (line < variable->line) first = last;
    }
    const char *line_start = last;
    last += strcspn(last, "\n");
    if (!memchr(line_start, ';', (size_t)(last - line_start))) last += strcspn(last, ";");
    if (memchr(line_start, '?', (size_t)(last - line_start))) last = line_start;
    bool is_used = false, may_be_a_value = variable->shape >= VARIABLE_SCALAR && variable->is_from_cfa;
    const char *at = source_find_word(first, variable->name); /* its declaration */
    while (at && !is_used && (at = source_find_word(at + strlen(variable->name), variable->name)) && at < last)
        is_used = (may_be_a_value ? follows(text, at, "&") : !follows(text, at, "sizeof")) &&
                  !may_turn_away(at, last, at >= line_start);
    text_free(&source);
    return is_used;
}

static HostObject find_local(uint64_t address, uint64_t span, bool is_kept) {
    FrameSearch search = {.address = address, .goes_to_end = is_kept};
    _Unwind_Backtrace(visit, &search);
    uintptr_t cfa = search.activation.cfa;
    if (!cfa) return (HostObject){0};
    HostObject frame = {HOST_FRAME, search.stack_pointer, cfa - search.stack_pointer, .activation = search.activation};
    FrameVariables variables = variables_in_frame(search.pc);
    const FrameVariable *best = NULL;
    uint64_t base = 0;
    FOR_EACH (variable, variables) {
        uint64_t start = (variable->is_from_cfa ? cfa : search.frame_pointer) + variable->offset;
        if (address - start >= variable->size || (best && start + variable->size <= base + best->size)) continue;
        best = variable;
        base = start;
    }
    if (!best || span <= base + best->size - address) return frame;
    SrcLoc now = inlined_location(search.pc, best->depth);
    if (!is_in_memory(best, now)) return frame;
    return (HostObject){HOST_LOCAL,
                        base,
                        best->size,
                        best->name,
                        best->shape,
                        .declared = {now.file, best->line, 0},
                        .activation = search.activation};
}

static bool has_byte_pointer(const FrameSearch *frame, uint64_t target) {
    FrameVariables variables = variables_in_frame(frame->pc);
    uintptr_t cfa = frame->activation.cfa;
    FOR_EACH (variable, variables) {
        uint64_t at = (variable->is_from_cfa ? cfa : frame->frame_pointer) + variable->offset;
        if (variable->points_to_bytes && at >= frame->stack_pointer && at + sizeof target <= cfa &&
            memcmp((const void *)at, &target, sizeof target) == 0)
            return true;
    }
    return false;
}

bool host_calls_it_bytes(uint64_t target) {
    for (uintptr_t at = (uintptr_t)__builtin_frame_address(0);;) {
        FrameSearch frame = {.address = at};
        _Unwind_Backtrace(visit, &frame);
        if (!(at = frame.activation.cfa)) return false;
        if (has_byte_pointer(&frame, target)) return true;
    }
}

static uintptr_t first_break;

__attribute__((constructor)) static void note_break(void) {
#if __GLIBC_PREREQ(2, 33)
    first_break = (uintptr_t)sbrk(0) - mallinfo2().arena;
#else
    first_break = (uintptr_t)sbrk(0) - (unsigned)mallinfo().arena; /* too high if it has wrapped, which is safe */
#endif
}

/* What the C library has given back to the system may be anybody's by now. */
static bool is_still_free(uint64_t address) {
    return (address >= first_break && address < (uintptr_t)sbrk(0)) || !address_is_mapped(address);
}

HostObject host_object_at(uint64_t address, uint64_t span, bool is_kept) {
    HeapBlock block;
    bool is_block = host_heap_find(address, &block);
    if (is_block && (!block.is_freed || is_still_free(address)))
        return (HostObject){HOST_BLOCK, block.base, block.size, .caller = block.caller, .is_gone = block.is_freed};
    HostObject object = {.kind = HOST_STATIC};
    object.name = static_variable_at(address, &object.base, &object.size);
    if (object.name) return object;
    return address - (uintptr_t)__builtin_frame_address(0) < STACK_REACH ? find_local(address, span, is_kept)
                                                                         : (HostObject){0};
}

bool host_object_has_ended(const HostObject *object, uint64_t address) {
    HeapBlock block;
    if (object->kind == HOST_BLOCK)
        return !host_heap_find(object->base, &block) || block.base != object->base || !block.is_watched;
    if (object->kind != HOST_LOCAL && object->kind != HOST_FRAME) return false;
    FrameSearch search = {.address = address, .goes_to_end = true};
    _Unwind_Backtrace(visit, &search);
    return search.activation.stack == object->activation.stack &&
           memcmp(&search.activation, &object->activation, sizeof(Activation)) != 0;
}
