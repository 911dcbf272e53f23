/* graphs.c - the calls on whole graphs, their edges, and executable graphs. */
#include "api/cuda/graphs.h"

#include "device/cpu/address_space.h"
#include "os/i18n.h"
#include "os/system.h"
#include "runtime/capture.h"
#include "runtime/handles.h"
#include "runtime/runtime.h"

enum { INSTANTIATE_FLAGS = 15 };

static Handles executables;
static VEC(const Executable *) allocators; /* those that have memory nodes */

cudaError_t graph_check_no_memory(const Graph *graph) {
    return graph_has_memory_nodes(graph)
               ? api_explain(cudaErrorNotSupported,
                             _("a graph that allocates or frees memory cannot be copied, nor lose a node or an edge"))
               : cudaSuccess;
}

static cudaError_t create(Graph **graph, const Graph *original) {
    if (!graph) return cudaErrorInvalidValue;
    cudaError_t status = original ? graph_check_no_memory(original) : cudaSuccess;
    if (!status) *graph = original ? graph_clone(original) : graph_new();
    return status;
}

static cudaError_t destroy(Graph *graph) {
    if (!graph_exists(graph) || graph->is_owned) return cudaErrorInvalidValue;
    if (capture_fills(graph)) return cudaErrorIllegalState;
    graph_free(graph);
    return cudaSuccess;
}

static cudaError_t destroy_node(Node *node) {
    if (!node_exists(node)) return cudaErrorInvalidValue;
    if (capture_fills(node->graph)) return cudaErrorIllegalState;
    cudaError_t status = graph_check_no_memory(node->graph);
    if (!status) graph_remove(node);
    return status;
}

static cudaError_t find_clone(Node **found, const Node *node, const Graph *clone) {
    if (!found || !node_exists(node) || !graph_exists(clone)) return cudaErrorInvalidValue;
    *found = graph_find_clone(clone, node);
    return *found ? cudaSuccess : cudaErrorInvalidValue;
}

/* Answers as CUDA's listing calls do: the count alone if there is no array, and NULL in the places left over. */
static void give(Nodes *found, Node **nodes, cudaGraphEdgeData *edges, size_t *count) {
    for (size_t i = 0; nodes && i < *count; i++) {
        nodes[i] = i < found->count ? found->items[i] : NULL;
        if (edges) edges[i] = (cudaGraphEdgeData){0};
    }
    *count = nodes ? MIN(*count, found->count) : found->count;
    VEC_FREE(*found);
}

static cudaError_t list_nodes(const Graph *graph, bool roots_only, Node **nodes, size_t *count) {
    if (!graph_exists(graph) || !count) return cudaErrorInvalidValue;
    Nodes found = {0};
    FOR_EACH (node, graph->nodes)
        if (!roots_only || !(*node)->after.count) VEC_ADD(found, *node);
    give(&found, nodes, NULL, count);
    return cudaSuccess;
}

static cudaError_t list_neighbours(const Node *node, bool later, Node **nodes, cudaGraphEdgeData *edges,
                                   size_t *count) {
    if (!node_exists(node) || !count) return cudaErrorInvalidValue;
    Nodes found = {0};
    FOR_EACH (other, *(later ? &node->graph->nodes : &node->after))
        if (!later || nodes_include(&(*other)->after, node)) VEC_ADD(found, *other);
    give(&found, nodes, edges, count);
    return cudaSuccess;
}

static cudaError_t list_edges(const Graph *graph, Node **from, Node **to, cudaGraphEdgeData *edges, size_t *count) {
    if (!graph_exists(graph) || !count || !from != !to) return cudaErrorInvalidValue;
    Nodes starts = {0};
    Nodes ends = {0};
    FOR_EACH (node, graph->nodes)
        FOR_EACH (before, (*node)->after) {
            VEC_ADD(starts, *before);
            VEC_ADD(ends, *node);
        }
    give(&starts, from, edges, &(size_t){*count});
    give(&ends, to, NULL, count);
    return cudaSuccess;
}

static cudaError_t change_edges(const Graph *graph, Node *const *from, Node *const *to, size_t count, bool adds) {
    if (!graph_exists(graph) || (count && (!from || !to))) return cudaErrorInvalidValue;
    cudaError_t status = count && !adds ? graph_check_no_memory(graph) : cudaSuccess;
    if (status) return status;
    for (size_t i = 0; i < count; i++)
        if (!graph_holds(graph, (Node *[]){from[i], to[i]}, 2) || nodes_include(&to[i]->after, from[i]) == adds)
            return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; i++)
        if (adds)
            nodes_add_once(&to[i]->after, &from[i], 1);
        else
            nodes_remove(&to[i]->after, from[i]);
    return cudaSuccess;
}

