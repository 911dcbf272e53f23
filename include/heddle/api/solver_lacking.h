/* solver_lacking.h - the functions of cuSOLVER's dense part that heddle lacks. A program can be built with one; calling
 * it ends the run. */
#ifndef HEDDLE_API_SOLVER_LACKING_H
#define HEDDLE_API_SOLVER_LACKING_H

#include "precisions.h"

/* clang-format off */
#define HEDDLE_SOLVER_LACKING(X) \
    HEDDLE_CZ(X, Cgels) HEDDLE_CZ(X, Cgels_bufferSize) HEDDLE_CZ(X, Cgesv) HEDDLE_CZ(X, Cgesv_bufferSize) \
    HEDDLE_SD(X, Bgels) HEDDLE_SD(X, Bgels_bufferSize) HEDDLE_SD(X, Bgesv) HEDDLE_SD(X, Bgesv_bufferSize) \
    X(DDgels) X(DDgels_bufferSize) X(DDgesv) X(DDgesv_bufferSize) HEDDLE_SD(X, Hgels) \
    HEDDLE_SD(X, Hgels_bufferSize) HEDDLE_SD(X, Hgesv) HEDDLE_SD(X, Hgesv_bufferSize) HEDDLE_SD(X, Sgels) \
    HEDDLE_SD(X, Sgels_bufferSize) HEDDLE_SD(X, Sgesv) HEDDLE_SD(X, Sgesv_bufferSize) HEDDLE_SD(X, Xgels) \
    HEDDLE_SD(X, Xgels_bufferSize) HEDDLE_SD(X, Xgesv) HEDDLE_SD(X, Xgesv_bufferSize) HEDDLE_CZ(X, Egels) \
    HEDDLE_CZ(X, Egels_bufferSize) HEDDLE_CZ(X, Egesv) HEDDLE_CZ(X, Egesv_bufferSize) X(GetDeterministicMode) \
    X(GetEmulationStrategy) X(GetMathMode) X(IRSInfosCreate) X(IRSInfosDestroy) X(IRSInfosGetMaxIters) \
    X(IRSInfosGetNiters) X(IRSInfosGetOuterNiters) X(IRSInfosGetResidualHistory) X(IRSInfosRequestResidual) \
    X(IRSParamsCreate) X(IRSParamsDestroy) X(IRSParamsDisableFallback) X(IRSParamsEnableFallback) \
    X(IRSParamsGetMaxIters) X(IRSParamsSetMaxIters) X(IRSParamsSetMaxItersInner) \
    X(IRSParamsSetRefinementSolver) X(IRSParamsSetSolverLowestPrecision) X(IRSParamsSetSolverMainPrecision) \
    X(IRSParamsSetSolverPrecisions) X(IRSParamsSetTol) X(IRSParamsSetTolInner) X(IRSXgels) \
    X(IRSXgels_bufferSize) X(IRSXgesv) X(IRSXgesv_bufferSize) HEDDLE_CZ(X, Kgels) HEDDLE_CZ(X, Kgels_bufferSize) \
    HEDDLE_CZ(X, Kgesv) HEDDLE_CZ(X, Kgesv_bufferSize) X(LoggerForceDisable) X(LoggerOpenFile) \
    X(LoggerSetCallback) X(LoggerSetFile) X(LoggerSetLevel) X(LoggerSetMask) X(SetDeterministicMode) \
    X(SetEmulationStrategy) X(SetMathMode) X(Xgeev) X(Xgeev_bufferSize) X(Xgesvdp) X(Xgesvdp_bufferSize) \
    X(Xgesvdr) X(Xgesvdr_bufferSize) X(Xlarft) X(Xlarft_bufferSize) X(XsyevBatched) X(XsyevBatched_bufferSize) \
    X(Xsyevdx) X(Xsyevdx_bufferSize) X(Xsytrs) X(Xsytrs_bufferSize) X(Xtrtri) X(Xtrtri_bufferSize) \
    HEDDLE_CZ(X, Ygels) HEDDLE_CZ(X, Ygels_bufferSize) HEDDLE_CZ(X, Ygesv) HEDDLE_CZ(X, Ygesv_bufferSize) \
    X(ZZgels) X(ZZgels_bufferSize) X(ZZgesv) X(ZZgesv_bufferSize) HEDDLE_SDCZ(X, gebrd) \
    HEDDLE_SDCZ(X, gebrd_bufferSize) HEDDLE_SDCZ(X, gesvdaStridedBatched) \
    HEDDLE_SDCZ(X, gesvdaStridedBatched_bufferSize) HEDDLE_CZ(X, heevdx) HEDDLE_CZ(X, heevdx_bufferSize) \
    HEDDLE_CZ(X, hegvdx) HEDDLE_CZ(X, hegvdx_bufferSize) HEDDLE_CZ(X, hetrd) HEDDLE_CZ(X, hetrd_bufferSize) \
    HEDDLE_SDCZ(X, laswp) HEDDLE_SDCZ(X, lauum) HEDDLE_SDCZ(X, lauum_bufferSize) HEDDLE_SD(X, orgbr) \
    HEDDLE_SD(X, orgbr_bufferSize) HEDDLE_SD(X, orgtr) HEDDLE_SD(X, orgtr_bufferSize) HEDDLE_SD(X, ormtr) \
    HEDDLE_SD(X, ormtr_bufferSize) HEDDLE_SD(X, syevdx) HEDDLE_SD(X, syevdx_bufferSize) HEDDLE_SD(X, sygvdx) \
    HEDDLE_SD(X, sygvdx_bufferSize) HEDDLE_SD(X, sytrd) HEDDLE_SD(X, sytrd_bufferSize) HEDDLE_SDCZ(X, sytrf) \
    HEDDLE_SDCZ(X, sytrf_bufferSize) HEDDLE_SDCZ(X, sytri) HEDDLE_SDCZ(X, sytri_bufferSize) HEDDLE_CZ(X, ungbr) \
    HEDDLE_CZ(X, ungbr_bufferSize) HEDDLE_CZ(X, ungtr) HEDDLE_CZ(X, ungtr_bufferSize) HEDDLE_CZ(X, unmtr) \
    HEDDLE_CZ(X, unmtr_bufferSize)
/* clang-format on */

#endif
