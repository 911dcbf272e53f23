"""A launch on the very bytes that an earlier one had needs no guards, whatever that one found. Other bytes do."""

from harness import SharedFolderCase, line_of

PROGRAM = r"""
#include <cstdio>
#include <string>
#include <vector>
enum { N = 256, DEPTH = 4, BYTES = N * sizeof(int) };
__global__ void stacks(const int *counts, int *stack, int *out) {
    int t = threadIdx.x, *own = stack + t * DEPTH, top = 0;
    while (top < counts[t]) own[top] = (top + 1) % DEPTH, top++; // pushes
    out[t] = own[own[0]];
}
__global__ void scatter(const int *place, int *out) { out[place[threadIdx.x]] = 1; } // scatters
__global__ void racy(const int *place, int *out) {
    __shared__ int tile[N];
    tile[threadIdx.x] = 1;
    __syncthreads();
    tile[threadIdx.x] = 2;
    out[place[threadIdx.x]] = tile[N - 1 - threadIdx.x]; // races
}
__global__ void in_step(int *out) {
    __shared__ int tile[N];
    int t = threadIdx.x;
    tile[t] = 0;
    __syncthreads();
    tile[t] = t;
    int other = tile[t ^ 31];
    if (!blockIdx.x) out[t] = other + tile[t ^ 16] * N;
}
__global__ void chase(int *next, int *out) {
    int t = threadIdx.x;
    out[t] = next[next[t]];
    next[t] = t * 7 % N;
}
__global__ void divide(const int *a, const int *b, float *out) {
    int t = threadIdx.x;
    out[t] = 1.0f / a[t]; // first division
    out[N + t] = 1.0f / (b[t] + 1); // second division
}
__global__ void unset(const int *a, const int *b, int *out) {
    int t = threadIdx.x, x, y;
    if (a[t] > 0) x = t;
    if (b[t] >= 0) y = t;
    out[t] = x + 1; // first use
    out[N + t] = y + 1; // second use
}
int *upload(std::vector<int> host) {
    int *device;
    cudaMalloc(&device, host.size() * sizeof(int));
    cudaMemcpy(device, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
    return device;
}
int main(int, char **argv) {
    std::string kernel = argv[1];
    std::vector<int> order(N), counts(N, DEPTH);
    for (int i = 0; i < N; i++) order[i] = i * 7 % N;
    std::vector<int> &input = kernel == "stacks" ? counts : order;
    int *fixed = upload(order), *in = upload(input), *out = upload(std::vector<int>(2 * N));
    int *stack = upload(std::vector<int>(N * DEPTH));
    for (int round = 0; round < 6; round++) {
        if (round == 5 && getenv("NEXT_TEST")) setenv("HEDDLE_INBOX", getenv("NEXT_TEST"), 1);
        if (round == 5 && argv[2]) input[N - 1] = atoi(argv[2]);
        cudaMemcpy(in, input.data(), BYTES, cudaMemcpyHostToDevice);
        if (kernel == "stacks") stacks<<<1, N>>>(in, stack, out);
        if (kernel == "scatter") scatter<<<1, N>>>(in, out);
        if (kernel == "racy") racy<<<1, N>>>(in, out);
        if (kernel == "in_step") in_step<<<1400, N>>>(out);
        if (kernel == "chase") chase<<<1, N>>>(in, out);
        if (kernel == "divide") divide<<<1, N>>>(fixed, in, (float *)out);
        if (kernel == "unset") unset<<<1, N>>>(fixed, in, out);
    }
    int last;
    cudaMemcpy(&last, out + (kernel == "in_step" ? 0 : N - 1), sizeof last, cudaMemcpyDeviceToHost);
    printf("%d\n", last);
    cudaDeviceReset();
}
"""


class Repeats(SharedFolderCase):
    def launch(self, *arguments, precedents="1", **more):
        settings = {"HEDDLE_PRECEDENTS": precedents, "HEDDLE_HASTY": "1", "HEDDLE_PRINT_PROOFS": "1"}
        return self.run_source(PROGRAM, arguments=arguments, env=settings | more)

    def analysed(self, kernel):
        """How many of the six launches were not proved by an earlier one."""
        counts = []
        for setting in "01":
            lines = self.launch(kernel, precedents=setting).stderr.splitlines()
            proofs = [line for line in lines if line.startswith(f"proof of {kernel}")]
            counts.append(proofs.count(proofs[0]))
        self.assertGreaterEqual(counts[0], 1)
        return counts[1]

    def test_the_same_bytes_uploaded_again_need_no_guards(self):
        self.assertEqual(self.analysed("scatter"), 2)
        self.assertEqual(self.launch("scatter", "512").findings, [("out-of-bounds", line_of(PROGRAM, "// scatters"))])

    def test_scratch_space_that_is_filled_the_same_way_needs_none(self):
        self.assertEqual(self.analysed("stacks"), 2)
        self.assertEqual(self.launch("stacks").stdout, "2\n")
        self.assertEqual(self.launch("stacks", "5").findings, [("out-of-bounds", line_of(PROGRAM, "// pushes"))])

    def test_a_race_is_reported_once_and_hides_nothing_later(self):
        line = line_of(PROGRAM, "// races")
        self.assertEqual(self.analysed("racy"), 2)
        self.assertEqual([kind for kind, _ in self.launch("racy").findings], ["data-race"])
        self.assertIn(("out-of-bounds", line), self.launch("racy", "512").findings)

    def test_the_next_test_of_a_suite_is_told_again(self):
        for kernel, kind in ("racy", "data-race"), ("divide", "nan"), ("unset", "uninitialized-read"):
            with self.subTest(kernel):
                inbox = self.folder / self.write(f"{kernel}.inbox", "")
                self.launch(kernel, NEXT_TEST=str(inbox))
                self.assertIn(f'"{kind}"', inbox.read_text())

    def test_lanes_that_race_still_move_together(self):
        """With so many threads the proof is compiled in, and a warp with no race would run in parts."""
        self.assertEqual(self.launch("in_step").stdout, f"{31 + 16 * 256}\n")

    def test_indices_that_are_raced_on_keep_their_guards(self):
        self.assertEqual(self.analysed("chase"), 6)

    def test_suspect_values_are_followed_again_once_an_input_differs(self):
        for kernel, first, second in (
            ("divide", "first division", "second division"),
            ("unset", "first use", "second use"),
        ):
            with self.subTest(kernel):
                lines = [line_of(PROGRAM, f"// {marker}") for marker in (first, second)]
                self.assertLess(self.analysed(kernel), 4)
                self.assertEqual([line for _, line in self.launch(kernel).findings], lines[:1])
                self.assertEqual([line for _, line in self.launch(kernel, "-1").findings], lines)
