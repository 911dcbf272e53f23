/* lapack.c - calls a routine of LAPACK by its signature, with the workspaces that it asks for. */
#include "api/solver/call.h"

#include <complex.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { MAX_ARGUMENTS = 18, ASK = -1, SVD_REALS_PER_VALUE = 5 };
enum { ELEMENTS, REALS, INTEGERS, WORKSPACES };

void openblas_set_num_threads(int count);

typedef struct {
    void *data;
    int size;
} Workspace;

static int invoke(SolverCall *call, Workspace *spaces, double *svd_reals) {
    static const char plain[] = "12mnkp", with_size[] = "wri";
    int m = (int)call->m, n = (int)call->n, k = (int)call->k, strides[MAX_ARRAYS], info = 0;
    void *meanings[] = {&call->options[0], &call->options[1], &m, &n, &k, &call->problem};
    void *a[MAX_ARGUMENTS], **next = a;
    for (const char *letter = call->signature; *letter; letter++) {
        if (strchr("rR", *letter) && !element_is_complex(call->type)) continue;
        if (strchr(plain, *letter)) {
            *next++ = meanings[strchr(plain, *letter) - plain];
        } else if (strchr(with_size, *letter)) {
            Workspace *space = &spaces[strchr(with_size, *letter) - with_size];
            *next++ = space->data;
            *next++ = &space->size;
        } else if (*letter == 'R') {
            *next++ = svd_reals;
        } else if (*letter >= 'a') {
            *next++ = call->arrays[*letter - 'a'].data;
        } else {
            int index = *letter - 'A';
            strides[index] = (int)MAX(call->arrays[index].ld, 1);
            *next++ = call->arrays[index].data;
            *next++ = &strides[index];
        }
    }
    *next++ = &info;
    while (next < a + MAX_ARGUMENTS) *next++ = as_pointer(1); /* Fortran's hidden lengths of the options */
#define P void *, void *, void *
#define THREE(i) a[i], a[(i) + 1], a[(i) + 2]
    ((void (*)(P, P, P, P, P, P))(*call->routine)[call->type])(THREE(0), THREE(3), THREE(6), THREE(9), THREE(12),
                                                               THREE(15));
    return info;
}

int solver_lapack(SolverCall *call) {
    static bool has_threads;
    if (!has_threads) openblas_set_num_threads((int)heddle_library_threads());
    has_threads = true;
    if (!strchr(call->signature, 'w')) return invoke(call, (Workspace[WORKSPACES]){0}, NULL);

    const cudaDataType types[] = {call->type, element_real_type(call->type), CUDA_R_32I};
    Number answers[WORKSPACES] = {0};
    Workspace spaces[] = {{&answers[ELEMENTS], ASK}, {&answers[REALS], ASK}, {&answers[INTEGERS], ASK}};
    double *svd_reals = xcalloc((SVD_REALS_PER_VALUE * MIN(call->m, call->n)) + 1, sizeof *svd_reals);
    invoke(call, spaces, svd_reals);
    for (int i = 0; i < WORKSPACES; i++) {
        double wanted =
            creal(element_load(types[i], &answers[i], 0)) * (1 + 0x1p-20); /* a float may have rounded it down */
        spaces[i].size = (int)fmin(wanted + 1, INT_MAX);
        spaces[i].data = xcalloc(spaces[i].size, element_size(types[i]));
    }
    int info = invoke(call, spaces, svd_reals);
    for (int i = 0; i < WORKSPACES; i++) free(spaces[i].data);
    free(svd_reals);
    return info;
}
