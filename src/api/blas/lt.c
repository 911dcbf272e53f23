/* lt.c - cublasLtMatmul: its descriptors become a BlasCall. A matrix stored by rows is its transpose stored by columns.
 */
#include "api/blas/lt_objects.h"
#include "api/blas/product.h"
#include "base/memory.h"
#include "os/i18n.h"

#include <limits.h>

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) { return cublasCreate_v2((cublasHandle_t *)handle); }

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return cublasDestroy_v2((cublasHandle_t)handle); }

size_t cublasLtGetVersion(void) { return CUBLAS_VERSION; }

enum { MATRICES = 4 };

typedef struct {
    cublasStatus_t status;
    const char *why;
} Verdict;

static Verdict invalid(const char *why) { return (Verdict){CUBLAS_STATUS_INVALID_VALUE, why}; }

static Verdict not_supported(const char *why) { return (Verdict){CUBLAS_STATUS_NOT_SUPPORTED, why}; }

static bool is_by_rows(const LtMatrixLayout *layout) { return layout->order == CUBLASLT_ORDER_ROW; }

static void place_matrices(BlasCall *call, const LtMatrixLayout *layouts[MATRICES]) {
    for (int i = 0; i < MATRICES; i++) {
        const LtMatrixLayout *layout = layouts[i];
        if (layout->order > CUBLASLT_ORDER_ROW) heddle_library_unsupported("cublasLtMatmul", "CUBLASLT_ORDER_COL32");
        call->operands[i] = (Matrix){.name = (const char *[]){"A", "B", "C", "D"}[i],
                                     .ld_name = "ld",
                                     .data = call->operands[i].data,
                                     .type = layout->type,
                                     .rows = (int64_t)(is_by_rows(layout) ? layout->columns : layout->rows),
                                     .columns = (int64_t)(is_by_rows(layout) ? layout->rows : layout->columns),
                                     .ld = layout->ld,
                                     .batch_stride = layout->batch_count == 1 ? 0 : layout->batch_stride,
                                     .use = i == MATRICES - 1 ? OPERAND_WRITTEN : OPERAND_READ};
    }
    if (is_by_rows(layouts[0])) call->transa = call->transa ? CUBLAS_OP_N : CUBLAS_OP_T;
    if (is_by_rows(layouts[1])) call->transb = call->transb ? CUBLAS_OP_N : CUBLAS_OP_T;
    call->c_by_rows = is_by_rows(layouts[2]);
    call->d_by_rows = is_by_rows(layouts[3]);
    call->batch_count = layouts[3]->batch_count;
    call->is_batched = call->batch_count != 1;
}

static Verdict measure(BlasCall *call, const LtMatrixLayout *layouts[MATRICES]) {
    const Matrix *a = &call->a;
    const Matrix *b = &call->b;
    uint64_t m = call->transa ? a->columns : a->rows;
    uint64_t k = call->transa ? a->rows : a->columns;
    uint64_t n = call->transb ? b->rows : b->columns;
    if (MAX(MAX(m, n), MAX(k, (uint64_t)MAX(a->ld, b->ld))) > INT_MAX) return not_supported(_("a size is too large"));
    bool fits = k == (uint64_t)(call->transb ? b->columns : b->rows);
    for (int i = 2; i < MATRICES; i++) fits &= layouts[i]->rows == m && layouts[i]->columns == n;
    if (!fits) return invalid(_("the shapes in its layouts do not make a product"));
    for (int i = 0; i < MATRICES; i++)
        if (layouts[i]->batch_count != 1 && layouts[i]->batch_count != call->batch_count)
            return invalid(_("its layouts have different batch counts"));
    call->m = (int)m;
    call->n = (int)n;
    call->k = (int)k;
    return (Verdict){0};
}

static bool is_epilogue(unsigned steps) {
    unsigned forward = steps & ~(CUBLASLT_EPILOGUE_BIAS | KEEPS_AUXILIARY);
    unsigned backward = steps & ~BIAS_GRADIENT;
    return forward == CUBLASLT_EPILOGUE_RELU || forward == CUBLASLT_EPILOGUE_GELU ||
           backward == CUBLASLT_EPILOGUE_DRELU || backward == CUBLASLT_EPILOGUE_DGELU ||
           steps == CUBLASLT_EPILOGUE_BIAS || steps == CUBLASLT_EPILOGUE_BGRADA || steps == CUBLASLT_EPILOGUE_BGRADB;
}

static cudaDataType type_or_output(const BlasCall *call, int32_t type) {
    return type == TYPE_OF_OUTPUT ? call->d.type : (cudaDataType)type;
}

