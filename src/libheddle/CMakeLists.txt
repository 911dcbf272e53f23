set(parts api/cuda api/hip api/mpi api/proxy api/tensors check/host check/watch core device/cpu device/gpu runtime
          tools/gdb tools/serve)
heddle_target(SHARED USES -Wl,--whole-archive ${parts} -Wl,--no-whole-archive tools/dump supervise)
set_target_properties(${target} PROPERTIES OUTPUT_NAME heddle)
# The library has threads and an exit handler, so it must never be unloaded. It exports only the API.
target_link_options(${target} PRIVATE LINKER:--wrap=dl_iterate_phdr LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                                      LINKER:--exclude-libs,libbacktrace.a:libheddle_check_prove.a)
# heddle's own calls must reach the process's allocator, which need not be the one in malloc.c.
foreach(name malloc calloc realloc free memalign aligned_alloc posix_memalign valloc pvalloc malloc_usable_size)
  target_link_options(${target} PRIVATE LINKER:--export-dynamic-symbol=${name})
endforeach()
