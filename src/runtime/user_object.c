#include "runtime/user_object.h"

#include "os/workers.h"
#include "runtime/handles.h"
#include "runtime/runtime.h"
#include "runtime/stream.h"

struct CUuserObject_st {
    cudaHostFn_t destroy;
    void *data;
    uint64_t references;
    Milestone last_use;
};

static Handles objects;
static UserObjects released; /* oldest first */

UserObject *user_object_new(cudaHostFn_t destroy, void *data, unsigned references) {
    UserObject *object = xcalloc(1, sizeof *object);
    *object = (UserObject){.destroy = destroy, .data = data, .references = references};
    handles_add(&objects, object);
    return object;
}

uint64_t user_object_references(const UserObject *object) {
    return handles_hold(&objects, object) ? object->references : 0;
}

void user_object_retain(UserObject *object, unsigned count) { object->references += count; }

static void *destroy_released(void *unused) {
    runtime_lock();
    for (size_t i = 0; i < released.count; i++) {
        UserObject *object = released.items[i];
        runtime_unlock();
        if (runtime.device->enter) runtime.device->enter();
        runtime.device->wait(object->last_use);
        object->destroy(object->data);
        free(object);
        runtime_lock();
    }
    VEC_FREE(released);
    runtime_unlock();
    return unused;
}

void user_object_release(UserObject *object, unsigned count) {
    object->references -= count;
    if (object->references) return;
    handles_remove(&objects, object);
    Goal idle = device_goal();
    object->last_use = idle.milestone;
    clock_free(&idle.clock);
    VEC_ADD(released, object);
    if (released.count == 1 && !workers_start_thread(destroy_released, NULL)) out_of_memory();
}
