/* aliasing.h - watches the objects in which a load could read a rival's store: see Site. Most launches have none. */
#ifndef HEDDLE_CHECK_CPU_ALIASING_H
#define HEDDLE_CHECK_CPU_ALIASING_H

#include "check/cpu/context.h"

/* For each attempt, once its origins and granules are known. Leaves `aliasing` NULL if there is nothing to watch. */
void aliasing_begin(Checker *c);
void aliasing_end(Checker *c);
bool watches_shared_aliases(const Checker *c);
/* Whether the object is watched. If so, every access to it must come this way. */
bool watch_aliases(BlockChecker *b, const Access *a, const Object *object, uint32_t lanes);

#endif
