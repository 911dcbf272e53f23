/* replay.c - gives the launches of a graph's replay to the driver as graphs of its own, which costs far less than one
 * call each. They are gathered, with the checks' helper kernels, until anything else is asked of the driver. A chain
 * that has come before is instantiated, and from then on only the nodes that changed are updated. */
#include "device/gpu/gpu.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

/* The GPU idles while a chain is gathered, and a short one gains nothing. */
enum { MIN_CHAIN = 4, MAX_CHAIN = 128, MAX_KEPT_CHAINS = 256 };

typedef struct {
    void *function;
    unsigned context;
    VEC(ArgumentSlot) slots;
} Signature;

typedef struct {
    DriverKernel kernel;
    unsigned char *arguments;
    size_t argument_bytes;
    void *node;
} Link;

typedef struct {
    VEC(Link) links;
    void *stream; /* launches of one executable graph wait for each other, so no two streams share one */
    const void *replayed;
    unsigned context, number; /* the second counts the chains of one replay */
    void *graph, *executable;
} Chain;

static _Thread_local const void *replayed;
static _Thread_local unsigned chain_count;
static _Thread_local Chain gathered;
static _Thread_local int failure;

/* Launches may be made without the runtime's lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *signatures;
static VEC(Chain) kept; /* the one that was used last comes last */