static cudaError_t print_dot(const Graph *graph, const char *path) {
    if (!graph_exists(graph) || !path) return cudaErrorInvalidValue;
    Text dot = {0};
    text_printf(&dot, "digraph dot {\n");
    FOR_EACH (entry, graph->nodes) {
        const Node *node = *entry;
        const char *name = node->work.kind == WORK_KERNEL ? node->work.kernel->traits->name : node->work.call.name;
        text_printf(&dot, "n%zu [label=\"", node->index);
        for (; *name; name++) text_printf(&dot, "%s%c", *name == '"' || *name == '\\' ? "\\" : "", *name);
        text_printf(&dot, "\"];\n");
        FOR_EACH (before, node->after) text_printf(&dot, "n%zu -> n%zu;\n", (*before)->index, node->index);
    }
    text_printf(&dot, "}\n");
    bool is_written = file_write_whole(path, dot.data, dot.length);
    text_free(&dot);
    return is_written ? cudaSuccess : cudaErrorOperatingSystem;
}

static cudaError_t create_condition(cudaGraphConditionalHandle *handle, Graph *graph, unsigned value, unsigned flags) {
    if (!handle || !graph_exists(graph) || flags > cudaGraphCondAssignDefault) return cudaErrorInvalidValue;
    if (runtime.device->kind != DEVICE_CPU) return api_unsupported(_("heddle has conditional nodes only on the CPU"));
    const Allocation *word = allocation_make(MEMORY_VARIABLE, sizeof value, NULL, api_call().at);
    if (!word) return cudaErrorMemoryAllocation;
    VEC_ADD(graph->conditions, (Condition){word->base, value, flags == cudaGraphCondAssignDefault});
    *handle = word->base;
    return cudaSuccess;
}

static cudaError_t instantiate(Executable **made, const Graph *graph, unsigned long long flags) {
    bool flags_clash =
        (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) && (flags & cudaGraphInstantiateFlagDeviceLaunch);
    if (!made || !graph_exists(graph) || (flags & ~(unsigned long long)INSTANTIATE_FLAGS) || flags_clash)
        return cudaErrorInvalidValue;
    cudaError_t status = capture_check_unsafe_call();
    if (status) return status;
    FOR_EACH (other, allocators)
        if ((*other)->source == graph->id)
            return api_explain(
                cudaErrorNotSupported,
                _("a graph that allocates or frees memory can have only one executable graph at a time"));
    Graph *own = graph_clone(graph);
    if (!graph_sort(own)) {
        graph_free(own);
        return api_explain(cudaErrorInvalidValue, _("the graph's dependencies form a cycle"));
    }
    own->is_owned = true;
    *made = xcalloc(1, sizeof **made);
    **made = (Executable){.graph = own, .source = graph->id, .flags = flags};
    if (graph_has_memory_nodes(own)) VEC_ADD(allocators, *made);
    handles_add(&executables, *made);
    return cudaSuccess;
}

/* Only the form with parameters has a stream to upload in. */
static cudaError_t instantiate_plainly(Executable **made, const Graph *graph, unsigned long long flags) {
    return flags & cudaGraphInstantiateFlagUpload ? cudaErrorInvalidValue : instantiate(made, graph, flags);
}

static cudaError_t instantiate_with(Executable **made, const Graph *graph, cudaGraphInstantiateParams *params) {
    if (!params) return cudaErrorInvalidValue;
    cudaError_t status = instantiate(made, graph, params->flags);
    params->errNode_out = NULL;
    params->result_out = status ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
    return status;
}

static cudaError_t launch(Executable *executable, cudaStream_t handle, bool runs) {
    Stream *stream = stream_find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    if (!handles_hold(&executables, executable)) return cudaErrorInvalidValue;
    if (capture_intercepts(stream)) return capture_refuse(stream);
    return runs ? graph_replay(executable, stream) : cudaSuccess;
}

static cudaError_t destroy_executable(Executable *executable) {
    if (!handles_hold(&executables, executable)) return cudaErrorInvalidValue;
    handles_remove(&executables, executable);
    for (size_t i = allocators.count; i-- > 0;)
        if (allocators.items[i] == executable) allocators.items[i] = allocators.items[--allocators.count];
    graph_free(executable->graph);
    clock_free(&executable->last_launch);
    free(executable);
    return cudaSuccess;
}

Node *executable_node(const Executable *executable, const Node *original) {
    return handles_hold(&executables, executable) && node_exists(original)
               ? graph_find_clone(executable->graph, original)
               : NULL;
}

/* Nodes pair up in the order in which they were added. */
static cudaGraphExecUpdateResultInfo compare(const Graph *old, const Graph *new) {
    if (old->nodes.count != new->nodes.count)
        return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateErrorTopologyChanged};
    FOR_EACH (entry, new->nodes) {
        Node *node = *entry;
        const Node *was = old->nodes.items[node->index];
        cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateErrorTopologyChanged, node, NULL};
        if (was->after.count != node->after.count) return outcome;
        for (size_t i = 0; i < node->after.count; i++) {
            outcome.errorFromNode = node->after.items[i];
            if (was->after.items[i]->index != node->after.items[i]->index) return outcome;
        }
        if (work_type(&was->work) != work_type(&node->work))
            return (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateErrorNodeTypeChanged, node, NULL};
        if (node->work.kind != WORK_CHILD) continue;
        outcome = compare(was->work.bodies[0], node->work.bodies[0]);
        if (outcome.result) return outcome;
    }
    return (cudaGraphExecUpdateResultInfo){0};
}

