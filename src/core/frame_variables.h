/* frame_variables.h - the local variables that a function keeps in its frame, by its debug information. */
#ifndef HEDDLE_CORE_FRAME_VARIABLES_H
#define HEDDLE_CORE_FRAME_VARIABLES_H

#include "core/dwarf.h"

#ifdef __aarch64__
enum { FRAME_POINTER = 29 }; /* as DWARF numbers registers */
#else
enum { FRAME_POINTER = 6 };
#endif

typedef enum { VARIABLE_AGGREGATE, VARIABLE_VECTOR, VARIABLE_SCALAR, VARIABLE_POINTER } VariableShape;

typedef struct {
    const char *name;
    uint32_t line;
    unsigned depth; /* of the inlined function that it belongs to; 0 is the frame's own */
    VariableShape shape;
    bool points_to_bytes;
    bool is_from_cfa; /* its offset counts from the canonical frame address, not from the frame pointer */
    uint64_t offset, size;
} FrameVariable;
typedef VEC(FrameVariable) FrameVariables;

/* Those that are in scope at that address of the file, lie in one piece, and have a fixed size. */
FrameVariables frame_variables_at(DwarfFile *file, uint64_t pc);

#endif
