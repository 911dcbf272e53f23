# A library of its own, so that only a program that names cuBLAS loads OpenBLAS.
find_path(HEDDLE_OPENBLAS_INCLUDE f77blas.h PATH_SUFFIXES openblas)
find_library(HEDDLE_OPENBLAS_LIBRARY openblas)
if(HEDDLE_OPENBLAS_INCLUDE AND HEDDLE_OPENBLAS_LIBRARY)
  heddle_toolkit_library(cublas VERSIONS 11 12 13 ALIASES cublasLt hipblas
                         USES libheddle api/maths ${HEDDLE_OPENBLAS_LIBRARY})
  target_compile_definitions(${target} PRIVATE __HEDDLE__)
  target_include_directories(${target} SYSTEM PRIVATE ${HEDDLE_OPENBLAS_INCLUDE})
else()
  message(STATUS "No OpenBLAS (libopenblas-dev): this build has no cuBLAS or cuSOLVER for the CPU")
endif()
