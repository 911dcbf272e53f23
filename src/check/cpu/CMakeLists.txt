heddle_library(USES xxhash check/instrument check/prove)
target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