cudaGraphExecUpdateResultInfo graph_update(Graph *old, const Graph *new) {
    cudaGraphExecUpdateResultInfo outcome = compare(old, new);
    if (outcome.result) return outcome;
    FOR_EACH (node, old->nodes) {
        const NodeWork *wanted = &new->nodes.items[(*node)->index]->work;
        if (wanted->kind == WORK_CHILD) { /* its nodes must keep their origins */
            graph_update((*node)->work.bodies[0], wanted->bodies[0]);
            continue;
        }
        NodeWork replaced = (*node)->work;
        (*node)->work = work_copy(wanted);
        work_release(&replaced);
    }
    old->conditions.count = 0;
    FOR_EACH (condition, new->conditions) VEC_ADD(old->conditions, *condition);
    graph_hold_objects(old, new);
    graph_sort(old);
    return outcome;
}

static cudaError_t update(const Executable *executable, const Graph *graph, cudaGraphExecUpdateResultInfo *outcome) {
    if (!handles_hold(&executables, executable) || !graph_exists(graph) || !outcome) return cudaErrorInvalidValue;
    *outcome = graph_update(executable->graph, graph);
    return outcome->result ? cudaErrorGraphExecUpdateFailure : cudaSuccess;
}

static cudaError_t switch_node(const Executable *executable, const Node *original, const unsigned *set, unsigned *get) {
    Node *node = executable_node(executable, original);
    if (!node || work_type(&node->work) > cudaGraphNodeTypeMemset || (!set && !get)) return cudaErrorInvalidValue;
    if (set) node->is_disabled = !*set;
    if (get) *get = !node->is_disabled;
    return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags) {
    return API(flags ? cudaErrorInvalidValue : create(graph, NULL));
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    return API(graph_exists(graph) ? create(clone, graph) : cudaErrorInvalidValue);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return API(destroy(graph)); }

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) { return API(destroy_node(node)); }

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t node, cudaGraph_t clone) {
    return API(find_clone(found, node, clone));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
    return API(node_exists(node) ? ANSWER(type, work_type(&node->work)) : cudaErrorInvalidValue);
}

cudaError_t cudaGraphGetId(cudaGraph_t graph, unsigned int *id) {
    return API(graph_exists(graph) ? ANSWER(id, (unsigned)graph->id) : cudaErrorInvalidValue);
}

cudaError_t cudaGraphExecGetId(cudaGraphExec_t executable, unsigned int *id) {
    return API(handles_hold(&executables, executable) ? ANSWER(id, (unsigned)executable->graph->id)
                                                      : cudaErrorInvalidValue);
}

cudaError_t cudaGraphNodeGetContainingGraph(cudaGraphNode_t node, cudaGraph_t *graph) {
    return API(node_exists(node) ? ANSWER(graph, node->graph) : cudaErrorInvalidValue);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return API(list_nodes(graph, false, nodes, count));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return API(list_nodes(graph, true, nodes, count));
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *edges,
                              size_t *count) {
    return API(list_edges(graph, from, to, edges, count));
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges,
                                         size_t *count) {
    return API(list_neighbours(node, false, nodes, edges, count));
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges,
                                           size_t *count) {
    return API(list_neighbours(node, true, nodes, edges, count));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                     const cudaGraphEdgeData *edges, size_t count) {
    (void)edges;
    return API(change_edges(graph, from, to, count, true));
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                        const cudaGraphEdgeData *edges, size_t count) {
    (void)edges;
    return API(change_edges(graph, from, to, count, false));
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned int flags) {
    (void)flags;
    return API(print_dot(graph, path));
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned int first_value, unsigned int flags) {
    return API(create_condition(handle, graph, first_value, flags));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
    return API(instantiate_plainly(executable, graph, flags));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags) {
    return API(instantiate_plainly(executable, graph, flags));
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *params) {
    return API(instantiate_with(executable, graph, params));
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags) {
    return API(handles_hold(&executables, executable) ? ANSWER(flags, executable->flags) : cudaErrorInvalidValue);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return API(launch(executable, stream, false));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return API(launch(executable, stream, true));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return API_UNCAPTURED(destroy_executable(executable)); }

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *outcome) {
    return API(update(executable, graph, outcome));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned int enabled) {
    return API(switch_node(executable, node, &enabled, NULL));
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned int *enabled) {
    return API(switch_node(executable, node, NULL, enabled));
}
