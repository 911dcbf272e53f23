heddle_program(${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/heddle USES cli formats/diff formats/merge)
add_dependencies(${target} heddle_headers)
add_custom_target(heddle_findings_manual ${target} explain --markdown --lang en > ${PROJECT_SOURCE_DIR}/docs/findings.md)

# See build/precompiled.h.
if(HEDDLE_HAVE_LLVM AND NOT CMAKE_CROSSCOMPILING AND NOT HEDDLE_BUNDLED)
  set(folder ${PROJECT_BINARY_DIR}/var/heddle)
  file(MAKE_DIRECTORY ${folder})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/heddle/*.h)
  file(GLOB outer_headers ${PROJECT_SOURCE_DIR}/include/cuda_runtime*.h ${PROJECT_SOURCE_DIR}/include/vector_*.h)
  add_custom_target(heddle_precompiled ALL)
  add_dependencies(heddle_precompiled heddle_cli_heddle heddle_front)
  function(heddle_precompile name)
    # heddle works without them, so a failure here does not stop the build.
    add_custom_command(OUTPUT ${folder}/${name}.pch
      COMMAND ${CMAKE_COMMAND} -E rm -f ${name}.pch
      COMMAND ${CMAKE_COMMAND} -E env HEDDLE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache $<TARGET_FILE:heddle_cli_heddle>
              cc --device cpu --heddle-precompile ${ARGN} ${HEDDLE_LIBEXEC_DIRECTORY}/empty.cu -o ${name}.pch || true
      DEPENDS ${headers} ${outer_headers} heddle_cli_heddle WORKING_DIRECTORY ${folder})
    target_sources(heddle_precompiled PRIVATE ${folder}/${name}.pch)
  endfunction()
  heddle_precompile(device -ptx)
  heddle_precompile(host -c)
  heddle_precompile(optimised-host -c -O2)
  heddle_precompile(hip-device -x hip -ptx)
  heddle_precompile(hip-host -x hip -c)
  heddle_precompile(hip-optimised-host -x hip -c -O2)
endif()

# Saves what heddle prints under share/, where man and the shells look.
function(heddle_share path)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET file PARENT_PATH folder)
  add_custom_command(OUTPUT ${file}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND heddle_cli_heddle ${ARGN} > ${file}
    DEPENDS heddle_cli_heddle ${HEDDLE_CATALOGUE} VERBATIM)
  target_sources(heddle_manual_files PRIVATE ${file})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_target(heddle_manual_files ALL)
  heddle_share(man/man1/heddle.1 manual --lang en)
  heddle_share(bash-completion/completions/heddle completion bash --lang en)
  heddle_share(zsh/site-functions/_heddle completion zsh --lang en)
  heddle_share(fish/vendor_completions.d/heddle.fish completion fish --lang en)
  if(HEDDLE_CATALOGUE)
    add_dependencies(heddle_manual_files heddle_catalogue)
    heddle_share(man/zh_CN/man1/heddle.1 manual --lang zh)
  endif()
endif()
