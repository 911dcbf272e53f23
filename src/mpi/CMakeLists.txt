add_library(heddle_mpi STATIC buffers.c calls.c imports.c)
target_include_directories(heddle_mpi PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(heddle_mpi PRIVATE heddle_report ${CMAKE_DL_LIBS})
target_link_libraries(heddle_runtime PRIVATE heddle_mpi)
