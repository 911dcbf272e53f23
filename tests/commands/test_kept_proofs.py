"""A proof serves for other buffers and other offsets, but only as far as it is true of them."""

from harness import SharedFolderCase, line_of

PROGRAM = r"""
#include <cstdint>
#include <string>
enum { N = 64, TILE = 8 };
__global__ void mirror(float *matrix, int from, int to, int width) {
    __shared__ float tile[TILE][TILE];
    int x = threadIdx.x, left = blockIdx.x * TILE;
    for (int y = 0; y < TILE; y++) tile[y][x] = matrix[(from + y) * N + left + x]; // loads
    __syncthreads();
    for (int y = 0; y < width; y++) {
        if (x > y) tile[x][y] += tile[y][x]; // adds
        __syncthreads();
    }
    for (int y = 0; y < TILE; y++) matrix[to + y * N + left + x] = tile[y][x + width - TILE]; // stores
}
__global__ void reverse(const int *in, int *out) { out[threadIdx.x % N] = in[N - 1 - threadIdx.x % N]; } // reverses
__global__ void by_address(int *out, int *other) { out[threadIdx.x % N + (out > other)] = 1; } // by address
template <class T> T *zeroes(int count, bool is_set = true) {
    T *buffer;
    cudaMalloc(&buffer, count * sizeof(T));
    if (is_set) cudaMemset(buffer, 0, count * sizeof(T));
    return buffer;
}
int main(int, char **argv) {
    std::string how = argv[1];
    float *matrix = zeroes<float>(N * N);
    for (int step = 0; step < 7; step++) mirror<<<8 - step, TILE>>>(matrix, step * TILE, (step + 1) * TILE * N, TILE);
    if (how == "beyond") mirror<<<2, TILE>>>(matrix, N - TILE + 1, 0, TILE);
    if (how == "overlap") mirror<<<2, TILE>>>(matrix, 0, 1, TILE);
    if (how == "wider") mirror<<<2, TILE>>>(matrix, 0, TILE * N, TILE + 1);
    if (how == "fresh") mirror<<<2, TILE>>>(zeroes<float>(N * N, false), 0, TILE * N, TILE);

    int *a = zeroes<int>(N), *b = zeroes<int>(N), *c = zeroes<int>(N, false), host[N];
    reverse<<<1, N>>>(a, b);
    reverse<<<1, N>>>(b, c);
    cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
    if (how == "same") reverse<<<1, N>>>(a, a);
    if (how == "smaller") reverse<<<1, N>>>(a, zeroes<int>(N - 1));
    if (how == "shifted") reverse<<<1, N>>>(a, b + 1);
    by_address<<<1, N>>>(std::min(a, b), std::max(a, b));
    if (how == "address") by_address<<<1, N>>>(std::max(a, b), std::min(a, b));
    cudaDeviceSynchronize();
    cudaDeviceReset();
}
"""


class KeptProofs(SharedFolderCase):
    def launch(self, how):
        return self.run_source(PROGRAM, arguments=[how], env={"HEDDLE_HASTY": "1", "HEDDLE_PRINT_PROOFS": "1"})

    def expect(self, how, kind, *markers):
        with self.subTest(how):
            wanted = {(kind, line_of(PROGRAM, marker)) for marker in markers}
            self.assertTrue(wanted & set(self.launch(how).findings))

    def test_every_sound_launch_is_proved_and_marks_its_own_output_written(self):
        result = self.launch("sound")
        self.assertEqual({kind for kind, _ in result.findings} - {"unread-result"}, set())
        self.assertEqual(result.stderr.count("proof of mirror: whole"), 7)
        self.assertEqual(result.stderr.count("proof of reverse: whole"), 2)

    def test_another_tile_may_be_faulty(self):
        self.expect("beyond", "out-of-bounds", "// loads")
        self.expect("overlap", "data-race", "// loads", "// stores")
        self.expect("wider", "out-of-bounds", "// stores")
        self.expect("fresh", "uninitialized-read", "// loads")

    def test_other_buffers_may_be_faulty(self):
        self.expect("same", "data-race", "// reverses")
        self.expect("smaller", "out-of-bounds", "// reverses")
        self.expect("shifted", "out-of-bounds", "// reverses")
        self.expect("address", "out-of-bounds", "// by address")
