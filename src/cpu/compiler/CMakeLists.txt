find_library(HEDDLE_SLEEF_LIBRARY sleef)
if(NOT HEDDLE_SLEEF_LIBRARY)
  message(FATAL_ERROR "SLEEF is missing: install libsleef-dev, or run ./dev build")
endif()
find_library(HEDDLE_LIBM libm.so.6 REQUIRED)

add_library(heddle_kernel_compiler STATIC accesses.c addresses.c agreement.c atomics.c avx2.c calls.c collectives.c
            control.c guards.c halves.c integers.c kernel.c lockstep.c masked.c math.c matrix.c pauses.c probes.c pure.c
            reals.c registers.c returns.c scattered.c storage.c target.c unobserved.c values.c)
target_compile_definitions(heddle_kernel_compiler
  PRIVATE SLEEF_LIBRARY="${HEDDLE_SLEEF_LIBRARY}" MATH_LIBRARY="${HEDDLE_LIBM}")
target_link_libraries(heddle_kernel_compiler PUBLIC heddle_ptx heddle_instrument heddle_probes heddle_llvm m)

add_executable(heddle-kernelc main.c)
target_link_libraries(heddle-kernelc PRIVATE heddle_kernel_compiler)
set_target_properties(heddle-kernelc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_LIBEXEC_DIRECTORY})
