"""The IR as HEDDLE_PRINT_IR shows it, and what the passes make of asynchronous instructions."""

import re

from harness import Case

ROUNDS = r"""
    #include <cstdio>
    __global__ void swap(int *out) {
        __shared__ unsigned long long barrier;
        __shared__ int slots[64];
        unsigned at = __cvta_generic_to_shared(&barrier), t = threadIdx.x;
        if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(at));
        __syncthreads();
        int sum = 0;
        for (int round = 0; round < 4; round++) {
            if (round % 2) sum += slots[63 - t];
            if (round % 2 == 0 && !LATE) slots[t] = t + round;
            asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(at) : "memory");
            if (round % 2 == 0 && LATE) slots[t] = t + round;
            for (unsigned done = 0; !done;)
                asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                             : "=r"(done) : "r"(at), "r"(round & 1) : "memory");
        }
        out[t] = sum;
    }
    int main() {
        int *out, first;
        cudaMalloc(&out, 256);
        swap<<<1, 64>>>(out);
        cudaMemcpy(&first, out, 4, cudaMemcpyDeviceToHost);
        printf("%d", first);
        return cudaFree(out);
    }
"""

COPY = r"""
    __global__ void fetch(int *v) {
        __shared__ int slot;
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"l"(__cvta_generic_to_shared(&slot)), "l"(v));
        asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
        v[v[1]] = slot;
    }
    int main() {
        int *v;
        cudaMalloc(&v, 8), cudaMemset(v, 0, 8);
        fetch<<<1, 1>>>(v);
        return cudaFree(v);
    }
"""


class Printing(Case):
    def printed(self, passes):
        result = self.run_source(COPY, env={"HEDDLE_PRINT_IR": passes, "HEDDLE_PLAIN": "1"})
        self.assert_status(result, 0)
        return dict(re.findall(r"^; after (\w+)\nkernel fetch\n(.*?)\n\n", result.stderr, re.M | re.S))

    def test_only_the_named_passes_are_printed_even_from_the_cache(self):
        self.assertIn("order_blocks", self.printed("all"))
        self.assertEqual(list(self.printed("instrument,parse")), ["parse", "instrument"])

    def test_an_asynchronous_copy_is_lowered_after_its_guards_are_in(self):
        after = self.printed("parse,instrument,lower_async")
        self.assertIn('opaque "cp.async.ca.shared.global [#0], [#1], 4"', after["parse"])
        self.assertRegex(after["instrument"], r"(%\d+) = guard .*\n +st\.guarded\.async\.shared\.b32 %\d+, %\d+, \1 ")
        self.assertRegex(after["instrument"], r"async_commit .*\n +async_wait 0 +; line 4")
        self.assertRegex(after["lower_async"], r"st\.guarded\.shared\.b32 ")
        self.assertRegex(after["lower_async"], r"async_wait 0 +; line 4, site")


class Mbarrier(Case):
    def test_each_phase_orders_what_came_before_the_arrivals(self):
        result = self.run_source(ROUNDS, "-DLATE=0")
        self.assert_prints(result, str(63 + 65))
        self.assertEqual(result.findings, [])
        self.assert_prints(self.run_source(ROUNDS, "-DLATE=0", "--check", "none"), str(63 + 65))

    def test_a_store_after_the_arrival_races(self):
        result = self.run_source(ROUNDS, "-DLATE=1")
        self.assertEqual([kind for kind, _ in result.findings], ["data-race"], result.stderr)
