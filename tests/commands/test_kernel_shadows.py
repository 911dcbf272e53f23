"""Faults that come late, after a site's earlier accesses have opened the short way through the checker."""

from kernel_cases import KernelCase, program


class GlobalShadows(KernelCase):
    @program("""
        __global__ void segments(const int *start, float *out) {
            int first = start[blockIdx.x] * 333, end = first + 333 + BUG((blockIdx.x == 190), 0);
            for (int i = first + threadIdx.x; i < end; i += blockDim.x) out[i] = blockIdx.x; // here
        }
        MAIN {
            int *start = ramp<int>(200);
            float *out = zeros<float>(200 * 333);
            segments<<<200, 96>>>(start, out);
            cudaFree(start), show(out, 200 * 333, 191 * 333);
        }
    """)
    def test_runs_of_two_blocks_share_one_element(self):
        self.expect_race("element 63603", twin=191)

    @program("""
        __global__ void permute(const int *keys, unsigned char *out) {
            int t = keys[threadIdx.x] + BUG((id() == 30 * 128 + 77), 0);
            out[blockIdx.x * 128 + t * 37 % 128] = threadIdx.x; // here
        }
        MAIN {
            int *keys = ramp<int>(128);
            unsigned char *out = zeros<unsigned char>(40 * 128);
            permute<<<40, 128>>>(keys, out);
            cudaFree(keys), show(out, 40 * 128, 37);
        }
    """)
    def test_two_scattered_lanes_store_one_byte(self):
        self.expect_race(twin=1)

    @program("""
        __global__ void shifted(const int *start, int *v, int *out) {
            int *row = v + start[blockIdx.x] * 130, late = blockIdx.x == 40;
            row[threadIdx.x] = threadIdx.x;
            __syncthreads();
            row[threadIdx.x] += 1; // and here
            out[id()] = row[threadIdx.x + BUG(late, 0 * late)]; // here
        }
        MAIN {
            int *start = ramp<int>(50), *v = zeros<int>(50 * 130), *out = fresh<int>(50 * 128);
            shifted<<<50, 128>>>(start, v, out);
            cudaFree(start), cudaFree(v), show(out, 50 * 128, 5);
        }
    """)
    def test_a_run_is_one_lane_out_of_step(self):
        self.expect_race(twin=6)

    @program("""
        __global__ void widths(const int *keys, double2 *pairs) {
            int i = keys[id()];
            pairs[i] = make_double2(1, 2); // and here
            ((short *)pairs)[8 * (i + BUG((i == 3000), 0)) + 7] = 0; // here
        }
        MAIN {
            int *keys = ramp<int>(4096);
            double2 *pairs = zeros<double2>(4096);
            widths<<<32, 128>>>(keys, pairs);
            cudaFree(keys), show((double *)pairs, 8192, 6000);
        }
    """)
    def test_a_narrow_store_meets_the_end_of_a_wide_one(self):
        self.expect_race(twin=1)

    @program("""
        __global__ void overrun(const int *start, int *out) {
            out[start[blockIdx.x] * 64 + threadIdx.x] = 3; // here
        }
        MAIN {
            int *start = ramp<int>(20), *out = zeros<int>(BUG(1279, 1280));
            overrun<<<20, 64>>>(start, out);
            cudaFree(start), show(out, 1279);
        }
    """)
    def test_the_last_lane_of_the_last_run_is_outside(self):
        self.expect("out-of-bounds", twin=3, first=(19, 63), count=1)

    @program("""
        __global__ void holes(const int *start, int *v, int *out) {
            int *row = v + start[blockIdx.x] * 100;
            if (threadIdx.x < 100 - BUG((blockIdx.x == 17), 0)) row[threadIdx.x] = 2;
            __syncthreads();
            if (threadIdx.x < 100) out[id()] = row[threadIdx.x] + 1; // here
        }
        MAIN {
            int *start = ramp<int>(20), *v = fresh<int>(2100), *out = zeros<int>(20 * 128);
            holes<<<20, 128>>>(start, v, out);
            cudaFree(start), cudaFree(v), show(out, 20 * 128);
        }
    """)
    def test_a_run_ends_in_an_unwritten_element(self):
        self.expect("uninitialized-read", twin=3, first=(17, 99), count=1)

    @program("""
        __global__ void tickets(int *counter, int *out, int *flag) {
            int ticket = atomicAdd(counter, 1);
            out[2 * ticket + blockIdx.x % 2] = 1;
            if (threadIdx.x == 0) *flag = 1;
        }
        __global__ void total(const int *out, int *sum) { atomicAdd(sum, out[id()]); }
        MAIN {
            int *counter = zeros<int>(1), *out = zeros<int>(2 * 4000 * 32), *flag = zeros<int>(1), *sum = zeros<int>(1);
            tickets<<<4000, 32>>>(counter, out, flag);
            total<<<4000, 64>>>(out, sum);
            cudaFree(counter), cudaFree(out), cudaFree(flag), show(sum, 1);
        }
    """)
    def test_a_retry_takes_back_stores_whose_place_depends_on_the_schedule(self):
        self.expect_clean(128000)

    @program("""
        __global__ void far_apart(const int *keys, int *out) {
            int i = keys[id()];
            out[BUG((i == 399999 ? 0 : i), i)] = i; // here
        }
        MAIN {
            int *keys = ramp<int>(400000), *out = zeros<int>(400000);
            far_apart<<<400000 / 128, 128>>>(keys, out);
            cudaFree(keys), show(out, 400000, 5);
        }
    """)
    def test_the_first_store_and_the_last_meet(self):
        self.expect_race("element 0", twin=5)

    @program("""
        __global__ void again(const int *keys, int *out) {
            out[keys[id()]] = -1; // and here
            if (BUG(blockIdx.x != 70, true)) __syncthreads();
            out[keys[id() ^ 40]] = id(); // here
        }
        MAIN {
            int *keys = ramp<int>(6400), *out = fresh<int>(6400);
            again<<<100, 64>>>(keys, out);
            cudaFree(keys), show(out, 6400);
        }
    """)
    def test_elements_that_are_stored_twice(self):
        self.expect_race(twin=40)

    @program("""
        __global__ void leave_hole(const int *keys, short *v) {
            if (keys[id()] != BUG(5001, -1)) v[keys[id()] ^ 5] = 1;
        }
        __global__ void use_all(const short *v, int *out) { out[id()] = v[id()] + 1; } // here
        MAIN {
            int *keys = ramp<int>(6400), *out = fresh<int>(6400);
            short *v = fresh<short>(6400);
            leave_hole<<<100, 64>>>(keys, v);
            use_all<<<100, 64>>>(v, out);
            cudaFree(keys), cudaFree(v), show(out, 6400);
        }
    """)
    def test_a_scatter_leaves_one_element_unwritten(self):
        self.expect("uninitialized-read", twin=2, first=(78, 12), count=1)


