/* user_objects.c - the calls on user objects. */
#include "runtime/graph.h"
#include "runtime/runtime.h"

#include <limits.h>

static bool is_count(unsigned count) { return count && count <= INT_MAX; }

static cudaError_t change(UserObject *object, unsigned count, bool retains) {
    if (!is_count(count) || user_object_references(object) < (retains ? 1 : count)) return cudaErrorInvalidValue;
    (retains ? user_object_retain : user_object_release)(object, count);
    return cudaSuccess;
}

static cudaError_t give_to_graph(Graph *graph, UserObject *object, unsigned count, unsigned flags) {
    bool moves = flags == cudaGraphUserObjectMove;
    if (!graph_exists(graph) || !is_count(count) || (flags && !moves) ||
        user_object_references(object) < (moves ? count : 1))
        return cudaErrorInvalidValue;
    if (!moves) user_object_retain(object, count);
    while (count--) VEC_ADD(graph->objects, object);
    return cudaSuccess;
}

static cudaError_t take_from_graph(Graph *graph, UserObject *object, unsigned count) {
    if (!graph_exists(graph) || !is_count(count)) return cudaErrorInvalidValue;
    size_t held = 0;
    FOR_EACH (entry, graph->objects) held += *entry == object;
    if (held < count) return cudaErrorInvalidValue;
    for (size_t i = graph->objects.count, left = count; left;) {
        if (graph->objects.items[--i] != object) continue;
        graph->objects.items[i] = graph->objects.items[--graph->objects.count];
        left--;
    }
    user_object_release(object, count);
    return cudaSuccess;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy, unsigned int count,
                                 unsigned int flags) {
    bool is_valid = destroy && is_count(count) && flags == cudaUserObjectNoDestructorSync;
    return API(is_valid ? ANSWER(object, user_object_new(destroy, data, count)) : cudaErrorInvalidValue);
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned int count) {
    return API(change(object, count, true));
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned int count) {
    return API(change(object, count, false));
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned int count,
                                      unsigned int flags) {
    return API(give_to_graph(graph, object, count, flags));
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned int count) {
    return API(take_from_graph(graph, object, count));
}
