#include "runtime/graph_launch.h"

#include "os/i18n.h"
#include "runtime/graph_memory.h"
#include "runtime/runtime.h"

static cudaError_t run_graph(const Graph *graph, Stream *trunk);

static cudaError_t run_transfer(TransferRequest request, Stream *branch) {
    request.is_async = request.is_replayed = true;
    return transfer_in_stream(request, branch);
}

static cudaError_t reset_conditions(const Graph *graph, Stream *trunk) {
    cudaError_t status = cudaSuccess;
    FOR_EACH (condition, graph->conditions) {
        if (status || !condition->is_reset) continue;
        status = run_transfer((TransferRequest){.destination.address = condition->address,
                                                .extent = {sizeof(unsigned), 1, 1},
                                                .is_set = true,
                                                .pattern = condition->first_value},
                              trunk);
    }
    return status;
}

/* The host waits for each condition, and decides. */
static cudaError_t run_conditional(const NodeWork *work, Stream *branch) {
    for (;;) {
        unsigned value = 0;
        cudaError_t status = run_transfer((TransferRequest){.destination.address = (uintptr_t)&value,
                                                            .source.address = work->condition,
                                                            .extent = {sizeof value, 1, 1},
                                                            .direction = cudaMemcpyDeviceToHost},
                                          branch);
        unsigned body = work->choice == cudaGraphCondTypeSwitch ? value : !value;
        if (status || body >= work->body_count) return status;
        status = run_graph(work->bodies[body], branch);
        if (status || work->choice != cudaGraphCondTypeWhile) return status;
    }
}

static cudaError_t run_event(const NodeWork *work, Stream *branch) {
    Event *event = event_find(work->event);
    if (!event) return cudaErrorInvalidResourceHandle;
    return work->kind == WORK_RECORD ? event_record(event, branch) : stream_await(branch, event);
}

static cudaError_t run_work(const NodeWork *work, Stream *branch) {
    api_thread.name = work->call.name;
    api_thread.at = work->call.at;
    api_thread.located = true;
    branch->device = api_thread.device = work->device;
    switch (work->kind) {
    case WORK_KERNEL: return kernel_request(&work->launch, branch);
    case WORK_LIBRARY: return work->enqueue(&work->library, branch);
    case WORK_UNTRACKED: return runtime.device->untracked_work->launch(work->untracked->handle, branch->handle);
    case WORK_TRANSFER: return run_transfer(work->transfer, branch);
    case WORK_HOST: return stream_call_host(branch, work->host);
    case WORK_CHILD: return run_graph(work->bodies[0], branch);
    case WORK_CONDITIONAL: return run_conditional(work, branch);
    case WORK_RECORD:
    case WORK_AWAIT: return run_event(work, branch);
    case WORK_ALLOCATE: return graph_memory_allocate(work->memory, branch);
    case WORK_FREE: return work->memory->freed ? cudaErrorInvalidValue : graph_memory_free(work->memory, branch);
    default: return cudaSuccess;
    }
}

/* A node continues the branch of one that it depends on, unless another node already has. */
static Stream *inherit_branch(const Node *node) {
    FOR_EACH (before, node->after) {
        Stream *branch = (*before)->branch;
        (*before)->branch = NULL;
        if (branch) return branch;
    }
    return NULL;
}

static cudaError_t run_graph(const Graph *graph, Stream *trunk) {
    cudaError_t status = reset_conditions(graph, trunk);
    Stream start = *trunk;
    start.clock = clock_copy(&trunk->clock);
    VEC(Stream *) branches = {0};
    for (size_t i = 0; i < graph->order.count && !status; i++) {
        Node *node = graph->order.items[i];
        node->branch = i ? inherit_branch(node) : trunk;
        if (!node->branch) node->branch = *VEC_PUSH(branches, stream_fork(&start, true));
        FOR_EACH (before, node->after) clock_join(&node->branch->clock, &(*before)->done);
        if (!node->is_disabled) status = run_work(&node->work, node->branch);
        clock_assign(&node->done, &node->branch->clock);
    }
    FOR_EACH (branch, branches) stream_rejoin(*branch, trunk);
    VEC_FREE(branches);
    FOR_EACH (node, graph->order) clock_free(&(*node)->done);
    clock_free(&start.clock);
    return status;
}

static cudaError_t replay_on_device(const Graph *graph, Stream *trunk) {
    if (!runtime.device->begin_replay) return run_graph(graph, trunk);
    runtime.device->begin_replay(graph);
    cudaError_t status = run_graph(graph, trunk), late_status = runtime.device->end_replay();
    return status ? status : late_status;
}

/* Frees what an earlier launch allocated, if the program asked for that. */
static cudaError_t prepare_memory(const Executable *executable, Stream *trunk) {
    FOR_EACH (node, executable->graph->nodes) {
        const NodeWork *work = &(*node)->work;
        if (work->kind != WORK_ALLOCATE || !work->memory->graph.is_allocated) continue;
        if (!(executable->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch))
            return api_explain(cudaErrorInvalidValue,
                               _("the memory that this graph allocated at its last launch is not yet freed"));
        cudaError_t status = graph_memory_free(work->memory, trunk);
        if (status) return status;
    }
    return cudaSuccess;
}

cudaError_t graph_replay(Executable *executable, Stream *stream) {
    ApiThread caller = api_thread;
    cudaStream_t handle = stream->handle;
    bool changes_stream = executable->last_stream && executable->last_stream != stream->id;
    executable->last_stream = stream->id;
    Stream *trunk = stream_fork(stream, false);
    clock_join(&trunk->clock, &executable->last_launch);

    /* The CPU runs all streams in order anyway. */
    cudaError_t status =
        changes_stream && runtime.device->kind == DEVICE_GPU ? runtime.device->wait((Milestone){0}) : 0;
    if (!status) status = prepare_memory(executable, trunk);
    if (!status) status = replay_on_device(executable->graph, trunk);
    clock_assign(&executable->last_launch, &trunk->clock);
    api_thread = caller;
    stream_rejoin(trunk, stream_find(handle)); /* another thread may have destroyed it meanwhile */
    return status;
}
