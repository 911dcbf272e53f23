// cuFFT, cuSPARSE and cuSOLVER, in one program to save time.
#include "arrays.h"

#include "fft.h"
#include "solver.h"
#include "sparse.h"

int main() {
    test_fft();
    test_sparse();
    test_solver();
    printf("%d wrong of %s\n", wrong, checked > 500 ? "many" : "too few");
}
