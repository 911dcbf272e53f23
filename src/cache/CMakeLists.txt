heddle_library(USES os xxhash)
# The compilers are mostly this library, so it is part of every key.
heddle_run_time_path(llvm "${HEDDLE_LLVM_LIBRARY}" llvm/lib/libLLVM.so.${HEDDLE_LLVM_MAJOR}.1)
target_compile_definitions(${target} INTERFACE HEDDLE_LLVM_LIBRARY="${llvm}")
