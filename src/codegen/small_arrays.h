/* small_arrays.h - a local array that lanes index differently, but that has only a few rows. A select or a masked store
 * for each row costs less than a gather or a scatter. The piece lies `offset` bytes into the access. */
#ifndef HEDDLE_CODEGEN_SMALL_ARRAYS_H
#define HEDDLE_CODEGEN_SMALL_ARRAYS_H

#include "codegen/emitter.h"

bool is_to_small_array(const Emitter *e, const Inst *access);
Value load_from_rows(Emitter *e, const Inst *load_inst, unsigned offset, unsigned bits, Value mask);
void store_to_rows(Emitter *e, const Inst *store_inst, unsigned offset, Value piece, Value mask);

#endif
