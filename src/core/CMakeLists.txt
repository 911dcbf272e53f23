heddle_library(USES diag ir)

# libbacktrace comes with GCC, in a folder that only GCC searches.
execute_process(COMMAND gcc -print-file-name= OUTPUT_VARIABLE gcc_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(HEDDLE_BACKTRACE_LIBRARY libbacktrace.a HINTS ${gcc_folder} REQUIRED)
find_path(HEDDLE_BACKTRACE_INCLUDE backtrace.h HINTS ${gcc_folder}/include REQUIRED)
set_source_files_properties(call_site.c PROPERTIES COMPILE_OPTIONS "-idirafter;${HEDDLE_BACKTRACE_INCLUDE}")
target_link_libraries(${target} PUBLIC ${HEDDLE_BACKTRACE_LIBRARY})
set_source_files_properties(vector_clock.c PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
