heddle_toolkit_library(cufft VERSIONS 10 11 12 ALIASES hipfft USES libheddle api/maths)
target_compile_definitions(${target} PRIVATE __HEDDLE__)
