# Makes `target` stand for a library. LIBRARY lists file names, best first. Without REQUIRED, a missing library
# leaves the target undefined.
function(heddle_find target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "REQUIRED" "HEADER;PACKAGE" "LIBRARY")
  find_path(${target}_INCLUDE ${arg_HEADER})
  find_library(${target}_LIBRARY NAMES ${arg_LIBRARY})
  if(${target}_INCLUDE AND ${target}_LIBRARY)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${${target}_INCLUDE})
    target_link_libraries(${target} INTERFACE ${${target}_LIBRARY})
  elseif(arg_REQUIRED)
    message(FATAL_ERROR "${arg_HEADER} or its library is missing: install ${arg_PACKAGE}, or run ./dev build")
  endif()
endfunction()

heddle_find(heddle_cmocka HEADER cmocka.h LIBRARY cmocka PACKAGE libcmocka-dev)

# Programs take Jansson's static library, so that a build folder runs on other machines. It is not
# position-independent, so libheddle.so takes the shared one, which the GNU linker itself needs.
heddle_find(heddle_json HEADER jansson.h LIBRARY jansson PACKAGE libjansson-dev REQUIRED)
find_library(heddle_json_STATIC libjansson.a)
find_library(heddle_json_SHARED jansson)
if(heddle_json_STATIC)
  set_target_properties(heddle_json PROPERTIES INTERFACE_LINK_LIBRARIES
    "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${heddle_json_STATIC},${heddle_json_SHARED}>")
endif()

# xxHash is compiled in from its header: distributions' static libraries are not position-independent.
find_path(heddle_xxhash_INCLUDE xxhash.h)
if(NOT heddle_xxhash_INCLUDE)
  message(FATAL_ERROR "xxhash.h is missing: install libxxhash-dev, or run ./dev build")
endif()
add_library(heddle_xxhash INTERFACE IMPORTED GLOBAL)
target_include_directories(heddle_xxhash INTERFACE ${heddle_xxhash_INCLUDE})
target_compile_definitions(heddle_xxhash INTERFACE XXH_INLINE_ALL)

# LLVM is optional: without it heddle builds programs for NVIDIA GPUs only.
set(HEDDLE_HAVE_LLVM OFF)
set(HEDDLE_LLVM_MAJOR 19)
set(tested_llvm 19 22) # src/os/llvm_versions.h has what differs in their C API
list(TRANSFORM tested_llvm PREPEND llvm-config- OUTPUT_VARIABLE names)
find_program(HEDDLE_LLVM_CONFIG NAMES ${names} llvm-config)
if(HEDDLE_LLVM_CONFIG)
  foreach(query version includedir libdir bindir)
    execute_process(COMMAND ${HEDDLE_LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  string(REGEX MATCH "^[0-9]+" llvm_major "${llvm_version}")
  # An older LLVM cannot be used at all, and counts as none. A newer one may build, and then miscompile in silence.
  if(llvm_major GREATER_EQUAL 19 AND EXISTS ${llvm_includedir}/llvm-c/Core.h)
    if(NOT llvm_major IN_LIST tested_llvm)
      set(found ${HEDDLE_LLVM_CONFIG})
      unset(HEDDLE_LLVM_CONFIG CACHE)
      list(JOIN tested_llvm " and " tested)
      message(FATAL_ERROR "${found} is LLVM ${llvm_version}, and heddle is tested only with LLVM ${tested}. Install "
                          "llvm-19-dev and clang-19, or pass -DHEDDLE_LLVM_CONFIG=OFF to build for GPUs only.")
    endif()
    find_library(HEDDLE_LLVM_LIBRARY NAMES LLVM-${llvm_major} LLVM HINTS ${llvm_libdir} REQUIRED)
    add_library(heddle_llvm INTERFACE IMPORTED GLOBAL)
    target_include_directories(heddle_llvm INTERFACE ${llvm_includedir})
    target_link_libraries(heddle_llvm INTERFACE ${HEDDLE_LLVM_LIBRARY})
    set(HEDDLE_HAVE_LLVM ON)
    set(HEDDLE_LLVM_MAJOR ${llvm_major})
    set(HEDDLE_LLVM_PROGRAMS ${llvm_bindir})
    # conda's clang has a C library and a linker of its own, and programs must be linked with libheddle's.
    if(EXISTS ${llvm_bindir}/../conda-meta)
      set(HEDDLE_CLANG_FLAGS "--sysroot=/ --gcc-toolchain=/usr -B/usr/bin")
    endif()
    # The device link needs the older way of registering kernels, and gdb a stop at every statement.
    if(llvm_major GREATER_EQUAL 22)
      string(APPEND HEDDLE_CLANG_FLAGS " --no-offload-new-driver -gno-key-instructions")
    endif()
  endif()
endif()
if(NOT HEDDLE_HAVE_LLVM)
  if(HEDDLE_LLVM_CONFIG)
    unset(HEDDLE_LLVM_CONFIG CACHE) # look again once it is installed
  endif()
  message(STATUS "No LLVM 19 (llvm-19-dev): this build runs kernels on NVIDIA GPUs only")
endif()

# Where heddle finds a file when it runs: where the build found it, or for the wheel at `bundled` in its home.
function(heddle_run_time_path result found bundled)
  if(HEDDLE_BUNDLED)
    set(found ${bundled})
  endif()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()
