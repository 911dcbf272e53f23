/* user_object.h - counted references to something of the program's, which graphs can hold. Needs the runtime's lock. */
#ifndef HEDDLE_RUNTIME_USER_OBJECT_H
#define HEDDLE_RUNTIME_USER_OBJECT_H

#include "base/memory.h"
#include "heddle/api/cuda.h"

#include <stdbool.h>

typedef struct CUuserObject_st UserObject;
typedef VEC(UserObject *) UserObjects;

UserObject *user_object_new(cudaHostFn_t destroy, void *data, unsigned references);
/* 0 if the handle is not a live one. */
uint64_t user_object_references(const UserObject *object);
void user_object_retain(UserObject *object, unsigned count);
/* With the last reference it is destroyed: on another thread, once the work that is now queued has ended. */
void user_object_release(UserObject *object, unsigned count);

#endif
