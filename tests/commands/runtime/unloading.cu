// Loads, runs and unloads a module many times, with its launch still queued.
#include "expect.h"

#include <cuda.h>
#include <malloc.h>
#include <string>

static std::string make_ptx() {
    std::string ptx = ".version 7.0\n.target sm_80\n.address_size 64\n.global .u32 table[65536];\n"
                      ".entry k(.param .u64 to) {\n.reg .u64 p; .reg .u32 v;\n"
                      "ld.param.u64 p, [to]; ld.global.u32 v, [p]; st.global.u32 [table], v;\n";
    for (int i = 0; i < 1000; i++) ptx += "add.u32 v, v, 1;\n";
    return ptx + "st.global.u32 [p], v; ret; }";
}

static void use_once(const std::string &ptx, int *sum) {
    CUmodule module;
    CUfunction kernel;
    void *arguments[] = {&sum};
    OK(cuModuleLoadData(&module, ptx.c_str()));
    OK(cuModuleGetFunction(&kernel, module, "k"));
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    OK(cuModuleUnload(module));
}

int main() {
    const int turns = 200;
    std::string ptx = make_ptx();
    int *sum, result;
    size_t free_before, free_after, total;
    OK(cudaMalloc(&sum, sizeof result));
    OK(cudaMemset(sum, 0, sizeof result));
    use_once(ptx, sum);
    OK(cudaDeviceSynchronize());
    OK(cudaMemGetInfo(&free_before, &total));
    long heap_before = mallinfo2().uordblks;
    for (int i = 0; i < turns; i++) use_once(ptx, sum);
    OK(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
    OK(cudaMemGetInfo(&free_after, &total));
    EXPECT(result == 1000 * (turns + 1));
    EXPECT(free_after == free_before);
    EXPECT(((long)mallinfo2().uordblks - heap_before) / turns < (long)ptx.size());
    OK(cudaFree(sum));
    return conclude();
}
