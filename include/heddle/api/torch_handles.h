/* torch_handles.h - stands for <cusparse.h> and <cusolverDn.h> where PyTorch's headers include them. They name only
 * these types. */
#ifndef HEDDLE_API_TORCH_HANDLES_H
#define HEDDLE_API_TORCH_HANDLES_H

typedef struct cusparseContext *cusparseHandle_t;
typedef struct cusolverDnContext *cusolverDnHandle_t;
typedef enum { CUSPARSE_STATUS_SUCCESS } cusparseStatus_t;
typedef enum { CUSOLVER_STATUS_SUCCESS } cusolverStatus_t;

#endif
