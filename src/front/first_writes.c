/* first_writes.c - see is_written_before_read. It runs the function from the declaration on, knowing only constants and
 * the counters that start from them, and goes both ways at any other branch. The earliest waiting block runs next, so
 * that ways meet again. A loop is followed turn by turn for as long as it touches the array, and otherwise until the
 * counters that change are forgotten. MAX_STEPS ends it. */
#include "front/module.h"
#include "front/steps.h"

#include <llvm-c/Target.h>

enum { MAX_STEPS = 100000, MAX_DEPTH = 12 };

/* An integer, sign-extended, or a pointer's offset in the array. */
typedef struct {
    LLVMValueRef phi;
    int64_t value;
} Counter;

typedef struct {
    VEC(Counter) counters;
    bool *written; /* by byte; NULL if there is no such state */
    uint64_t touches;
} State;

typedef struct {
    LLVMBasicBlockRef block;
    State waiting, entered; /* the latter is how its last turn began */
} Stop;

typedef struct {
    LLVMTargetDataRef layout;
    LLVMValueRef array, declaration;
    uint64_t size, steps;
    Values pointers; /* those that may point into it, in the order of their addresses */
    VEC(Stop) stops; /* in the function's order */
} Walk;

static bool evaluate(const Walk *w, const State *s, LLVMValueRef value, unsigned depth, int64_t *result);

static bool evaluate_offset(const Walk *w, const State *s, LLVMValueRef gep, unsigned depth, int64_t *result) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    if (!evaluate(w, s, LLVMGetOperand(gep, 0), depth, result)) return false;
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        int64_t index = 0;
        if (!evaluate(w, s, LLVMGetOperand(gep, (unsigned)i), depth, &index)) return false;
        bool is_field = i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind;
        uint64_t field = is_field ? LLVMOffsetOfElement(w->layout, type, (unsigned)index) : 0;
        if (i > 1) type = is_field ? LLVMStructGetTypeAtIndex(type, (unsigned)index) : LLVMGetElementType(type);
        *result =
            (int64_t)((uint64_t)*result + (is_field ? field : (uint64_t)index * LLVMABISizeOfType(w->layout, type)));
    }
    return true;
}

static bool compares(LLVMIntPredicate predicate, int64_t a, int64_t b) {
    switch (predicate) {
    case LLVMIntEQ: return a == b;
    case LLVMIntNE: return a != b;
    case LLVMIntSLT: return a < b;
    case LLVMIntSLE: return a <= b;
    case LLVMIntSGT: return a > b;
    case LLVMIntSGE: return a >= b;
    case LLVMIntULT: return (uint64_t)a < (uint64_t)b;
    case LLVMIntULE: return (uint64_t)a <= (uint64_t)b;
    case LLVMIntUGT: return (uint64_t)a > (uint64_t)b;
    default: return (uint64_t)a >= (uint64_t)b;
    }
}

static unsigned width_of(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 64;
}

static bool compute(LLVMValueRef instruction, uint64_t a, uint64_t b, uint64_t *result) {
    bool divides = (int64_t)a >= 0 && (int64_t)b > 0;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMTrunc:
    case LLVMSExt: *result = a; return true;
    case LLVMZExt: *result = a & UINT64_MAX >> (64 - width_of(LLVMGetOperand(instruction, 0))); return true;
    case LLVMAdd: *result = a + b; return true;
    case LLVMSub: *result = a - b; return true;
    case LLVMMul: *result = a * b; return true;
    case LLVMAnd: *result = a & b; return true;
    case LLVMOr: *result = a | b; return true;
    case LLVMXor: *result = a ^ b; return true;
    case LLVMShl: *result = a << b % 64; return true;
    case LLVMAShr:
    case LLVMLShr: *result = a >> b % 64; return (int64_t)a >= 0;
    case LLVMSDiv:
    case LLVMUDiv: *result = divides ? a / b : 0; return divides;
    case LLVMSRem:
    case LLVMURem: *result = divides ? a % b : 0; return divides;
    case LLVMICmp: *result = compares(LLVMGetICmpPredicate(instruction), (int64_t)a, (int64_t)b); return true;
    default: return false;
    }
}

