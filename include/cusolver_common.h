/* cusolver_common.h - what the parts of cuSOLVER share. */
#ifndef HEDDLE_CUSOLVER_COMMON_H
#define HEDDLE_CUSOLVER_COMMON_H

#define CUSOLVER_COMMON_H_ /* NVIDIA's samples test for it */

#include "heddle/api/common.h"
#include "heddle/api/solver_types.h"
#include "library_types.h"

#define CUSOLVER_VER_MAJOR 11
#define CUSOLVER_VER_MINOR 4
#define CUSOLVER_VER_PATCH 0
#define CUSOLVER_VERSION (CUSOLVER_VER_MAJOR * 1000 + CUSOLVER_VER_MINOR * 100 + CUSOLVER_VER_PATCH)

HEDDLE_API cusolverStatus_t cusolverGetVersion(int *version);
HEDDLE_API cusolverStatus_t cusolverGetProperty(libraryPropertyType type, int *value);

#endif
