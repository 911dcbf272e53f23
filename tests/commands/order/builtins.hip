// The __atomic and __hip_atomic builtins. With an argument, orders and scopes are too weak.
#include <cstdio>
#include <hip/hip_runtime.h>

constexpr int AGENT = __HIP_MEMORY_SCOPE_AGENT, WORKGROUP = __HIP_MEMORY_SCOPE_WORKGROUP;

template <int order, class Flag> __global__ void store_and_load(int *data, Flag *flag, int *out) {
    if (blockIdx.x == 0) {
        *data = 1; // races
        __atomic_store_n(flag, 1, order);
    } else {
        while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) {}
        *out += *data;
    }
}

template <int order> __global__ void lock(int *, int *word, int *out) {
    for (int free = 0; !__atomic_compare_exchange_n(word, &free, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);) free = 0;
    *out += 1; // races
    __atomic_fetch_sub(word, 1, order);
}

template <bool fences> __global__ void fence(int *data, int *flag, int *out) {
    if (blockIdx.x == 0) {
        *data = 1; // races
        fences ? __atomic_thread_fence(__ATOMIC_RELEASE) : __atomic_signal_fence(__ATOMIC_RELEASE);
        __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
    } else {
        while (!__atomic_load_n(flag, __ATOMIC_SEQ_CST)) {}
        *out += *data;
    }
}

template <int order, class Flag> __global__ void scoped_flag(int *data, Flag *flag, int *out) {
    if (blockIdx.x == 0) {
        *data = 1; // races
        __hip_atomic_store(flag, 1, order, AGENT);
    } else {
        while (!__hip_atomic_load(flag, __ATOMIC_ACQUIRE, AGENT)) {}
        *out += *data;
    }
}

template <int scope> __global__ void scoped_count(int *, int *, int *out) {
    __hip_atomic_fetch_add(out, 1, __ATOMIC_RELAXED, scope); // races
}

template <class T> __device__ int wrong_numbers(T *word) {
    T expected = 4;
    __hip_atomic_store(word, 7, __ATOMIC_SEQ_CST, __HIP_MEMORY_SCOPE_SYSTEM);
    int wrong = __hip_atomic_fetch_sub(word, 9, __ATOMIC_ACQ_REL, AGENT) != 7;
    wrong += __hip_atomic_fetch_max(word, 3, __ATOMIC_RELAXED, AGENT) != -2;
    wrong += __hip_atomic_fetch_min(word, -5, __ATOMIC_RELAXED, WORKGROUP) != 3;
    wrong += __hip_atomic_exchange(word, 6, __ATOMIC_RELAXED, AGENT) != -5;
    for (int matches = 0; matches < 2; matches++)
        wrong += matches != __hip_atomic_compare_exchange_strong(word, &expected, 12, __ATOMIC_RELAXED, __ATOMIC_RELAXED, AGENT);
    return wrong + (__hip_atomic_load((const T *)word, __ATOMIC_RELAXED, AGENT) != 12);
}

__global__ void values(int *wrong) {
    __shared__ int i;
    __shared__ long l;
    __shared__ float f;
    __shared__ double d, *pointer;
    *wrong = wrong_numbers(&i) + wrong_numbers(&l) + wrong_numbers(&f) + wrong_numbers(&d);
    *wrong += __hip_atomic_fetch_and(&i, 6, __ATOMIC_RELAXED, AGENT) != 12;
    *wrong += __hip_atomic_fetch_or(&i, 5, __ATOMIC_RELAXED, AGENT) != 4;
    *wrong += __hip_atomic_fetch_xor(&i, 3, __ATOMIC_RELAXED, AGENT) != 5 || i != 6;
    double read;
    __atomic_store_n(&pointer, &d, __ATOMIC_RELEASE);
    __atomic_load(__atomic_load_n(&pointer, __ATOMIC_ACQUIRE), &read, __ATOMIC_ACQUIRE);
    *wrong += read != 12;
}

template <class Flag> int misses(void (*kernel)(int *, Flag *, int *), int wanted) {
    int *words, got;
    hipMalloc(&words, 6 * sizeof(int));
    hipMemset(words, 0, 6 * sizeof(int));
    kernel<<<2, 1>>>(words, (Flag *)(words + 2), words + 4);
    hipMemcpy(&got, words + 4, sizeof got, hipMemcpyDeviceToHost);
    hipFree(words);
    return got != wanted;
}

int main(int argc, char **) {
    bool bug = argc > 1;
    int *result, wrong;
    hipMalloc(&result, sizeof wrong);
    values<<<1, 1>>>(result);
    hipMemcpy(&wrong, result, sizeof wrong, hipMemcpyDeviceToHost);
    hipFree(result);
    wrong += misses(bug ? &store_and_load<__ATOMIC_RELAXED, char> : &store_and_load<__ATOMIC_RELEASE, char>, 1);
    wrong += misses(store_and_load<__ATOMIC_SEQ_CST, long>, 1);
    wrong += misses(bug ? lock<__ATOMIC_RELAXED> : lock<__ATOMIC_RELEASE>, 2);
    wrong += misses(bug ? fence<false> : fence<true>, 1);
    wrong += misses(bug ? scoped_flag<__ATOMIC_RELAXED, int> : scoped_flag<__ATOMIC_RELEASE, int>, 1);
    wrong += misses(scoped_flag<__ATOMIC_SEQ_CST, bool>, 1);
    wrong += misses(bug ? scoped_count<WORKGROUP> : scoped_count<AGENT>, 2);
    printf("%d wrong\n", wrong);
}
