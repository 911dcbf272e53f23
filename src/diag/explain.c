#include "diag/explain.h"

#include "os/i18n.h"

#include <string.h>

typedef struct {
    const char *summary, *meaning, *example, *fixes;
} Explanation;

static const Explanation explanations[KIND_COUNT] = {
    [KIND_LAUNCH_CONFIG] =
        {N_("a launch that the device refuses"),
         N_("The grid or the block is empty or too large, or the block needs too much shared memory. The kernel does "
            "not\n"
            "run, and nothing says so unless the program calls cudaGetLastError. CUDA words it as \"invalid "
            "configuration\n"
            "argument\" or, since CUDA 13, \"invalid argument\". The launch is blamed.\n"),
         N_("scale<<<1, 2048>>>(d_v, 2048);   // a block holds at most 1024 threads\n"),
         N_("Use more blocks of fewer threads: `<<<(n + 255) / 256, 256>>>`. The grid comes first.\n"
            "Skip the launch when there is nothing to do.\n"
            "Size dynamic shared memory for one block; past 48 KiB, opt in with cudaFuncSetAttribute.\n")},
    [KIND_BAD_COPY] = {N_("a copy or memset with the wrong direction or size"),
                       N_("The direction of a copy contradicts its pointers, or a copy or memset runs past the end of "
                          "an allocation or\n"
                          "uses memory that was never allocated. CUDA refuses most such calls and copies nothing. The "
                          "call is blamed.\n"
                          "The host's side counts too: a block from malloc or new, an array or a variable. So does a "
                          "memset of a\n"
                          "value that is neither a byte nor one byte repeated.\n"),
                       N_("cudaMemcpy(h_c, d_c, bytes, cudaMemcpyHostToDevice);   // h_c is on the host\n"),
                       N_("Put the destination first, and make the direction match; cudaMemcpyDefault works it out.\n"
                          "Give the allocation and the copy the same size, in bytes: `n * sizeof(float)`.\n")},
    [KIND_BAD_FREE] =
        {N_("a free of what is not a live allocation"),
         N_("The pointer was already freed, points into the middle of an allocation, or came from another family of\n"
            "calls. CUDA refuses the call with \"invalid argument\". The call is blamed.\n"),
         N_("float *h = (float *)malloc(bytes);\ncudaFree(h);   // malloc pairs with free\n"),
         N_("Pair cudaMalloc and cudaMallocManaged with cudaFree, cudaMallocHost with cudaFreeHost, malloc with free.\n"
            "Free each allocation once, through the pointer that the allocating call returned.\n")},
    [KIND_DEVICE_POINTER] =
        {N_("host code uses device memory"),
         N_("Host code reads or writes memory from cudaMalloc, or hands it to free or delete. That memory is on the\n"
            "device, so the program crashes with a segmentation fault. The host's access or call is blamed.\n"
            "An MPI that is not CUDA-aware cannot take such memory either.\n"),
         N_("cudaMalloc(&d_c, bytes);\nadd<<<blocks, 256>>>(d_a, d_b, d_c, n);\nprintf(\"%f\\n\", d_c[0]);   // d_c is "
            "not host memory\n"),
         N_("Move the data with cudaMemcpy and use the host's copy.\n"
            "Allocate with cudaMallocManaged, which both sides can use.\nRelease device memory with cudaFree.\n")},
    [KIND_LEAK] =
        {N_("device memory that is never freed"),
         N_("Memory is still allocated when the program ends, after its static destructors and atexit handlers. The\n"
            "driver takes it back then, but the same code in a loop or a server fills the device. The allocation is "
            "blamed,\n"
            "once for each line.\n"),
         N_("for (int i = 0; i < batches; i++) cudaMalloc(&d_out, bytes);\ncudaFree(d_out);   // frees only the "
            "last\n"),
         N_("Call cudaFree on every path, early returns included, or let a destructor do it.\n"
            "Allocate once, outside the loop.\n")},
    [KIND_UNREAD_RESULT] =
        {N_("a kernel's result that nothing reads"),
         N_("A launch wrote global memory, and no kernel, copy or host code read or overwrote any of it before it was\n"
            "freed or the program ended. Usually the copy back is missing, and the host prints its own old array. A\n"
            "benchmark may do this on purpose. The launch is blamed.\n"),
         N_("add<<<blocks, 256>>>(d_a, d_b, d_c, n);\ncudaFree(d_c);   // h_c never got the result\n"),
         N_("Copy the result back: `cudaMemcpy(h_c, d_c, bytes, cudaMemcpyDeviceToHost)`.\n"
            "After swapping two buffers in a loop, copy from the one that was written last.\n")},
    [KIND_OUT_OF_BOUNDS] =
        {N_("an access outside its buffer"),
         N_("A kernel reads or writes outside the global, shared, local or constant object that its pointer came "
            "from,\n"
            "even if the address lands in another one. On a GPU a small overrun is usually silent, and a large one "
            "gives\n"
            "\"an illegal memory access was encountered\". The access is blamed.\n"
            "An array inside a struct has bounds of its own, unless it comes last.\n"),
         N_("int i = blockIdx.x * blockDim.x + threadIdx.x;\nc[i] = a[i] + b[i];   // 1024 threads, 1000 elements\n"),
         N_("Guard the spare threads of the last block: `if (i < n)`.\n"
            "Allocate in bytes, not elements: `n * sizeof(float)`.\n"
            "Check the edges of a stencil, the order of row and column, and that the index fits its type.\n")},
    [KIND_MISALIGNED] = {N_("an address that is not a multiple of the access's size"),
                         N_("A GPU loads and stores 2, 4, 8 or 16 bytes only at a multiple of that size. Otherwise the "
                            "kernel stops with\n"
                            "\"misaligned address\". The access is blamed.\n"),
                         N_("float4 v = *(float4 *)(row + 1);   // 4 bytes past a multiple of 16\n"),
                         N_("Pad rows to a multiple of the vector's size, for instance with cudaMallocPitch.\n"
                            "Handle the unaligned first and last elements one by one.\n"
                            "When carving a buffer into arrays, put the widest type first.\n")},
    [KIND_HOST_POINTER] =
        {N_("a kernel uses ordinary host memory"),
         N_("A kernel follows a pointer from malloc, new, the stack or a std::vector. Most GPUs stop with \"an "
            "illegal\n"
            "memory access was encountered\"; a few systems serve it slowly. The access is blamed.\n"),
         N_("add<<<blocks, 256>>>(h_a, d_b, d_c, n);   // h_a came from malloc\n"),
         N_("Allocate with cudaMalloc, copy the data there, and pass that pointer.\n"
            "Copying a struct copies its pointers, not what they point to: give each a device copy.\n")},
    [KIND_INVALID_POINTER] =
        {N_("a kernel uses a null or wild pointer"),
         N_("The pointer came from no allocation: it was never set, or the call that should have set it failed. A GPU\n"
            "stops with \"an illegal memory access was encountered\". The access is blamed.\n"
            "A store to `__constant__` memory, which kernels may only read, is reported in the same way.\n"),
         N_("float *d_c;   // no cudaMalloc\nadd<<<blocks, 256>>>(d_a, d_b, d_c, n);\n"),
         N_("Allocate before the launch, and check the status that cudaMalloc returns.\n"
            "A function that allocates needs the pointer's address, not a copy of the pointer.\n")},
    [KIND_USE_AFTER_FREE] =
        {N_("a use of freed memory"),
         N_("A kernel or copy uses memory that was freed, or whose cudaFreeAsync does not wait for it. It may appear "
            "to\n"
            "work until the memory is handed out again. The access or copy is blamed, or for cudaFreeAsync the "
            "launch.\n"
            "A local variable counts as freed once its function has returned.\n"),
         N_("cudaFree(d_c);\ncudaMemcpy(h_c, d_c, bytes, cudaMemcpyDeviceToHost);\n"),
         N_("Free after the last use. Look for a destructor that runs early, on a temporary or a copy.\n"
            "Call cudaFreeAsync in the stream that uses the memory, or make its stream wait on an event.\n")},
    [KIND_ALIASING] =
        {N_("two names for memory that was meant to have one"),
         N_("A load through a `__restrict__` pointer or `__ldg` reads what the launch stored through another pointer, "
            "so a\n"
            "GPU may give it the old value. Or two `extern __shared__` arrays overwrite each other, since all of them\n"
            "start at one address. The load is blamed.\n"),
         N_("extern __shared__ float sums[];\nextern __shared__ int counts[];   // the same bytes as sums\n"),
         N_("Pass different buffers, or remove `__restrict__`.\n"
            "Use `__ldg` only for memory that the kernel does not change.\n"
            "Declare one dynamic array and divide it: `int *counts = (int *)(sums + n);`.\n")},
    [KIND_ASSERT] = {N_("an assert that fails in a kernel"),
                     N_("On a GPU the kernel stops, and every later call returns \"device-side assert triggered\". The "
                        "assert is blamed.\n"),
                     N_("assert(label[i] < classes);   // labels count from 1\n"),
                     N_("Start from the first thread that the finding names, and look at its inputs.\n")},
    [KIND_UNINITIALIZED_READ] =
        {N_("a use of memory that nothing wrote"),
         N_("A kernel computes with global or shared bytes that no copy, memset or thread wrote. Fresh GPU memory is "
            "often\n"
            "zero, so the program works until it is not. An atomic update is a use; a mere copy is not. The load or "
            "atomic\n"
            "is blamed. A local variable that is used before it is set counts too, and its first use is blamed.\n"),
         N_("cudaMalloc(&d_sum, sizeof(float));\ntotal<<<blocks, 256>>>(d_v, d_sum);   // does atomicAdd(sum, v[i])\n"),
         N_("Clear accumulators with cudaMemset.\nUpload every input, and all of it: the size is in bytes.\n"
            "Let threads past the end of the data store a neutral value in their shared slot.\n")},
    [KIND_UNWRITTEN_OUTPUT] =
        {N_("a copy to the host of bytes that nothing wrote"),
         N_("Part of what the host receives was never computed, usually because the grid has fewer "
            "threads than there are\n"
            "elements. Padding in structs and pitched rows does not count. The copy is blamed.\n"),
         N_("add<<<n / 256, 256>>>(d_a, d_b, d_c, n);   // n = 1000: only 768 threads\n"
            "cudaMemcpy(h_c, d_c, bytes, cudaMemcpyDeviceToHost);\n"),
         N_("Round the grid up: `(n + 255) / 256`, with `if (i < n)` in the kernel.\n"
            "If part is left unwritten on purpose, clear the buffer first or copy less.\n")},
    [KIND_DATA_RACE] =
        {N_("two threads touch the same bytes in no order"),
         N_("Two threads of a launch touch the same shared or global bytes, one writes, they are not both atomic, and "
            "no\n"
            "barrier or fenced flag orders them. Sharing a warp orders nothing, nor does volatile. Storing the same "
            "value "
            "is\n"
            "no race, except under --strict. One of the two accesses is blamed, even if this run gave the right "
            "answer.\n"),
         N_("tile[t] = in[i];\nout[i] = tile[255 - t];   // another thread may not have stored it yet\n"),
         N_("Put `__syncthreads()` between writing shared memory and reading it, and again before reusing it.\n"
            "Update a shared counter with atomicAdd.\n"
            "Blocks cannot wait for each other: write to a second buffer, or split the kernel in two.\n")},
    [KIND_STREAM_RACE] =
        {N_("two streams touch the same bytes in no order"),
         N_("Two launches, copies or memsets touch the same bytes, one writes, and no stream, event or wait orders "
            "them.\n"
            "cudaMemset, and cudaMemcpy from pageable memory, may return before the device has the data, and a "
            "non-blocking\n"
            "stream does not wait for the default one. The later call is blamed.\n"),
         N_("cudaMemcpyAsync(d_in, h, bytes, cudaMemcpyHostToDevice, upload);\n"
            "scale<<<blocks, 256, 0, compute>>>(d_in);   // may start first\n"),
         N_("Put both in one stream.\n"
            "Record an event after the first, and call cudaStreamWaitEvent before the second.\n")},
    [KIND_MISSING_SYNC] =
        {N_("the host does not wait for the device"),
         N_("Launches and asynchronous copies return at once. The host touched pinned or managed memory that queued "
            "work\n"
            "still uses, or the program ended with a kernel's printf output pending. The host's access is blamed, or "
            "at "
            "exit\n"
            "the launch. Asking for the time of an event that nothing has waited for counts too.\n"),
         N_("scale<<<blocks, 256>>>(managed, n);\nprintf(\"%f\\n\", managed[0]);   // the kernel may not have run\n"),
         N_("Call cudaDeviceSynchronize, or wait for the stream or an event, first.\n"
            "Wait for an upload before refilling its pinned buffer, or use two buffers.\n")},
    [KIND_BARRIER_DIVERGENCE] =
        {N_("threads of a block wait at different barriers"),
         N_("All threads of a block that have not returned must reach the same `__syncthreads()`. Otherwise a GPU may "
            "hang\n"
            "or let them pass too early. One of the barriers is blamed.\n"),
         N_("if (t < half) {\n    sum[t] += sum[t + half];\n    __syncthreads();   // the other threads skip it\n}\n"),
         N_("Move the barrier out of the branch.\nGive a loop that holds a barrier the same trip count in every "
            "thread.\n")},
    [KIND_WARP_MASK] =
        {N_("a warp call whose mask is wrong"),
         N_("The mask of a `_sync` call omits the caller or names a live lane that does not join the call, or a "
            "shuffle's\n"
            "result is used though it comes from a lane that took no part, or its delta or XOR mask is the warp's "
            "size\n"
            "or more. The result is undefined. The call is blamed.\n"),
         N_("if (lane < 20) v += __shfl_down_sync(0xffffffff, v, 1);   // 12 lanes are elsewhere\n"),
         N_("Let the whole warp make the call, with a neutral value in idle lanes.\n"
            "Compute the mask before the branch, with `__ballot_sync`.\n")},
    [KIND_DEADLOCK] =
        {N_("threads wait for what cannot happen"),
         N_("Every remaining thread spins on memory that no thread will change. A GPU would hang; heddle ends the "
            "program.\n"
            "The waiting loop is blamed.\n"),
         N_("while (atomicCAS(lock, 0, 1) != 0) {}\nif (full) return;   // keeps the lock\natomicExch(lock, 0);\n"),
         N_("Release a lock on every path, and clear it before the launch.\n"
            "Do not wait for a flag that is set only after a barrier or by a later launch.\n")},
    [KIND_NAN] = {N_("arithmetic makes a NaN or an infinity"),
                  N_("An operation or a conversion made an infinity from finite values, or a NaN from values that are "
                     "not NaN, and\n"
                     "it reached memory. One that the program writes on purpose does not count. The operation that "
                     "first made it\n"
                     "is blamed.\n"),
                  N_("out[i] = expf(x[i]) / sum;   // expf overflows above 88.7\n"),
                  N_("Subtract the largest value before taking exponentials.\n"
                     "Guard divisions, logarithms and square roots against zero and negative inputs.\n")},
    [KIND_BAD_ARITHMETIC] =
        {N_("integer arithmetic whose result is undefined"),
         N_("An integer division by zero, a signed overflow, a shift by the width or more, or a float that does not "
            "fit its\n"
            "integer type. It counts once the result reaches memory, a branch or an address. So does an unsigned "
            "32-bit\n"
            "product that wraps and then forms an address. A GPU does not stop for any of these. The operation is "
            "blamed.\n"),
         N_("int next = distance[v] + 1;   // distance[v] is INT_MAX until v is reached\n"),
         N_("Test for a zero divisor, or for a marker such as INT_MAX, before the arithmetic.\n"
            "Widen one operand first: `(size_t)row * width`. Use `unsigned` for a hash that is meant to wrap.\n"
            "Clamp a float before converting it.\n")},
};