static int compare_signatures(const void *left, const void *right) {
    const Signature *a = left, *b = right;
    if (a->context != b->context) return a->context < b->context ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

static const Signature *known_signature(void *function) {
    pthread_mutex_lock(&lock);
    Signature **found = (Signature **)tfind(&(Signature){.function = function, .context = current_gpu()->serial},
                                            &signatures, compare_signatures);
    const Signature *signature = found ? *found : NULL;
    pthread_mutex_unlock(&lock);
    return signature;
}

static void learn_signature(void *function) {
    Signature *signature = xcalloc(1, sizeof *signature);
    *signature = (Signature){.function = function, .context = current_gpu()->serial};
    for (ArgumentSlot slot; gpu_find_argument(&slot, function, signature->slots.count);)
        VEC_ADD(signature->slots, slot);
    pthread_mutex_lock(&lock);
    if (!tsearch(signature, &signatures, compare_signatures)) out_of_memory();
    pthread_mutex_unlock(&lock);
}

static int launch_at_once(const Driver *driver, const DriverKernel *k, void *stream) {
    return driver->cuLaunchKernel(k->function, k->grid[0], k->grid[1], k->grid[2], k->block[0], k->block[1],
                                  k->block[2], k->shared, stream, k->arguments, k->extra);
}

/* Launches it, adds it to the graph or updates its node, as far as the chain has got. */
static int hand_over(const Chain *chain, Link *link) {
    void *extra[] = {as_pointer(EXTRA_BUFFER), link->arguments, as_pointer(EXTRA_BUFFER_SIZE), &link->argument_bytes,
                     as_pointer(EXTRA_END)};
    DriverKernel kernel = link->kernel;
    kernel.extra = link->argument_bytes ? extra : NULL;
    if (chain->executable) return gpu_driver->cuGraphExecKernelNodeSetParams(chain->executable, link->node, &kernel);
    if (!chain->graph) return launch_at_once(gpu_driver, &kernel, chain->stream);
    bool is_first = link == chain->links.items;
    return gpu_driver->cuGraphAddKernelNode(&link->node, chain->graph, is_first ? NULL : &link[-1].node, !is_first,
                                            &kernel);
}

static int hand_over_all(const Chain *chain) {
    int status = 0;
    FOR_EACH (link, chain->links)
        if (!status) status = hand_over(chain, link);
    return status;
}

/* Another context's graphs may have gone with it. */
static void discard(Chain *chain) {
    if (chain->context == gathered.context && chain->executable) gpu_driver->cuGraphExecDestroy(chain->executable);
    if (chain->context == gathered.context && chain->graph) gpu_driver->cuGraphDestroy(chain->graph);
    FOR_EACH (link, chain->links) free(link->arguments);
    VEC_FREE(chain->links);
}

static bool has_gathered_functions(const Chain *chain) {
    bool is_same = chain->links.count == gathered.links.count && chain->stream == gathered.stream &&
                   chain->context == gathered.context && chain->replayed == replayed &&
                   chain->number == gathered.number;
    for (size_t i = 0; i < chain->links.count && is_same; i++)
        is_same = chain->links.items[i].kernel.function == gathered.links.items[i].kernel.function;
    return is_same;
}

static Chain take_kept(size_t index) {
    Chain chain = kept.items[index];
    memmove(kept.items + index, kept.items + index + 1, (--kept.count - index) * sizeof chain);
    return chain;
}

static Chain take_match(void) {
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (index < kept.count && !has_gathered_functions(&kept.items[index])) index++;
    Chain match = index < kept.count ? take_kept(index) : (Chain){0};
    pthread_mutex_unlock(&lock);
    return match;
}

static void keep(Chain chain) {
    pthread_mutex_lock(&lock);
    VEC_ADD(kept, chain);
    Chain oldest = kept.count > MAX_KEPT_CHAINS ? take_kept(0) : (Chain){0};
    pthread_mutex_unlock(&lock);
    discard(&oldest);
}

/* The gathered chain takes over the graph of an earlier one, or makes it. */
static int prepare_graph(Chain *earlier) {
    int status = 0;
    if (!earlier->executable) {
        status = gpu_driver->cuGraphCreate(&gathered.graph, 0);
        if (!status) status = hand_over_all(&gathered);
        return status ? status : gpu_driver->cuGraphInstantiateWithFlags(&gathered.executable, gathered.graph, 0);
    }
    gathered.graph = earlier->graph;
    gathered.executable = earlier->executable;
    earlier->graph = earlier->executable = NULL;
    for (size_t i = 0; i < gathered.links.count && !status; i++) {
        Link *link = &gathered.links.items[i], *old = &earlier->links.items[i];
        link->node = old->node;
        if (memcmp(link->kernel.grid, old->kernel.grid, sizeof link->kernel.grid) != 0 ||
            memcmp(link->kernel.block, old->kernel.block, sizeof link->kernel.block) != 0 ||
            link->kernel.shared != old->kernel.shared ||
            memcmp(link->arguments, old->arguments, link->argument_bytes) != 0)
            status = hand_over(&gathered, link);
    }
    return status;
}

static void launch_gathered(void) {
    bool is_long = gathered.links.count >= MIN_CHAIN;
    gathered.replayed = replayed;
    gathered.number = is_long ? chain_count++ : 0;
    Chain earlier = is_long ? take_match() : (Chain){0};
    bool has_graph = earlier.links.count && !prepare_graph(&earlier);
    Chain one_by_one = {.links = gathered.links, .stream = gathered.stream};
    int status =
        has_graph ? gpu_driver->cuGraphLaunch(gathered.executable, gathered.stream) : hand_over_all(&one_by_one);
    if (!failure) failure = status;
    if (has_graph || (is_long && !gathered.graph))
        keep(gathered);
    else
        discard(&gathered);
    discard(&earlier);
    gathered = (Chain){0};
}

const Driver *gpu_driver_in_order(void) {
    if (gathered.links.count) launch_gathered();
    return gpu_driver;
}

/* A function's first launch is made at once, so that its caller hears if the driver refuses it. */
int gpu_launch(DriverKernel kernel, void *stream) {
    const Signature *signature = replayed ? known_signature(kernel.function) : NULL;
    if (!signature) {
        int status = launch_at_once(cu, &kernel, stream);
        if (replayed && !status) learn_signature(kernel.function);
        return status;
    }
    if (stream != gathered.stream || gathered.links.count == MAX_CHAIN) gpu_driver_in_order();
    size_t bytes = signature->slots.count ? VEC_LAST(signature->slots).offset + VEC_LAST(signature->slots).size : 0;
    unsigned char *arguments = xcalloc(bytes + 1, 1);
    FOR_EACH (slot, signature->slots)
        memcpy(arguments + slot->offset, kernel.arguments[slot - signature->slots.items], slot->size);
    kernel.arguments = NULL;
    VEC_ADD(gathered.links, (Link){.kernel = kernel, .arguments = arguments, .argument_bytes = bytes});
    gathered.stream = stream;
    gathered.context = signature->context;
    return 0;
}

void gpu_begin_replay(const void *graph) {
    replayed = graph;
    chain_count = 0;
}

/* With no launch left in the checks' batch, the next replay is cut into the same chains. */
cudaError_t gpu_end_replay(void) {
    if (current_gpu()->checker) gpu_checker_flush(current_gpu()->checker);
    gpu_driver_in_order();
    int status = failure;
    failure = 0;
    replayed = NULL;
    return status;
}
