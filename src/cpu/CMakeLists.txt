add_library(heddle_workers STATIC capacity.c counter.c workers.c)
target_link_libraries(heddle_workers PUBLIC heddle_base m pthread)

add_library(heddle_cpu STATIC
  arguments.c choices.c collectives.c grid.c hooks.c launch.c module.c nested.c observing.c printf.c rehearsal.c
  resident.c rounding.c scheduler.c services.c size_limits.c standing.c tallies.c variants.c waves.c)
# libheddle.so exports some of these, so they cannot come from an archive.
target_sources(heddle_cpu INTERFACE ../debug/debugger.c ../debug/view.c)
target_link_libraries(heddle_cpu PUBLIC heddle_cache heddle_checker heddle_gpu_checks heddle_observer heddle_ptx heddle_workers heddle_xxhash m ${CMAKE_DL_LIBS})
set_source_files_properties(rounding.c PROPERTIES COMPILE_OPTIONS -frounding-math)

if(HEDDLE_HAVE_LLVM)
  add_subdirectory(compiler)
endif()