static Counter *counter_of(const State *s, LLVMValueRef phi) {
    FOR_EACH (counter, s->counters)
        if (counter->phi == phi) return counter;
    return NULL;
}

static bool evaluate(const Walk *w, const State *s, LLVMValueRef value, unsigned depth, int64_t *result) {
    const Counter *counter = LLVMIsAPHINode(value) ? counter_of(s, value) : NULL;
    if (width_of(value) > 64 || depth++ > MAX_DEPTH) return false;
    if (counter || value == w->array || LLVMIsAConstantInt(value)) {
        *result = counter ? counter->value : value == w->array ? 0 : LLVMConstIntGetSExtValue(value);
        return true;
    }
    if (LLVMIsAGetElementPtrInst(value)) return evaluate_offset(w, s, value, depth, result);
    if (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value) && !LLVMIsAICmpInst(value)) return false;
    int64_t operands[2] = {0};
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!evaluate(w, s, LLVMGetOperand(value, (unsigned)i), depth, &operands[i])) return false;
    uint64_t bits = 0, spare = 64 - width_of(value);
    if (!compute(value, (uint64_t)operands[0], (uint64_t)operands[1], &bits)) return false;
    *result = (int64_t)(bits << spare) >> spare;
    return true;
}

static void state_free(State *s) {
    VEC_FREE(s->counters);
    free(s->written);
    *s = (State){0};
}

static State state_copy(const Walk *w, const State *s) {
    State copy = {.written = memcpy(xcalloc(w->size, sizeof(bool)), s->written, w->size), .touches = s->touches};
    FOR_EACH (counter, s->counters) VEC_ADD(copy.counters, *counter);
    return copy;
}

/* Keeps what holds in both. Returns whether that is less. */
static bool state_meet(const Walk *w, State *s, const State *other) {
    size_t kept = 0;
    FOR_EACH (counter, s->counters) {
        const Counter *same = counter_of(other, counter->phi);
        if (same && same->value == counter->value) s->counters.items[kept++] = *counter;
    }
    bool is_less = kept < s->counters.count;
    s->counters.count = kept;
    s->touches = MAX(s->touches, other->touches);
    for (uint64_t i = 0; i < w->size; i++) {
        is_less |= s->written[i] > other->written[i];
        s->written[i] &= other->written[i];
    }
    return is_less;
}

static State state_entering(const Walk *w, const State *s, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    State next = state_copy(w, s);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
        unsigned way = 0;
        while (LLVMGetIncomingBlock(phi, way) != from) way++;
        Counter *old = counter_of(&next, phi), counter = {phi, 0};
        if (old) *old = next.counters.items[--next.counters.count];
        if (evaluate(w, s, LLVMGetIncomingValue(phi, way), 0, &counter.value)) VEC_ADD(next.counters, counter);
    }
    return next;
}

static void go(Walk *w, const State *s, const Stop *from, LLVMBasicBlockRef block) {
    Stop *to = w->stops.items;
    while (to->block != block) to++;
    State next = state_entering(w, s, from->block, block);
    if (to <= from && to->entered.written && to->entered.touches == next.touches) {
        bool is_new = state_meet(w, &to->entered, &next);
        state_free(&next);
        if (!is_new) return;
        next = state_copy(w, &to->entered);
    }
    if (to->waiting.written) state_meet(w, &next, &to->waiting);
    state_free(&to->waiting);
    to->waiting = next;
}

static int compare_values(const void *a, const void *b) { return memcmp(a, b, sizeof(LLVMValueRef)); }

static bool passes_pointer(LLVMValueRef user) {
    return LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) || LLVMIsASelectInst(user);
}

static void find_pointers(Walk *w) {
    VEC_ADD(w->pointers, w->array);
    for (size_t i = 0; i < w->pointers.count; i++)
        for (LLVMUseRef use = LLVMGetFirstUse(w->pointers.items[i]); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (passes_pointer(user) && (LLVMIsAGetElementPtrInst(user) || !values_hold(&w->pointers, user)))
                VEC_ADD(w->pointers, user);
        }
    qsort((void *)w->pointers.items, w->pointers.count, sizeof(LLVMValueRef), compare_values);
}

