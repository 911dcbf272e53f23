/* hipsparse.h - hipSPARSE, as other names for cuSPARSE: NVIDIA's on a GPU, else heddle's. So it is compatible in source
 * only. */
#ifndef HEDDLE_HIPSPARSE_H
#define HEDDLE_HIPSPARSE_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "../hip/hip_complex.h"
#include "../hip/hip_runtime_api.h"
#include "../hip/library_types.h"

#include <cusparse.h>

#include "../heddle/api/hipsparse_names.h"

#ifdef HEDDLE_SPARSE_LACKING
#define HEDDLE_HIPSPARSE_LACKS(name)                                                                                   \
    HEDDLE_API cusparseStatus_t hipsparse##name(HEDDLE_UNREAD) __asm__("cusparse" #name);
HEDDLE_SPARSE_LACKING(HEDDLE_HIPSPARSE_LACKS)
#endif

#define HIPSPARSE_ORDER_COLUMN CUSPARSE_ORDER_COL
#define HIPSPARSE_MV_ALG_DEFAULT CUSPARSE_SPMV_ALG_DEFAULT
#define HIPSPARSE_MM_ALG_DEFAULT CUSPARSE_SPMM_ALG_DEFAULT

#endif
