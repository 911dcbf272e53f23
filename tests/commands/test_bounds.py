"""Each form of the inline test of bounds passes an object's first and last element, and catches the one beyond."""

from kernel_cases import KernelCase, program


class InlineBounds(KernelCase):
    def run_every_way(self, *options):
        result = super().run_every_way(*options)
        for env in ({"HEDDLE_HASTY": "1"}, {"HEDDLE_PROCESSOR": "like-avx512"}):
            self.assertEqual(self.run_program("--threads", "4", *options, env=env).report, result.report, env)
        return result

    @program("""
        __global__ void signed_index(const int *keys, const int *middle, int *out) {
            out[id()] = middle[keys[id()] - BUG(257, 256)]; // here
        }
        MAIN {
            int *keys = ramp<int>(512), *table = ramp<int>(512), *out = fresh<int>(512);
            signed_index<<<4, 128>>>(keys, table + 256, out);
            cudaFree(keys), cudaFree(table);
            show(out, 512, 511);
        }
    """)
    def test_a_negative_index_from_the_middle(self):
        self.expect("out-of-bounds", first=(0, 0), count=1, twin=511)

    @program("""
        __global__ void unsigned_index(const unsigned *keys, const short *row, int *out) {
            unsigned key = keys[id()] + BUG(0, 1);
            out[id()] = row[key];
            out[id()] += row[key - 1]; // here
        }
        MAIN {
            unsigned *keys = ramp<unsigned>(256);
            short *table = ramp<short>(300);
            int *out = fresh<int>(256);
            unsigned_index<<<2, 128>>>(keys, table + 8, out);
            cudaFree(keys), cudaFree(table);
            show(out, 256, 0);
        }
    """)
    def test_an_unsigned_index_that_wraps_is_not_its_neighbour(self):
        self.expect("out-of-bounds", first=(0, 0), count=1, twin=17)

    @program("""
        struct Triple { int a, b, c; };
        __global__ void last_field(const int *keys, const Triple *triples, int *out) {
            const Triple *own = &triples[keys[id()]];
            int sum = own->b + own->a;
            out[id()] = sum + own->c; // here
        }
        MAIN {
            int *keys = ramp<int>(256), *words = ramp<int>(BUG(767, 768)), *out = fresh<int>(256);
            last_field<<<2, 128>>>(keys, (Triple *)words, out);
            cudaFree(keys), cudaFree(words);
            show(out, 256, 255);
        }
    """)
    def test_only_the_last_field_of_a_record(self):
        self.expect("out-of-bounds", first=(1, 127), count=1, twin=765 + 766 + 767)
        code = self.run_program("-DFIXED", env={"HEDDLE_PRINT_IR": "unmask_accesses"}).stderr
        self.assertIn("ld.global", code)
        self.assertNotIn("guard", code, "the loads test their own bounds")

    @program("""
        __global__ void earlier_field(const int *keys, const int *words, int *out) {
            const int *own = &words[keys[id()] + BUG(0, 1)];
            int sum = own[0];
            out[id()] = sum + own[-1]; // here
        }
        MAIN {
            int *keys = ramp<int>(256), *words = ramp<int>(257), *out = fresh<int>(256);
            earlier_field<<<2, 128>>>(keys, words, out);
            cudaFree(keys), cudaFree(words);
            show(out, 256, 255);
        }
    """)
    def test_a_field_before_the_first_one_loaded(self):
        self.expect("out-of-bounds", first=(0, 0), count=1, twin=511)

    @program("""
        __global__ void run_of_lanes(const int *starts, const float *cells, float *out, int n) {
            int x = threadIdx.x, y = threadIdx.y;
            out[y * 16 + x] = 0;
            if (x > 2 && x < n) out[y * 16 + x] = cells[starts[y] * 8 + x - 3]; // here
        }
        MAIN {
            int *starts = ramp<int>(8);
            float *cells = ramp<float>(64), *out = fresh<float>(128);
            run_of_lanes<<<1, dim3(16, 8)>>>(starts, cells, out, BUG(12, 11));
            cudaFree(starts), cudaFree(cells);
            show(out, 128, 7 * 16 + 10);
        }
    """)
    def test_the_last_running_lane_of_a_run(self):
        self.expect("out-of-bounds", first=(0, (11, 7)), count=1, twin=63)

    @program("""
        __global__ void odd_bytes(const int *keys, const char *bytes, int *out) {
            out[id()] = *(const int *)(bytes + keys[id()] * 4 + (id() == 70 ? BUG(2, 4) : 0)); // here
        }
        MAIN {
            int *keys = ramp<int>(128), *words = ramp<int>(128), *out = fresh<int>(128);
            odd_bytes<<<1, 128>>>(keys, (char *)words, out);
            cudaFree(keys), cudaFree(words);
            show(out, 128, 70);
        }
    """)
    def test_one_misaligned_lane(self):
        self.expect("misaligned", first=(0, 70), count=1, twin=71)

    @program("""
        __global__ void add_in_place(const int *keys, const int *table, int *sums) {
            sums[id()] += 1;
            __syncthreads();
            sums[id()] += table[keys[id()]]; // here
        }
        MAIN {
            int *keys = ramp<int>(4096), *table = ramp<int>(BUG(4095, 4096)), *sums = ramp<int>(4096);
            add_in_place<<<32, 128>>>(keys, table, sums);
            cudaFree(keys), cudaFree(table);
            show(sums, 4096, 5);
        }
    """)
    def test_what_ran_before_the_fault_counts_once(self):
        self.assertEqual(self.expect("out-of-bounds", first=(31, 127), count=1, twin=11).stdout, "11\n")

    @program("""
        __global__ void rows_by_pointer(int *const *rows, int *out, int n) {
            int sum = 0;
            for (int i = threadIdx.x; i < n; i += 32) sum += rows[blockIdx.x % 2][i]; // here
            out[id()] = sum;
        }
        MAIN {
            int *host[] = {ramp<int>(128), ramp<int>(BUG(127, 128))}, **rows = fresh<int *>(2), *out = fresh<int>(128);
            cudaMemcpy(rows, host, sizeof host, cudaMemcpyHostToDevice);
            rows_by_pointer<<<4, 32>>>(rows, out, 128);
            cudaFree(rows), cudaFree(host[0]), cudaFree(host[1]);
            show(out, 128, 0);
        }
    """)
    def test_a_loaded_pointer_to_a_shorter_buffer(self):
        self.expect("out-of-bounds", first=(1, 31), count=2, twin=192)

    @program("""
        __global__ void into_the_last(int *const *rows, const long *shifts, int *out) {
            int sum = 0;
            for (int i = 0; i < 2; i++) sum += rows[i][shifts[i] + threadIdx.x]; // here
            out[id()] = sum;
        }
        MAIN {
            int *host[] = {ramp<int>(32), ramp<int>(32)}, **rows = fresh<int *>(2), *out = fresh<int>(32);
            long far[] = {0, BUG(host[0] - host[1], 0)}, *shifts = fresh<long>(2);
            cudaMemcpy(rows, host, sizeof host, cudaMemcpyHostToDevice);
            cudaMemcpy(shifts, far, sizeof far, cudaMemcpyHostToDevice);
            into_the_last<<<1, 32>>>(rows, shifts, out);
            cudaFree(rows), cudaFree(shifts), cudaFree(host[0]), cudaFree(host[1]);
            show(out, 32, 3);
        }
    """)
    def test_a_loaded_pointer_that_lands_in_the_buffer_before(self):
        self.expect("out-of-bounds", count=32, twin=6)

    @program("""
        __global__ void second_unwritten(int *const *rows, int *out, int n) {
            int sum = 0;
            for (int i = 0; i < n; i++) sum += rows[i][threadIdx.x]; // here
            out[id()] = sum;
        }
        MAIN {
            int *host[] = {ramp<int>(32), BUG(fresh, zeros)<int>(32)}, **rows = fresh<int *>(2), *out = fresh<int>(32);
            cudaMemcpy(rows, host, sizeof host, cudaMemcpyHostToDevice);
            second_unwritten<<<1, 32>>>(rows, out, 2);
            cudaFree(rows), cudaFree(host[0]), cudaFree(host[1]);
            show(out, 32, 3);
        }
    """)
    def test_a_loaded_pointer_to_unwritten_bytes(self):
        self.expect("uninitialized-read", count=32, twin=3)