/* false: it may read what is not written, or lets the pointer go. */
static bool touch(const Walk *w, State *s, LLVMValueRef instruction, unsigned operand) {
    bool is_store = LLVMIsAStoreInst(instruction), is_copy = LLVMIsAMemIntrinsic(instruction);
    if (is_store ? operand == 0 : !is_copy && !LLVMIsALoadInst(instruction)) return false;
    bool writes = is_store || (is_copy && operand == 0);
    int64_t offset = 0, bytes = 0;
    if (!is_copy)
        bytes =
            (int64_t)LLVMStoreSizeOfType(w->layout, LLVMTypeOf(writes ? LLVMGetOperand(instruction, 0) : instruction));
    if (!evaluate(w, s, LLVMGetOperand(instruction, operand), 0, &offset) ||
        (is_copy && !evaluate(w, s, LLVMGetOperand(instruction, 2), 0, &bytes)) || (uint64_t)offset > w->size ||
        (uint64_t)bytes > w->size - (uint64_t)offset)
        return writes;
    s->touches++;
    if (writes) memset(s->written + offset, true, (size_t)bytes);
    return !memchr(s->written + offset, false, (size_t)bytes);
}

static bool run_block(Walk *w, State *s, const Stop *stop, LLVMValueRef at) {
    for (; at; at = LLVMGetNextInstruction(at)) {
        if (at == w->declaration || !memchr(s->written, false, w->size)) return true;
        if (++w->steps > MAX_STEPS) return false;
        if (passes_pointer(at) || LLVMIsAICmpInst(at)) continue;
        for (unsigned i = (unsigned)LLVMGetNumOperands(at); i--;) { /* a copy's source before its destination */
            LLVMValueRef operand = LLVMGetOperand(at, i);
            if (bsearch((void *)&operand, (void *)w->pointers.items, w->pointers.count, sizeof(LLVMValueRef),
                        compare_values) &&
                !touch(w, s, at, i))
                return false;
        }
    }
    LLVMValueRef end = LLVMGetBasicBlockTerminator(stop->block);
    int64_t taken = 0;
    bool is_known =
        LLVMIsABranchInst(end) && LLVMIsConditional(end) && evaluate(w, s, LLVMGetCondition(end), 0, &taken);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
        if (!is_known || i == !taken) go(w, s, stop, LLVMGetSuccessor(end, i));
    return true;
}

bool is_written_before_read(LLVMModuleRef module, LLVMValueRef array, uint64_t size, LLVMValueRef declaration) {
    Walk w = {.layout = LLVMGetModuleDataLayout(module), .array = array, .declaration = declaration, .size = size};
    find_pointers(&w);
    LLVMBasicBlockRef first = LLVMGetInstructionParent(declaration);
    size_t start = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(LLVMGetBasicBlockParent(first)); block;
         block = LLVMGetNextBasicBlock(block)) {
        if (block == first) start = w.stops.count;
        VEC_ADD(w.stops, (Stop){.block = block});
    }
    State s = {.written = xcalloc(size, sizeof(bool))};
    bool holds = run_block(&w, &s, &w.stops.items[start], LLVMGetNextInstruction(declaration));
    state_free(&s);
    for (Stop *stop = w.stops.items; holds && stop < w.stops.items + w.stops.count; stop++) {
        if (!stop->waiting.written) continue;
        state_free(&stop->entered);
        stop->entered = stop->waiting;
        stop->waiting = (State){0};
        s = state_copy(&w, &stop->entered);
        holds = run_block(&w, &s, stop, LLVMGetFirstInstruction(stop->block));
        state_free(&s);
        stop = w.stops.items; /* nothing jumps to the entry */
    }
    FOR_EACH (stop, w.stops) {
        state_free(&stop->waiting);
        state_free(&stop->entered);
    }
    VEC_FREE(w.stops);
    VEC_FREE(w.pointers);
    return holds;
}
