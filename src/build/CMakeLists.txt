heddle_library(USES build/fixups cache device/gpu/driver formats)
list(JOIN HEDDLE_NVIDIA_HEADERS " " nvidia_headers)
target_compile_definitions(${target}
  PUBLIC HEDDLE_LLVM_MAJOR="${HEDDLE_LLVM_MAJOR}" HEDDLE_NVIDIA_HEADERS="${nvidia_headers}")
heddle_run_time_path(clang "${HEDDLE_LLVM_PROGRAMS}/clang++" llvm/bin/clang++)
set_property(SOURCE toolchain.c PROPERTY COMPILE_DEFINITIONS
             HEDDLE_CLANG="${clang}" HEDDLE_CLANG_FLAGS="${HEDDLE_CLANG_FLAGS}" HEDDLE_BUNDLED=$<BOOL:${HEDDLE_BUNDLED}>)
file(CONFIGURE OUTPUT ${HEDDLE_LIBEXEC_DIRECTORY}/empty.cu CONTENT "")
