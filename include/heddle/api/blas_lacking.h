/* blas_lacking.h - the functions of cuBLAS that heddle lacks. A program can be built with one; calling it ends the
 * run. */
#ifndef HEDDLE_API_BLAS_LACKING_H
#define HEDDLE_API_BLAS_LACKING_H

#include "precisions.h"

/* clang-format off */
#define HEDDLE_BLAS_LACKING(X) \
    HEDDLE_SDCZ(X, gbmv) HEDDLE_SDCZ(X, matinvBatched) HEDDLE_SDCZ(X, geqrfBatched) HEDDLE_SDCZ(X, rotg) \
    HEDDLE_SDCZ(X, syrkx) HEDDLE_SDCZ(X, tbmv) HEDDLE_SDCZ(X, tbsv) HEDDLE_SDCZ(X, tpmv) HEDDLE_SDCZ(X, tpsv) \
    HEDDLE_SDCZ(X, tpttr) HEDDLE_SDCZ(X, trttp) HEDDLE_SD(X, gemmGroupedBatched) HEDDLE_SD(X, rotm) \
    HEDDLE_SD(X, rotmg) HEDDLE_SD(X, sbmv) HEDDLE_SD(X, spmv) HEDDLE_SD(X, spr) HEDDLE_SD(X, spr2) \
    HEDDLE_CZ(X, hbmv) HEDDLE_CZ(X, herkx) HEDDLE_CZ(X, hpmv) HEDDLE_CZ(X, hpr) HEDDLE_CZ(X, hpr2) HEDDLE_CZ(X, rot) \
    HEDDLE_CZ(X, symv) HEDDLE_CZ(X, syr) HEDDLE_CZ(X, syr2) X(AsumEx) X(Cgemm3mBatched) X(Cgemm3mEx) \
    X(Cgemm3mStridedBatched) X(CgemmEx) X(Cherk3mEx) X(CherkEx) X(CopyEx) X(Csyrk3mEx) X(CsyrkEx) \
    X(GemmGroupedBatchedEx) X(HSHgemvBatched) X(HSHgemvStridedBatched) X(HSSgemvBatched) X(HSSgemvStridedBatched) \
    X(IamaxEx) X(IaminEx) X(RotEx) X(RotgEx) X(RotmEx) X(RotmgEx) X(SwapEx) X(TSSgemvBatched) \
    X(TSSgemvStridedBatched) X(TSTgemvBatched) X(TSTgemvStridedBatched) HEDDLE_SDCZ(X, axpy_64) \
    HEDDLE_SDCZ(X, copy_64) HEDDLE_SDCZ(X, dgmm_64) HEDDLE_SDCZ(X, gbmv_64) HEDDLE_SDCZ(X, geam_64) \
    HEDDLE_SDCZ(X, gemm_64) HEDDLE_SDCZ(X, gemmBatched_64) HEDDLE_SDCZ(X, gemmStridedBatched_64) \
    HEDDLE_SDCZ(X, gemv_64) HEDDLE_SDCZ(X, gemvBatched_64) HEDDLE_SDCZ(X, gemvStridedBatched_64) \
    HEDDLE_SDCZ(X, rot_64) HEDDLE_SDCZ(X, scal_64) HEDDLE_SDCZ(X, swap_64) HEDDLE_SDCZ(X, symm_64) \
    HEDDLE_SDCZ(X, symv_64) HEDDLE_SDCZ(X, syr_64) HEDDLE_SDCZ(X, syr2_64) HEDDLE_SDCZ(X, syr2k_64) \
    HEDDLE_SDCZ(X, syrk_64) HEDDLE_SDCZ(X, syrkx_64) HEDDLE_SDCZ(X, tbmv_64) HEDDLE_SDCZ(X, tbsv_64) \
    HEDDLE_SDCZ(X, tpmv_64) HEDDLE_SDCZ(X, tpsv_64) HEDDLE_SDCZ(X, trmm_64) HEDDLE_SDCZ(X, trmv_64) \
    HEDDLE_SDCZ(X, trsm_64) HEDDLE_SDCZ(X, trsmBatched_64) HEDDLE_SDCZ(X, trsv_64) HEDDLE_SD(X, asum_64) \
    HEDDLE_SD(X, dot_64) HEDDLE_SD(X, ger_64) HEDDLE_SD(X, nrm2_64) HEDDLE_SD(X, rotm_64) HEDDLE_SD(X, sbmv_64) \
    HEDDLE_SD(X, spmv_64) HEDDLE_SD(X, spr_64) HEDDLE_SD(X, spr2_64) HEDDLE_CZ(X, dotc_64) HEDDLE_CZ(X, dotu_64) \
    HEDDLE_CZ(X, gemm3m_64) HEDDLE_CZ(X, gerc_64) HEDDLE_CZ(X, geru_64) HEDDLE_CZ(X, hbmv_64) HEDDLE_CZ(X, hemm_64) \
    HEDDLE_CZ(X, hemv_64) HEDDLE_CZ(X, her_64) HEDDLE_CZ(X, her2_64) HEDDLE_CZ(X, her2k_64) HEDDLE_CZ(X, herk_64) \
    HEDDLE_CZ(X, herkx_64) HEDDLE_CZ(X, hpmv_64) HEDDLE_CZ(X, hpr_64) HEDDLE_CZ(X, hpr2_64) X(AxpyEx_64) X(Csrot_64) \
    X(Csscal_64) X(DotEx_64) X(DotcEx_64) X(Dzasum_64) X(Dznrm2_64) X(GemmBatchedEx_64) X(GemmEx_64) \
    X(GemmStridedBatchedEx_64) X(GetMatrix_64) X(GetMatrixAsync_64) X(GetVector_64) X(GetVectorAsync_64) X(Hgemm_64) \
    X(HgemmBatched_64) X(HgemmStridedBatched_64) X(Icamax_64) X(Icamin_64) X(Idamax_64) X(Idamin_64) X(Isamax_64) \
    X(Isamin_64) X(Izamax_64) X(Izamin_64) X(Nrm2Ex_64) X(ScalEx_64) X(Scasum_64) X(Scnrm2_64) X(SetMatrix_64) \
    X(SetMatrixAsync_64) X(SetVector_64) X(SetVectorAsync_64) X(SgemmEx_64) X(Zdrot_64) X(Zdscal_64)

/* These are not hipBLAS's. */
#define HEDDLE_BLAS_LACKING_ALONE(X) \
    X(GetLoggerCallback) X(GetSmCountTarget) X(LoggerConfigure) X(SetLoggerCallback) X(SetSmCountTarget) \
    X(LtHeuristicsCacheGetCapacity) X(LtHeuristicsCacheSetCapacity) X(LtLoggerForceDisable) X(LtLoggerOpenFile) \
    X(LtLoggerSetCallback) X(LtLoggerSetFile) X(LtLoggerSetLevel) X(LtLoggerSetMask) X(LtMatmulAlgoCapGetAttribute) \
    X(LtMatmulAlgoCheck) X(LtMatmulAlgoConfigGetAttribute) X(LtMatmulAlgoConfigSetAttribute) X(LtMatmulAlgoGetIds) \
    X(LtMatmulAlgoInit) X(LtMatrixTransform) X(LtMatrixTransformDescCreate) X(LtMatrixTransformDescDestroy) \
    X(LtMatrixTransformDescGetAttribute) X(LtMatrixTransformDescSetAttribute)
/* clang-format on */

#endif