const char *explain_summary(FindingKind kind) { return explanations[kind].summary; }

const char *severity_word(FindingKind kind) { return kind_info(kind)->is_warning ? _("warning") : _("error"); }

static void append_prefixed_lines(Text *out, const char *prefix, const char *lines) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        text_printf(out, "%s%.*s\n", prefix, (int)(end - lines), lines);
}

static void append_explanation(Text *out, FindingKind kind) {
    const Explanation *explanation = &explanations[kind];
    const KindInfo *info = kind_info(kind);
    text_printf(out, info->is_warning ? _("A warning in the `%s` group: %s.") : _("An error in the `%s` group: %s."),
                group_name(info->group), _(explanation->summary));
    text_printf(out, "\n\n%s\n", _(explanation->meaning));
    append_prefixed_lines(out, "    ", _(explanation->example));
    text_printf(out, "\n%s\n\n", _("Usual fixes:"));
    append_prefixed_lines(out, "- ", _(explanation->fixes));
}

bool explain_kind(const char *name, Text *out) {
    FindingKind kind = kind_parse(name);
    if (kind == KIND_COUNT) return false;
    text_printf(out, "%s\n\n", name);
    append_explanation(out, kind);
    return true;
}

void explain_list(Text *out) {
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++)
        text_printf(out, "%-19s %-8s %-8s %s\n", kind_info(kind)->name, group_name(kind_info(kind)->group),
                    severity_word(kind), _(explanations[kind].summary));
}

void explain_manual(Text *out) {
    text_printf(
        out,
        "# %s\n\n<!-- Written from src/diag/explain.c by the build target `heddle_findings_manual`. -->\n\n%s| --- | "
        "--- | --- | --- |\n",
        _("Findings"),
        _("`heddle explain KIND` prints the same text. `--check` takes the groups, and `--fail-on` the kinds or a\n"
          "severity. A right program can draw a warning, but not an error.\n\n"
          "| kind | group | severity | what it is |\n"));
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++) {
        const KindInfo *info = kind_info(kind);
        text_printf(out, "| [`%s`](#%s) | `%s` | %s | %s |\n", info->name, info->name, group_name(info->group),
                    severity_word(kind), _(explanations[kind].summary));
    }
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++) {
        text_printf(out, "\n## %s\n\n", kind_info(kind)->name);
        append_explanation(out, kind);
    }
}
