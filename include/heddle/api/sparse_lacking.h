/* sparse_lacking.h - the functions of cuSPARSE that heddle lacks. A program can be built with one; calling it ends the
 * run. */
#ifndef HEDDLE_API_SPARSE_LACKING_H
#define HEDDLE_API_SPARSE_LACKING_H

#include "precisions.h"

/* clang-format off */
#define HEDDLE_SPARSE_LACKING(X) \
    X(BlockedEllGet) X(BsrSetStridedBatch) X(ConstBlockedEllGet) X(CreateBlockedEll) X(CreateBsr) \
    X(CreateBsric02Info) X(CreateBsrilu02Info) X(CreateBsrsm2Info) X(CreateBsrsv2Info) X(CreateColorInfo) \
    X(CreateConstBlockedEll) X(CreateConstBsr) X(CreateConstSlicedEll) X(CreateCsric02Info) X(CreateCsrilu02Info) \
    X(CreateCsru2csrInfo) X(CreatePruneInfo) X(CreateSlicedEll) X(HpruneCsr2csr) X(HpruneCsr2csrByPercentage) \
    X(HpruneCsr2csrByPercentage_bufferSizeExt) X(HpruneCsr2csrNnz) X(HpruneCsr2csrNnzByPercentage) \
    X(HpruneCsr2csr_bufferSizeExt) X(HpruneDense2csr) X(HpruneDense2csrByPercentage) \
    X(HpruneDense2csrByPercentage_bufferSizeExt) X(HpruneDense2csrNnz) X(HpruneDense2csrNnzByPercentage) \
    X(HpruneDense2csr_bufferSizeExt) X(LoggerForceDisable) X(LoggerOpenFile) X(LoggerSetCallback) X(LoggerSetFile) \
    X(LoggerSetLevel) X(LoggerSetMask) X(Rot) X(SpGEMM_getNumProducts) X(SpGEMMreuse_compute) X(SpGEMMreuse_copy) \
    X(SpGEMMreuse_nnz) X(SpGEMMreuse_workEstimation) X(SpMMOp) X(SpMMOp_createPlan) X(SpMMOp_destroyPlan) \
    X(SpSM_updateMatrix) X(SpSV_updateMatrix) X(Xbsric02_zeroPivot) X(Xbsrilu02_zeroPivot) X(Xbsrsm2_zeroPivot) \
    X(Xbsrsv2_zeroPivot) X(Xcsr2bsrNnz) X(Xcsr2gebsrNnz) X(Xcsrgeam2Nnz) X(Xcsric02_zeroPivot) X(Xcsrilu02_zeroPivot) \
    X(Xgebsr2gebsrNnz) HEDDLE_SDCZ(X, bsr2csr) HEDDLE_SDCZ(X, bsric02) HEDDLE_SDCZ(X, bsric02_analysis) \
    HEDDLE_SDCZ(X, bsric02_bufferSize) HEDDLE_SDCZ(X, bsric02_bufferSizeExt) HEDDLE_SDCZ(X, bsrilu02) \
    HEDDLE_SDCZ(X, bsrilu02_analysis) HEDDLE_SDCZ(X, bsrilu02_bufferSize) HEDDLE_SDCZ(X, bsrilu02_bufferSizeExt) \
    HEDDLE_SDCZ(X, bsrilu02_numericBoost) HEDDLE_SDCZ(X, bsrmm) HEDDLE_SDCZ(X, bsrmv) HEDDLE_SDCZ(X, bsrsm2_analysis) \
    HEDDLE_SDCZ(X, bsrsm2_bufferSize) HEDDLE_SDCZ(X, bsrsm2_bufferSizeExt) HEDDLE_SDCZ(X, bsrsm2_solve) \
    HEDDLE_SDCZ(X, bsrsv2_analysis) HEDDLE_SDCZ(X, bsrsv2_bufferSize) HEDDLE_SDCZ(X, bsrsv2_bufferSizeExt) \
    HEDDLE_SDCZ(X, bsrsv2_solve) HEDDLE_SDCZ(X, bsrxmv) HEDDLE_SDCZ(X, csr2bsr) HEDDLE_SDCZ(X, csr2csr_compress) \
    HEDDLE_SDCZ(X, csr2csru) HEDDLE_SDCZ(X, csr2gebsr) HEDDLE_SDCZ(X, csr2gebsr_bufferSize) \
    HEDDLE_SDCZ(X, csr2gebsr_bufferSizeExt) HEDDLE_SDCZ(X, csrcolor) HEDDLE_SDCZ(X, csrgeam2) \
    HEDDLE_SDCZ(X, csrgeam2_bufferSizeExt) HEDDLE_SDCZ(X, csric02) HEDDLE_SDCZ(X, csric02_analysis) \
    HEDDLE_SDCZ(X, csric02_bufferSize) HEDDLE_SDCZ(X, csric02_bufferSizeExt) HEDDLE_SDCZ(X, csrilu02) \
    HEDDLE_SDCZ(X, csrilu02_analysis) HEDDLE_SDCZ(X, csrilu02_bufferSize) HEDDLE_SDCZ(X, csrilu02_bufferSizeExt) \
    HEDDLE_SDCZ(X, csrilu02_numericBoost) HEDDLE_SDCZ(X, csru2csr) HEDDLE_SDCZ(X, csru2csr_bufferSizeExt) \
    X(DestroyBsric02Info) X(DestroyBsrilu02Info) X(DestroyBsrsm2Info) X(DestroyBsrsv2Info) X(DestroyColorInfo) \
    X(DestroyCsric02Info) X(DestroyCsrilu02Info) X(DestroyCsru2csrInfo) X(DestroyPruneInfo) HEDDLE_SDCZ(X, gebsr2csr) \
    X(Xgebsr2csr) HEDDLE_SDCZ(X, gebsr2gebsc) HEDDLE_SDCZ(X, gebsr2gebsc_bufferSize) \
    HEDDLE_SDCZ(X, gebsr2gebsc_bufferSizeExt) HEDDLE_SDCZ(X, gebsr2gebsr) HEDDLE_SDCZ(X, gebsr2gebsr_bufferSize) \
    HEDDLE_SDCZ(X, gebsr2gebsr_bufferSizeExt) HEDDLE_SDCZ(X, gemvi) HEDDLE_SDCZ(X, gemvi_bufferSize) \
    HEDDLE_SDCZ(X, gpsvInterleavedBatch) HEDDLE_SDCZ(X, gpsvInterleavedBatch_bufferSizeExt) HEDDLE_SDCZ(X, gtsv2) \
    HEDDLE_SDCZ(X, gtsv2StridedBatch) HEDDLE_SDCZ(X, gtsv2StridedBatch_bufferSizeExt) \
    HEDDLE_SDCZ(X, gtsv2_bufferSizeExt) HEDDLE_SDCZ(X, gtsv2_nopivot) HEDDLE_SDCZ(X, gtsv2_nopivot_bufferSizeExt) \
    HEDDLE_SDCZ(X, gtsvInterleavedBatch) HEDDLE_SDCZ(X, gtsvInterleavedBatch_bufferSizeExt) HEDDLE_SDCZ(X, nnz) \
    HEDDLE_SDCZ(X, nnz_compress) HEDDLE_SD(X, pruneCsr2csr) HEDDLE_SD(X, pruneCsr2csrByPercentage) \
    HEDDLE_SD(X, pruneCsr2csrByPercentage_bufferSizeExt) HEDDLE_SD(X, pruneCsr2csrNnz) \
    HEDDLE_SD(X, pruneCsr2csrNnzByPercentage) HEDDLE_SD(X, pruneCsr2csr_bufferSizeExt) HEDDLE_SD(X, pruneDense2csr) \
    HEDDLE_SD(X, pruneDense2csrByPercentage) HEDDLE_SD(X, pruneDense2csrByPercentage_bufferSizeExt) \
    HEDDLE_SD(X, pruneDense2csrNnz) HEDDLE_SD(X, pruneDense2csrNnzByPercentage) \
    HEDDLE_SD(X, pruneDense2csr_bufferSizeExt)
/* clang-format on */

#endif
