if(HEDDLE_HAVE_LLVM)
  heddle_program(${HEDDLE_LIBEXEC_DIRECTORY}/heddle-ptxgen USES os llvm xxhash)

  # The library of the clients that bring their own front end.
  set(libdevice ${HEDDLE_LIBEXEC_DIRECTORY}/libdevice.bc)
  set(headers ${PROJECT_SOURCE_DIR}/include)
  separate_arguments(flags UNIX_COMMAND "${HEDDLE_CLANG_FLAGS}")
  add_custom_command(OUTPUT ${libdevice} DEPFILE libdevice.d
    COMMAND ${HEDDLE_LLVM_PROGRAMS}/clang ${flags} -x cuda -std=gnu++17 -nocudainc -nocudalib --cuda-path=/nonexistent
            --cuda-gpu-arch=sm_80 --cuda-feature=+ptx80 --cuda-device-only -Xclang -fcuda-allow-variadic-functions
            -D__CUDACC__ -D__HEDDLE__ -U_FORTIFY_SOURCE -O2 -fno-math-errno -w -I${headers} -I${headers}/heddle/clang
            -include cuda_runtime.h -MD -MF libdevice.d -c -emit-llvm ${headers}/heddle/device/libdevice.h
            -o ${libdevice})
  add_custom_target(heddle_libdevice ALL DEPENDS ${libdevice})
endif()
