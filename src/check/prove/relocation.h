/* relocation.h - lets one analysis serve for other buffers of the same sizes, as when they are swapped or made anew.
 * What it shows of the inside of a block serves also where only the global addresses differ, as by a tile's offset. */
#ifndef HEDDLE_CHECK_PROVE_RELOCATION_H
#define HEDDLE_CHECK_PROVE_RELOCATION_H

#include "check/prove/analysis.h"

void find_what_can_move(Slice *slice);
/* All that an analysis of its launch depends on. */
void describe_launch(const Analysis *analysis, Text *key);
/* All that a block's branches, its barriers and its accesses outside global memory depend on. */
void describe_inside(const Analysis *analysis, Text *key);
/* Points its objects to the allocations of a launch with the same description. */
void relocate_objects(Analysis *analysis, const Launch *launch);

/* What a load takes from an array in a struct argument, which is then part of the keys. false: it is no such load, or
 * is not sound. */
bool read_parameter(const Analysis *analysis, const Inst *load, int64_t address, int64_t *bits);

#endif
