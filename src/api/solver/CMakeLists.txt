if(HEDDLE_OPENBLAS_INCLUDE AND HEDDLE_OPENBLAS_LIBRARY)
  heddle_toolkit_library(cusolver VERSIONS 11 12 ALIASES hipsolver USES libheddle api/maths ${HEDDLE_OPENBLAS_LIBRARY})
  target_compile_definitions(${target} PRIVATE __HEDDLE__)
endif()
