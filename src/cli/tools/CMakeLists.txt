heddle_program(${HEDDLE_LIBEXEC_DIRECTORY}/heddle-tools USES supervise)
foreach(program nvidia-smi compute-sanitizer cuda-memcheck nvprof nsys ncu nv-nsight-cu-cli)
  heddle_link(${HEDDLE_TOOLKIT_DIRECTORY}/bin/${program} ${HEDDLE_LIBEXEC_DIRECTORY}/heddle-tools)
endforeach()
