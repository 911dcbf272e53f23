"""The optimistic variant of a GPU kernel: each fault that its conflict filters must not let through."""

from harness import GPU_EMULATED, Case
from kernel_cases import KernelCase, program


class Filters(KernelCase):
    """On the CPU back end. FiltersOnGpu runs the same. Indices come from memory, so nothing is proved."""

    def run_program(self, *options, env=None):
        return super().run_program(*options, env=GPU_EMULATED)

    def run_every_way(self, *options):
        return self.run_program(*options)

    @program("""
        __global__ void peek(const int *at, int *words, int *out) {
            if (!blockIdx.x) words[at[threadIdx.x]] = 5; // here
            __syncthreads();
            if (!blockIdx.x) out[threadIdx.x] = words[at[63 - threadIdx.x]];
            if (blockIdx.x) out[id()] = words[at[BUG(threadIdx.x, id())]]; // and here
        }
        MAIN {
            int *at = ramp<int>(128), *words = zeros<int>(128), *out = zeros<int>(128);
            peek<<<2, 64>>>(at, words, out);
            cudaFree(at), cudaFree(words);
            show(out, 128);
        }
    """)
    def test_a_load_after_a_barrier_does_not_hide_the_store_from_other_blocks(self):
        self.expect_race(twin=5)

    @program("""
        __global__ void last_writes(const int *at, int *words, int *out) {
            out[id()] = words[at[0]]; // and here
            __syncthreads();
            if (id() == 191) words[at[BUG(0, 1)]] = 3; // here
        }
        MAIN {
            int *at = ramp<int>(2), *words = zeros<int>(2), *out = zeros<int>(192);
            last_writes<<<3, 64>>>(at, words, out);
            cudaFree(at), cudaFree(out);
            show(words, 2, 1);
        }
    """)
    def test_a_store_meets_the_loads_of_many_blocks(self):
        self.expect_race(twin=3)

    @program("""
        __global__ void add_twice(const int *at, int *words) {
            words[at[2 * threadIdx.x]] += 1; // here
            words[at[2 * threadIdx.x + BUG(2, 1)]] += 1;
        }
        MAIN {
            int *at = ramp<int>(129), *words = ramp<int>(129);
            add_twice<<<1, 64>>>(at, words);
            cudaFree(at);
            show(words, 129, 7);
        }
    """)
    def test_updates_in_place_are_made_once_and_can_race(self):
        self.assertEqual({kind for kind, _ in self.run_program().findings}, {"data-race"})
        self.expect_clean_twin(8)

    @program("""
        __global__ void bins(const int *at, int *out) {
            __shared__ int counts[32];
            if (threadIdx.x < 32) counts[threadIdx.x] = 0;
            __syncthreads();
            atomicAdd(&counts[at[threadIdx.x] % 32], 1); // here
            BUG(, __syncthreads());
            if (threadIdx.x < 32) out[threadIdx.x] = counts[31 - threadIdx.x]; // and here
        }
        MAIN {
            int *at = ramp<int>(96), *out = zeros<int>(32);
            bins<<<1, 96>>>(at, out);
            cudaFree(at);
            show(out, 32);
        }
    """)
    def test_shared_atomics_meet_a_plain_load(self):
        self.expect_race(twin=3)

    @program("""
        __global__ void gappy(const int *at, int *out) {
            extern __shared__ short tile[];
            for (int turn = 0; turn < 2; turn++) tile[at[BUG(threadIdx.x / 63 ? 0 : threadIdx.x, threadIdx.x)]] = 4;
            __syncthreads();
            out[threadIdx.x] = tile[at[63 - threadIdx.x]] + 1; // here
        }
        MAIN {
            int *at = ramp<int>(64), *out = zeros<int>(64);
            gappy<<<1, 64, 128>>>(at, out);
            cudaFree(at);
            show(out, 64);
        }
    """)
    def test_a_shared_array_that_is_written_often_but_not_filled(self):
        self.expect("uninitialized-read", twin=5)

    @program("""
        __global__ void wide(const int *at, int *out) {
            __shared__ int4 quads[64];
            quads[at[threadIdx.x]] = make_int4(1, 2, 3, threadIdx.x); // here
            BUG(__syncwarp(), __syncthreads());
            out[threadIdx.x] = ((volatile int *)quads)[4 * at[threadIdx.x ^ 33] + 3]; // and here
        }
        MAIN {
            int *at = ramp<int>(64), *out = zeros<int>(64);
            wide<<<1, 64>>>(at, out);
            cudaFree(at);
            show(out, 64);
        }
    """)
    def test_the_last_word_of_a_wide_store_in_another_warp(self):
        self.expect_race(twin=33)

    @program("""
        __global__ void transposed(const int *at, int *out) {
            __shared__ int table[16];
            #pragma unroll 1
            for (int i = 0; i < 16; i++)
                if (BUG(threadIdx.x || i != 6, true)) table[at[i % 4 * 4 + i / 4]] = i; // here
            out[threadIdx.x] = table[at[9]]; // and here
        }
        MAIN {
            int *at = ramp<int>(16), *out = zeros<int>(64);
            transposed<<<1, 64>>>(at, out);
            cudaFree(at);
            show(out, 64);
        }
    """)
    def test_each_thread_fills_a_table_in_strided_order(self):
        self.expect_race(twin=6)

    @program("""
        __global__ void flagged(const int *at, int *counts, int *found) {
            counts[at[id()]] += 1;
            found[at[0]] = BUG(blockIdx.x, 1); // here
        }
        MAIN {
            int *at = ramp<int>(128), *counts = zeros<int>(128), *found = zeros<int>(1);
            for (int i = 0; i < 3; i++) flagged<<<2, 64>>>(at, counts, found);
            cudaFree(at), cudaFree(found);
            show(counts, 128, 100);
        }
    """)
    def test_equal_stores_take_a_second_attempt_from_the_same_input(self):
        self.expect_race(twin=3)

    @program(
        """
        __global__ void lengthy(const int *at, volatile int *words) {
            int sum = 0, mine = at[threadIdx.x];
            LOADS
            words[64 + BUG(mine / 2, mine)] = sum + mine; // here
        }
        MAIN {
            int *at = ramp<int>(64), *words = zeros<int>(128);
            lengthy<<<1, 64>>>(at, words);
            cudaFree(at);
            show(words, 128, 70);
        }
    """.replace("LOADS", "sum += words[mine];\n            " * 520)
    )
    def test_a_kernel_with_very_many_accesses_is_checked_for_races(self):
        self.expect_race(twin=6)

    @program("""
        __global__ void brighten(const int *at, unsigned char *pixels) {
            pixels[at[id()] + 512 * (id() % 2)] += 1; // here
            if (id() == 127) pixels[at[0] + 2000] = pixels[at[BUG(2, 3)]] + 7; // and here
        }
        MAIN {
            int *at = ramp<int>(128);
            unsigned char *pixels = zeros<unsigned char>(3 << 20);
            brighten<<<2, 64>>>(at, pixels);
            cudaFree(at);
            show(pixels, 2001, 2000);
        }
    """)
    def test_a_large_buffer_of_bytes_has_only_marks(self):
        self.expect_race(twin=7)

    @program("""
        __global__ void revisit(const int *at, unsigned char *bytes) {
            bytes[at[id()]] += 1; // here
            __syncthreads();
            ((short *)bytes)[at[(threadIdx.x ^ 32) + 128 * blockIdx.x]] += 1; // and here
        }
        MAIN {
            int *at = ramp<int>(192);
            unsigned char *bytes = zeros<unsigned char>(3 << 20);
            revisit<<<BUG(2, 1), 64>>>(at, bytes);
            cudaFree(at);
            show(bytes, 64, 2);
        }
    """)
    def test_marks_leave_ordered_accesses_to_a_second_attempt(self):
        self.expect_race(twin=2)


class Memory(Case):
    def test_a_buffer_of_bytes_costs_less_than_twice_its_size(self):
        source = """
            #include <cstdio>
            #include <sys/resource.h>
            __global__ void add(char *bytes, const int *zero) { bytes[threadIdx.x ^ *zero]++; }
            long peak() { rusage used; cudaDeviceSynchronize(), getrusage(RUSAGE_SELF, &used); return used.ru_maxrss; }
            int main() {
                char *bytes, first;
                int *zero;
                cudaMalloc(&bytes, 32 << 20), cudaMemset(bytes, 1, 32 << 20);
                cudaMalloc(&zero, 4), cudaMemset(zero, 0, 4);
                long before = peak();
                add<<<1, 64>>>(bytes, zero);
                cudaMemcpy(&first, bytes, 1, cudaMemcpyDeviceToHost);
                printf("%d %d", first, peak() - before < 64 << 10);
                cudaFree(bytes), cudaFree(zero);
            }
        """
        self.assert_prints(self.run_source(source, env=GPU_EMULATED), "2 1")


class FiltersOnGpu(Filters):
    device = "gpu"

    @classmethod
    def programs(cls):
        return Filters.programs()
