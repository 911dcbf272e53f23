/* derived.h - follows a marked pointer to its accesses, and gives each a test of an index: see docs/ptx-notes.md.
 * A mark is a call that returns its pointer. It is made before inlining, which folds away what the source said, and is
 * gone before it can keep anything in memory. A test sees only a number, so it lets no pointer escape. */
#ifndef HEDDLE_FRONT_DERIVED_H
#define HEDDLE_FRONT_DERIVED_H

#include "front/module.h"

#define MARK_PREFIX "heddle.mark."

LLVMValueRef mark_before(LLVMValueRef instruction, const char *kind, LLVMValueRef pointer, size_t number);
void mark_all_uses(LLVMValueRef pointer, LLVMValueRef mark);
/* Hands each mark of that kind to `resolve`, and removes it. false if there was none. */
bool resolve_marks(LLVMModuleRef module, const char *kind, void (*resolve)(LLVMValueRef mark, size_t number));
/* Whether the instruction gives back its first operand: a mark, or the assembly of a `local` note. */
bool passes_pointer_on(LLVMValueRef instruction);

typedef struct Tracking Tracking;
struct Tracking {
    const void *subject;
    const char *note;
    int64_t start;    /* the marked pointer's index */
    uint64_t count;   /* of the indices that pass */
    bool takes_joins; /* with other pointers, whose index is 0 */
    /* If these two are NULL, every step is followed and keeps the index. */
    bool (*follows)(const Tracking *tracking, LLVMValueRef step);
    LLVMValueRef (*advance)(const Tracking *tracking, LLVMValueRef step, LLVMValueRef index);
    bool (*judges)(const Tracking *tracking, LLVMValueRef access, uint64_t bytes); /* 0 bytes: not known */
};
void test_derived_accesses(LLVMValueRef mark, const Tracking *tracking);

#endif
