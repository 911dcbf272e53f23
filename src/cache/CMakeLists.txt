add_library(heddle_cache STATIC digest.c entry.c folder.c trim.c)
target_link_libraries(heddle_cache PUBLIC heddle_base PRIVATE heddle_xxhash)
# The compilers are mostly this library, so it is part of every key.
target_compile_definitions(heddle_cache INTERFACE HEDDLE_LLVM_LIBRARY="${HEDDLE_LLVM_LIBRARY}")
