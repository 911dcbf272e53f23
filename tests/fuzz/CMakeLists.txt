# NAME.c is a fuzz target and NAME/ its corpus. Every build replays the corpus; that of ./run also has fuzz_NAME.
function(heddle_fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;MUTATOR;LIBRARIES;WRAP")
  list(TRANSFORM arg_WRAP PREPEND -Wl,--wrap=)
  heddle_unit_test(replay_${name} SOURCES replay.c ${name}.c ${arg_SOURCES} LIBRARIES ${arg_LIBRARIES} ${arg_WRAP})
  target_compile_definitions(replay_${name} PRIVATE CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/${name}")
  if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
    add_executable(fuzz_${name} ${name}.c ${arg_SOURCES} ${arg_MUTATOR})
    target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES} ${arg_WRAP} -fsanitize=fuzzer)
  endif()
endfunction()

heddle_fuzz_target(flags LIBRARIES heddle_cli WRAP file_read setenv)
if(HEDDLE_HAVE_LLVM)
  heddle_fuzz_target(ptx SOURCES arena_gaps.c ../gpu/rewriting.c MUTATOR ptx_mutator.c
                     LIBRARIES heddle_codegen heddle_check_gpu heddle_device_gpu WRAP arena_alloc target_write)
endif()
