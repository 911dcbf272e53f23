// Calls that frameworks and bindings make, and few programs do. The expected results are those of CUDA's manuals.
#include "expect.h"

#include <atomic>
#include <cuda.h>
#include <unistd.h>

static const char *ptx = R"(.version 7.0
.target sm_80
.address_size 64
.global .u32 total = 5;
.entry put(.param .u64 to, .param .u32 value) {
    .reg .u64 p; .reg .u32 v;
    ld.param.u64 p, [to]; ld.param.u32 v, [value]; st.global.u32 [p], v; ret;
}
.entry idle() { ret; }
)";

static int word_at(CUdeviceptr address) {
    int word = 0;
    OK(cuMemcpyDtoH(&word, address, sizeof word));
    return word;
}

static void libraries(CUdeviceptr memory) {
    CUlibrary library, owner;
    CUkernel kernel;
    CUfunction function;
    CUdeviceptr total;
    unsigned count = 0;
    size_t bytes, offset;
    OK(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    OK(cuLibraryGetKernelCount(&count, library));
    EXPECT(count == 2);
    GIVES(cuLibraryGetKernel(&kernel, library, "absent"), CUDA_ERROR_NOT_FOUND);
    OK(cuLibraryGetKernel(&kernel, library, "put"));
    OK(cuKernelGetLibrary(&owner, kernel));
    OK(cuKernelGetParamInfo(kernel, 1, &offset, &bytes));
    EXPECT(owner == library && offset == 8 && bytes == 4);
    OK(cuLibraryGetGlobal(&total, &bytes, library, "total"));
    EXPECT(word_at(total) == 5);
    OK(cuKernelGetFunction(&function, kernel));

    OK(cuFuncSetBlockShape(function, 1, 1, 1));
    OK(cuParamSetv(function, 0, &memory, sizeof memory));
    OK(cuParamSeti(function, 8, 41));
    OK(cuParamSetSize(function, 12));
    OK(cuLaunchGrid(function, 1, 1));
    EXPECT(word_at(memory) == 41);

    int value = 42;
    void *arguments[] = {&memory, &value};
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec executable;
    CUgraphNodeParams params = {CU_GRAPH_NODE_TYPE_KERNEL};
    params.kernel = {nullptr, 1, 1, 1, 1, 1, 1, 0, arguments, nullptr, kernel};
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddNode(&node, graph, nullptr, 0, &params));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cuGraphLaunch(executable, nullptr));
    EXPECT(word_at(memory) == 42);
    OK(cuGraphExecDestroy(executable));
    OK(cuGraphDestroy(graph));
    OK(cuLibraryUnload(library));
}

static void user_objects() {
    static std::atomic<int> destroyed;
    cudaUserObject_t object;
    cudaGraph_t graph, clone;
    OK(cudaUserObjectCreate(&object, nullptr, [](void *) { destroyed++; }, 1, cudaUserObjectNoDestructorSync));
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphDestroy(graph));
    OK(cudaUserObjectRetain(object, 1)); // the clone has kept it
    OK(cudaUserObjectRelease(object, 1));
    EXPECT(destroyed == 0);
    OK(cudaGraphDestroy(clone));
    while (!destroyed) usleep(100);
}

static void pools() {
    CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location = {CU_MEM_LOCATION_TYPE_HOST, 0};
    CUmemoryPool pool, found;
    CUdeviceptr memory;
    OK(cuMemPoolCreate(&pool, &properties));
    OK(cuMemAllocFromPoolAsync(&memory, 4, pool, nullptr));
    OK(cuMemsetD32(memory, 7, 1));
    OK(cuCtxSynchronize());
    EXPECT(*(int *)memory == 7);
    OK(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, memory));
    EXPECT(found == pool);
    OK(cuMemFreeAsync(memory, nullptr));
    OK(cuMemPoolDestroy(pool));
}

static void arrays(CUdeviceptr memory) {
    CUDA_ARRAY_DESCRIPTOR shape = {4, 0, CU_AD_FORMAT_SIGNED_INT32, 1}, found;
    CUarray array;
    const int row[] = {1, 2, 3, 4};
    OK(cuArrayCreate(&array, &shape));
    OK(cuArrayGetDescriptor(&found, array));
    EXPECT(found.Width == 4 && found.Format == shape.Format && found.NumChannels == 1);
    OK(cuMemcpyHtoA(array, 0, row, sizeof row));
    OK(cuMemcpyAtoD(memory, array, 8, 4));
    EXPECT(word_at(memory) == 3);
    OK(cuArrayDestroy(array));
}

int main() {
    int *memory;
    OK(cuInit(0));
    OK(cudaMalloc(&memory, sizeof *memory));
    libraries((CUdeviceptr)memory);
    user_objects();
    pools();
    arrays((CUdeviceptr)memory);
    OK(cudaFree(memory));
    return conclude();
}
