/* types.h - a type of the debug information, as NumPy would have it. */
#ifndef HEDDLE_TOOLS_SERVE_TYPES_H
#define HEDDLE_TOOLS_SERVE_TYPES_H

#include "core/dwarf.h"
#include "tools/serve/exports.h"

/* Fills in all but the name, from the type of a parameter or of a function's result. Returns an object with `type`, as
 * C++ spells it, `is_pointer`, `is_const`, and the `dtype` of the value or of what it points to. That is "" if any will
 * do, and null if NumPy has none. */
json_t *describe_type(const DwarfEntry *typed, ExportParameter *parameter);

#endif
