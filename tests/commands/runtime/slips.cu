// A beginner's slips. Each kernel has one finding, whose words the test knows.
#define BLOCK_PLACE (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void forgets_block(int *a) { a[threadIdx.x] = 1; }

__global__ void doubles_without_block(int *a) { a[threadIdx.x] *= 2; }

__global__ void counts(int *a) { a[threadIdx.x % 4] += 1; }

__global__ void first_pass(int *a) { a[blockIdx.x] = 1; }

__global__ void last_pass(int *a) {
    if (!threadIdx.x) a[blockIdx.x] = 2;
}

__global__ void and_for_or(int *a, int width, int height) {
    int x = BLOCK_PLACE, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width && y >= height) return;
    a[y * width + x] = 1;
}

__global__ void or_for_and(int *a, int width, int height) {
    int x = BLOCK_PLACE, y = blockIdx.y * blockDim.y + threadIdx.y;
    if ((x < width) || (y < height)) {
        a[y * width + x] = 1;
    }
}

__global__ void returns_early(int *a, int n) {
    __shared__ int part[64];
    if (BLOCK_PLACE >= n) return;
    part[threadIdx.x] = 1;
    __syncthreads();
    if (!threadIdx.x && part[63]) a[blockIdx.x] = 1;
}

__global__ void writes_too_few(int *a, int n) {
    __shared__ int part[65];
    if (BLOCK_PLACE >= n) return;
    part[threadIdx.x] = 1;
    __syncthreads();
    if (part[threadIdx.x + 1]) a[BLOCK_PLACE] = 1;
}

__global__ void last_warp(int *a) {
    __shared__ int part[64];
    part[threadIdx.x] = threadIdx.x;
    if (threadIdx.x < 32) a[threadIdx.x] = part[threadIdx.x ^ 1];
}

__global__ void next_warp(int *a) {
    __shared__ int part[64];
    part[threadIdx.x] = threadIdx.x;
    a[threadIdx.x] = part[(threadIdx.x + 1) % 64];
}

__global__ void next_block(int *a) { a[BLOCK_PLACE] = a[BLOCK_PLACE + 1] + BLOCK_PLACE; }

__device__ void warp_sum(volatile int *s, int t) {
    s[t] += s[t + 32];
    s[t] += s[t + 16];
    s[t] += s[t + 8];
}

__global__ void textbook(int *a) {
    __shared__ int part[64];
    part[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x < 32) warp_sum(part, threadIdx.x);
    if (!threadIdx.x) *a = part[0];
}

__global__ void waits_after_each_step(int *a) {
    __shared__ int part[64];
    part[threadIdx.x] = part[threadIdx.x + 32] = 1;
    __syncwarp();
    for (int step = 16; step; step /= 2) {
        part[threadIdx.x] += part[threadIdx.x + step];
        __syncwarp();
    }
    if (!threadIdx.x) *a = part[0];
}

__global__ void one_row_too_many(int *a) {
    __shared__ int tile[4][8];
    tile[threadIdx.y][threadIdx.x] = 1;
    __syncthreads();
    a[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.y % 4][threadIdx.x];
}

__device__ float cube[2][3][5];
__global__ void one_cell_for_all() { cube[1][2][4] = threadIdx.x; }

__global__ void rows_by_pointer(int a[][8]) { a[threadIdx.x][3] = 0; }

static int *fresh(int count, bool is_set = true) {
    int *a;
    cudaMalloc(&a, count * sizeof *a);
    if (is_set) cudaMemset(a, 1, count * sizeof *a);
    return a;
}

int main() {
    int host[256], *a = fresh(256, false), *pinned[2];
    forgets_block<<<4, 64>>>(a);
    cudaMemcpy(host, a, sizeof host, cudaMemcpyDeviceToHost);
    first_pass<<<32, 1>>>(a = fresh(256, false));
    last_pass<<<1, 32>>>(a);
    cudaMemcpy(host, a, sizeof host, cudaMemcpyDeviceToHost);
    doubles_without_block<<<4, 64>>>(fresh(256));
    counts<<<4, 64>>>(fresh(4));
    and_for_or<<<dim3(2, 2), dim3(8, 8)>>>(fresh(100), 10, 10);
    or_for_and<<<dim3(2, 2), dim3(8, 8)>>>(fresh(100), 10, 10);
    returns_early<<<2, 64>>>(fresh(2), 100);
    writes_too_few<<<2, 64>>>(fresh(128), 128);
    last_warp<<<1, 64>>>(fresh(64));
    next_warp<<<1, 64>>>(fresh(64));
    next_block<<<2, 64>>>(fresh(129));
    textbook<<<1, 64>>>(fresh(1));
    waits_after_each_step<<<1, 32>>>(fresh(1));
    one_row_too_many<<<1, dim3(8, 5)>>>(fresh(40));
    one_cell_for_all<<<1, 2>>>();
    rows_by_pointer<<<1, 5>>>((int(*)[8])fresh(32));
    cudaMallocHost(&pinned[0], 4), cudaMallocHost(&pinned[1], 4);
    cudaFree(pinned[0]);
    cudaFree(pinned[1]);
    cudaDeviceReset();
}
