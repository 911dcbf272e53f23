heddle_program(${HEDDLE_LIBEXEC_DIRECTORY}/heddle-stand-in USES cli)

set(tree ${HEDDLE_TOOLKIT_DIRECTORY})
foreach(program bin/nvcc bin/hipcc bin/hipconfig bin/amdclang++ llvm/bin/clang++)
  heddle_link(${tree}/${program} ${HEDDLE_LIBEXEC_DIRECTORY}/heddle-stand-in)
endforeach()
heddle_link(${tree}/include ${PROJECT_BINARY_DIR}/include)
heddle_link(${tree}/lib ${HEDDLE_TOOLKIT_LIBRARIES})
heddle_link(${tree}/lib64 ${HEDDLE_TOOLKIT_LIBRARIES})
file(CONFIGURE OUTPUT ${tree}/nvvm/libdevice/README CONTENT "CMake knows a toolkit by this folder.\n")

heddle_runtime_alias(NAME heddle)
heddle_runtime_alias(NAME cudart VERSIONS 12 13 11.0)
heddle_runtime_alias(NAME amdhip64 VERSIONS 6 7 5)
# Every real toolkit has these, so build files name them freely. A program that calls one stops at its header.
foreach(name cudadevrt culibos nvToolsExt roctx64 cufftw nvjpeg nvJitLink nppc nppial nppicc
             nppidei nppif nppig nppim nppist nppisu nppitc npps)
  file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT_LIBRARIES}/lib${name}.a CONTENT "!<arch>\n")
endforeach()

foreach(package hip hip-lang hipblas hipfft hipsparse hipsolver hiprand hiprtc hipcub rocthrust)
  foreach(part config config-version)
    configure_file(packages/hip-${part}.cmake ${HEDDLE_TOOLKIT_LIBRARIES}/cmake/${package}/${package}-${part}.cmake
                   COPYONLY)
  endforeach()
endforeach()

# An object that clang compiled with -fopenmp needs LLVM's OpenMP library even when g++ links it. So what the linker
# opens for the runtime is a script, and what dlopen finds first is a link.
# The system's own folder comes first: there, any release of LLVM provides it.
find_library(HEDDLE_OPENMP_LIBRARY libomp.so.5 PATHS ${llvm_libdir})
if(HEDDLE_OPENMP_LIBRARY OR HEDDLE_BUNDLED)
  heddle_run_time_path(openmp "${HEDDLE_OPENMP_LIBRARY}" libomp.so) # beside the script
  set(openmp " AS_NEEDED(\"${openmp}\")")
endif()
foreach(name cudart amdhip64)
  file(REMOVE ${HEDDLE_TOOLKIT_LIBRARIES}/lib${name}.so)
  file(CONFIGURE OUTPUT ${HEDDLE_TOOLKIT_LIBRARIES}/lib${name}.so CONTENT "INPUT(libheddle.so${openmp})\n")
  heddle_link(${HEDDLE_TOOLKIT_LIBRARIES}/loaded/lib${name}.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libheddle.so)
endforeach()
