/* Each line with a comment of one word has a finding of that kind. The others have none. */
#include <cufft.h>
#include <cusolverDn.h>
#include <cusparse.h>

static void *buffers[64], **next = buffers;

/* Only the first `filled` bytes are written. */
static void *device(size_t bytes, const void *from, size_t filled) {
    void *data;
    cudaMalloc(&data, bytes);
    if (filled) cudaMemcpy(data, from, filled, cudaMemcpyHostToDevice);
    return *next++ = data;
}

static const float zeroes[64];
#define FLOATS(count, filled) device((count) * sizeof(float), zeroes, (filled) * sizeof(float))
#define INTS(...) device(sizeof((int[]){__VA_ARGS__}), (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}))

static void transforms(void) {
    cufftHandle plan, other;
    cudaStream_t stream;
    cufftComplex *unpadded = FLOATS(8, 8), *padded = FLOATS(10, 8), *out = FLOATS(10, 0);
    cufftPlan1d(&plan, 8, CUFFT_R2C, 1);
    cufftExecR2C(plan, (float *)padded, padded);
    cufftExecR2C(plan, (float *)unpadded, unpadded);         // out-of-bounds
    cufftExecR2C(plan, FLOATS(8, 7), out);                   // uninitialized-read
    cufftExecR2C(plan, (float *)(cufftComplex[4]){0}, out);  // host-pointer
    printf("%d ", cufftExecC2R(plan, out, (float *)padded)); // launch-config
    printf("%d ", cufftPlan2d(&other, 0, 4, CUFFT_C2C));     // launch-config
    cudaDeviceSynchronize();
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cufftExecR2C(plan, (float *)padded, out);
    cufftSetStream(plan, stream);
    cufftExecR2C(plan, (float *)padded, out); // stream-race
    cudaDeviceSynchronize();
}

static cusparseSpMatDescr_t two_by_three(void *offsets, void *columns) {
    cusparseSpMatDescr_t made;
    cusparseCreateCsr(&made, 2, 3, 2, offsets, columns, FLOATS(2, 2), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    return made;
}

static cusparseDnVecDescr_t vector(int size, void *values) {
    cusparseDnVecDescr_t made;
    cusparseCreateDnVec(&made, size, values, CUDA_R_32F);
    return made;
}

#define SPMV(a, x, beta, y) cusparseSpMV(handle, 0, &(float){1}, a, x, &(float){beta}, y, CUDA_R_32F, 0, NULL)

static void products(void) {
    cusparseHandle_t handle;
    cusparseCreate(&handle);
    cusparseSpMatDescr_t a = two_by_three(INTS(0, 1, 2), INTS(0, 1));
    cusparseDnVecDescr_t x = vector(3, FLOATS(3, 2)), y = vector(2, FLOATS(2, 0));
    SPMV(a, x, 0, y);
    SPMV(a, x, 1, vector(2, FLOATS(2, 0)));                 // uninitialized-read
    SPMV(two_by_three(INTS(0, 1, 2), INTS(1, 3)), x, 0, y); // out-of-bounds
    SPMV(two_by_three(INTS(0, 2, 1), INTS(0, 1)), x, 0, y); // out-of-bounds
    SPMV(two_by_three(INTS(0, 1), INTS(0, 1)), x, 0, y);    // out-of-bounds
    printf("%d ", SPMV(a, y, 0, x));                        // launch-config
    cusparseSpVecDescr_t picks;
    cusparseCreateSpVec(&picks, 2, 2, INTS(0, 2), FLOATS(2, 0), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                        CUDA_R_32F);
    cusparseGather(handle, y, picks); // out-of-bounds
    cusparseSpSVDescr_t plan;
    cusparseSpSV_createDescr(&plan);
    cusparseCreateCoo(&a, 2, 2, 2, INTS(0, 1), INTS(0, 1), FLOATS(2, 2), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                      CUDA_R_32F);
    cusparseSpSV_solve(handle, 0, &(float){1}, a, y, y, CUDA_R_32F, 0, plan); // launch-config
}

static void factorisations(void) {
    cusolverDnHandle_t handle;
    int count, *info = INTS(0);
    cusolverDnCreate(&handle);
    cusolverDnSpotrf_bufferSize(handle, CUBLAS_FILL_MODE_LOWER, 2, NULL, 2, &count);
    float *work = FLOATS(count, 0), *in_bytes = device(count, NULL, 0), *a = FLOATS(4, 4);
    cusolverDnSpotrf(handle, CUBLAS_FILL_MODE_LOWER, 2, a, 2, in_bytes, count, info);        // out-of-bounds
    cusolverDnSpotrf(handle, CUBLAS_FILL_MODE_LOWER, 2, a, 2, work, count, &count);          // host-pointer
    cusolverDnSpotrf(handle, CUBLAS_FILL_MODE_LOWER, 2, FLOATS(4, 3), 2, work, count, info); // uninitialized-read
    cusolverDnSorgqr(handle, 2, 2, 1, FLOATS(4, 2), 2, a, work, count, info);
    cusolverDnSgetrs(handle, CUBLAS_OP_N, 2, 1, a, 2, INTS(0, 1), work, 2, info); // out-of-bounds
    printf("%d\n", cusolverDnSgetrf(handle, 2, 2, a, 1, work, NULL, info));       // launch-config
}

int main(void) {
    transforms();
    products();
    factorisations();
    while (next > buffers) cudaFree(*--next);
}