class LoadedPointers(KernelCase):
    """A proof first takes it that they lead to none of the buffers that it covers."""

    @program("""
        __global__ void reads_the_output(int *const *sources, int *out) {
            int value = sources[0][(id() + 1) % 4096]; // and here
            out[id()] = value + id(); // here
        }
        MAIN {
            int *in = ramp<int>(4096), *out = ramp<int>(4096), **sources = fresh<int *>(1);
            cudaMemcpy(sources, BUG(&out, &in), sizeof in, cudaMemcpyHostToDevice);
            reads_the_output<<<32, 128>>>(sources, out);
            cudaFree(sources), cudaFree(in);
            show(out, 4096, 5);
        }
    """)
    def test_a_load_from_the_output_races(self):
        self.expect_race(twin=11)

    @program("""
        __global__ void writes_the_input(int *const *targets, const int *in) {
            int value = in[(id() + 1) % 4096]; // and here
            targets[0][id()] = value + id(); // here
        }
        MAIN {
            int *in = ramp<int>(4096), *out = ramp<int>(4096), **targets = fresh<int *>(1);
            cudaMemcpy(targets, BUG(&in, &out), sizeof in, cudaMemcpyHostToDevice);
            writes_the_input<<<32, 128>>>(targets, in);
            cudaFree(targets), show(BUG(in, out), 4096, 5), cudaFree(BUG(out, in));
        }
    """)
    def test_a_store_to_the_input_races(self):
        self.expect_race(twin=11)

    @program("""
        __global__ void meets_late(int *const *targets, int *sums) {
            sums[id()] += 1;
            targets[blockIdx.x == 31][id()] += 10;
        }
        MAIN {
            int *host[] = {ramp<int>(4096), ramp<int>(4096)}, **targets = fresh<int *>(2);
            cudaMemcpy(targets, host, sizeof host, cudaMemcpyHostToDevice);
            for (int i = 0; i < 2; i++) meets_late<<<32, 128>>>(targets, host[1]);
            int ends[3];
            cudaMemcpy(ends, host[0], sizeof(int), cudaMemcpyDeviceToHost);
            cudaMemcpy(ends + 1, host[1], sizeof(int), cudaMemcpyDeviceToHost);
            cudaMemcpy(ends + 2, host[1] + 4000, sizeof(int), cudaMemcpyDeviceToHost);
            printf("%d\\n", ends[0] + ends[1] + ends[2]);
            cudaFree(targets), cudaFree(host[0]), cudaFree(host[1]);
        }
    """)
    def test_meeting_without_a_race_counts_everything_once(self):
        self.expect_clean(20 + 2 + 4022)