static Verdict add_epilogue(BlasCall *call, const LtMatmulDesc *desc) {
    unsigned steps = desc->epilogue & ~CUBLASLT_EPILOGUE_DEFAULT;
    if (!steps) return (Verdict){0};
    if (!is_epilogue(steps)) return invalid(_("its epilogue is not a cublasLtEpilogue_t"));
    call->epilogue = steps;
    bool makes_bias = steps & (BIAS_GRADIENT | CUBLASLT_EPILOGUE_BGRADA | CUBLASLT_EPILOGUE_BGRADB);
    if (makes_bias || (steps & CUBLASLT_EPILOGUE_BIAS)) {
        int length = steps == CUBLASLT_EPILOGUE_BGRADB ? call->n : call->m;
        call->bias = (Matrix){.name = "bias",
                              .data = desc->bias,
                              .type = type_or_output(call, desc->bias_type),
                              .rows = length,
                              .columns = 1,
                              .ld = MAX(length, 1),
                              .batch_stride = desc->bias_stride,
                              .use = makes_bias ? OPERAND_WRITTEN : OPERAND_READ};
    }
    if (steps & KEEPS_AUXILIARY) {
        int per_element = steps & (CUBLASLT_EPILOGUE_RELU | RELU_GRADIENT) ? CHAR_BIT : 1;
        call->auxiliary = (Matrix){.name = "aux",
                                   .ld_name = "EPILOGUE_AUX_LD",
                                   .data = desc->auxiliary,
                                   .type = per_element > 1 ? CUDA_R_8U : type_or_output(call, desc->auxiliary_type),
                                   .rows = ((int64_t)call->m + per_element - 1) / per_element,
                                   .columns = call->n,
                                   .ld = desc->auxiliary_ld / per_element,
                                   .batch_stride = desc->auxiliary_stride / per_element,
                                   .use = steps & (RELU_GRADIENT | GELU_GRADIENT) ? OPERAND_READ : OPERAND_WRITTEN};
    }
    if (call->d_by_rows || element_is_complex(call->d.type))
        return not_supported(_("an epilogue needs a real output that is stored by columns"));
    if (!element_size(call->bias.type) || !element_size(call->auxiliary.type))
        return not_supported(_("its epilogue is given a type that it does not take"));
    return (Verdict){0};
}

/* Fills in all but the pointers that cublasLtMatmul itself is given. */
static Verdict plan(BlasCall *call, const LtMatmulDesc *desc, const cublasLtMatrixLayout_t given[MATRICES]) {
    const LtMatrixLayout *layouts[MATRICES];
    bool are_live = desc;
    for (int i = 0; i < MATRICES; i++) {
        layouts[i] = lt_object(given[i]);
        are_live &= layouts[i] != NULL;
    }
    if (!are_live) return invalid(_("a descriptor was never created, or was destroyed"));
    if (desc->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
        heddle_library_unsupported("cublasLtMatmul", "CUBLASLT_POINTER_MODE_DEVICE_VECTOR");
    call->transa = desc->transa;
    call->transb = desc->transb;
    bool conjugates_rows = (desc->transa == CUBLAS_OP_C && is_by_rows(layouts[0])) ||
                           (desc->transb == CUBLAS_OP_C && is_by_rows(layouts[1]));
    place_matrices(call, layouts);
    if (desc->transc || (conjugates_rows && element_is_complex(call->a.type)))
        return not_supported(_("it cannot transpose or conjugate that matrix"));
    Verdict verdict = measure(call, layouts);
    if (verdict.status) return verdict;
    if (call->c.type != call->d.type || !product_prepare(call, desc->compute_type) ||
        call->alpha.type != desc->scale_type)
        return not_supported(_("the types of its matrices, its scale type and its compute type do not go together"));
    return add_epilogue(call, desc);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int *found) {
    if (!handle_is_live(handle)) return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!lt_object(preference) || wanted <= 0 || !results || !found) return CUBLAS_STATUS_INVALID_VALUE;
    cublasStatus_t status =
        plan(&(BlasCall){0}, lt_object(desc), (cublasLtMatrixLayout_t[]){Adesc, Bdesc, Cdesc ? Cdesc : Ddesc, Ddesc})
            .status;
    *found = !status;
    results[0] = (cublasLtMatmulHeuristicResult_t){.state = status, .wavesCount = 1};
    return status;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t desc, const void *alpha, const void *A,
                              cublasLtMatrixLayout_t Adesc, const void *B, cublasLtMatrixLayout_t Bdesc,
                              const void *beta, const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo, void *workspace,
                              size_t workspaceSizeInBytes, cudaStream_t stream) {
    (void)algo;
    BlasCall call = {.alpha = SCALAR(alpha, CUDA_R_32F),
                     .beta = SCALAR(beta, CUDA_R_32F),
                     .operands = {{.data = (void *)A}, {.data = (void *)B}, {.data = (void *)C}, {.data = D}}};
    if (!handle_is_live(handle)) return blas_refuse_handle(__func__, &call);
    Verdict verdict =
        plan(&call, lt_object(desc), (cublasLtMatrixLayout_t[]){Adesc, Bdesc, Cdesc ? Cdesc : Ddesc, Ddesc});
    if (!verdict.status && !workspace && workspaceSizeInBytes)
        verdict = invalid(_("its workspace has a size but is a null pointer"));
    if (verdict.status) return blas_refuse(__func__, &call, verdict.status, "%s", verdict.why);
    return blas_submit_with(
        &(struct cublasContext){.stream = stream,
                                .pointer_mode = (cublasPointerMode_t)((LtMatmulDesc *)desc)->pointer_mode},
        __func__, &call);
}