class SharedShadows(KernelCase):
    @program("""
        __global__ void exchange(const int *keys, int *out) {
            __shared__ int tile[257];
            int t = keys[0] + threadIdx.x;
            for (int turn = 0; turn < 8; turn++) {
                tile[t] = turn; // and here
                out[id()] = tile[t - BUG((blockIdx.x == 9 && turn == 5 && t == 200), 0) * 190]; // here
                __syncthreads();
            }
        }
        MAIN {
            int *keys = ramp<int>(1), *out = fresh<int>(12 * 256);
            exchange<<<12, 256>>>(keys, out);
            cudaFree(keys), show(out, 12 * 256);
        }
    """)
    def test_a_race_names_the_access_that_was_only_logged(self):
        self.expect_race("element 10", twin=7)

    @program("""
        __global__ void bins(const int *keys, int *out) {
            __shared__ int counts[65];
            if (threadIdx.x < 65) counts[threadIdx.x] = 0;
            __syncthreads();
            for (int turn = 0; turn < 4; turn++) atomicAdd(&counts[keys[id()] * 5 % 64], 1); // and here
            if (id() == 1500) *out = counts[keys[BUG(3, 64)]]; // here
        }
        MAIN {
            int *keys = ramp<int>(2048), *out = fresh<int>(1);
            bins<<<16, 128>>>(keys, out);
            cudaFree(keys), show(out, 1);
        }
    """)
    def test_one_load_among_atomics(self):
        self.expect_race("element 3", twin=0)

    @program("""
        __global__ void broadcast(const int *keys, int *out) {
            __shared__ int words[3];
            if (threadIdx.x < 3) words[threadIdx.x] = 4;
            __syncthreads();
            out[id()] = words[keys[1]]; // and here
            if (threadIdx.x == 31) words[keys[BUG(1 + (blockIdx.x != 6), 2)]] = 5; // here
        }
        MAIN {
            int *keys = ramp<int>(3), *out = fresh<int>(256);
            broadcast<<<8, 32>>>(keys, out);
            cudaFree(keys), show(out, 256);
        }
    """)
    def test_the_last_lane_overwrites_what_all_have_loaded(self):
        self.expect_race("element 1", twin=4)

    @program("""
        __global__ void window(const int *keys, int *out) {
            __shared__ int line[1024];
            line[8 + threadIdx.x] = 2;
            __syncthreads();
            int sum = 0, reach = keys[BUG((blockIdx.x == 3 ? 33 : 32), 32)];
            for (int i = 0; i <= reach && threadIdx.x < 32; i++) sum += line[8 + threadIdx.x + i]; // here
            out[id()] = sum;
        }
        MAIN {
            int *keys = ramp<int>(34), *out = fresh<int>(256);
            window<<<4, 64>>>(keys, out);
            cudaFree(keys), show(out, 256);
        }
    """)
    def test_a_load_just_past_the_written_part_of_an_array(self):
        self.expect("uninitialized-read", twin=66, first=(3, 31), count=1)
