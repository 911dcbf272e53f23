/* debug_info.h - reads the source's names and types out of clang's debug information.
 * A NULL type is `void`. Strings live as long as the process. */
#ifndef HEDDLE_FRONT_DEBUG_INFO_H
#define HEDDLE_FRONT_DEBUG_INFO_H

#include "base/text.h"
#include "front/module.h"

typedef LLVMMetadataRef DebugNode;
typedef enum { KIND_OTHER, KIND_SIGNED, KIND_UNSIGNED, KIND_POINTER, KIND_ARRAY, KIND_RECORD } TypeKind;

LLVMValueRef node_value(DebugNode node);
DebugNode node_child(DebugNode node, unsigned position); /* see os/llvm_versions.h; NULL has NULL children */
unsigned node_child_count(DebugNode node);

/* If the instruction declares a local variable or a parameter: that variable, and where it is stored. */
DebugNode declared_variable(LLVMValueRef instruction, LLVMValueRef *storage);
DebugNode global_variable(LLVMValueRef global);
const char *variable_name(DebugNode variable);
DebugNode variable_type(DebugNode variable);
const char *subprogram_name(DebugNode subprogram);
const char *file_name(DebugNode file);
bool file_is_users(DebugNode file); /* not one of heddle's, the compiler's or the system's headers */

bool type_is_users(DebugNode record);       /* declared in one of the user's files */
bool type_is_restricted(DebugNode pointer); /* by `__restrict__` */

/* These see through typedefs and qualifiers. */
TypeKind type_kind(DebugNode type);
const char *type_name(DebugNode type);
uint64_t type_size(DebugNode type);
DebugNode type_inner(DebugNode type);             /* what a pointer points to, or what an array holds */
DebugNode type_element(DebugNode type);           /* the innermost element of an array, else the type itself */
bool type_holds(DebugNode type, TypeKind wanted); /* itself, or in an element or a field */
bool type_has_plain_fields(DebugNode record);     /* no union, and no bit-fields */
/* Sets the bits that are no padding, in `size` bytes in which the type starts at bit `start`. */
void type_mark_field_bits(DebugNode type, uint64_t start, uint8_t *bytes, uint64_t size);

typedef struct {
    const char *name; /* "" for a base class or an anonymous member */
    uint64_t offset;
    DebugNode type;
} Field;
/* Steps through a record's fields. Start with *cursor = 0. */
bool type_next_field(DebugNode record, unsigned *cursor, Field *field);

/* The parts of a note, each with a space before it. */
void note_string(Text *note, const char *string);
void note_element(Text *note, DebugNode type);
void note_pointee(Text *note, DebugNode pointer);
/* A whole note about a local variable, from its topic on, for use in inline assembly. */
void note_local(Text *note, const char *topic, uint64_t size, DebugNode variable);

#endif
