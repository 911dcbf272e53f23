heddle_library(USES check/faults check/instrument xxhash)
target_compile_options(${target} PRIVATE -fwrapv $<$<NOT:$<CONFIG:Debug>>:-O3>)
