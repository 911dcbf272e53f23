add_library(heddle_gpu_driver STATIC driver.c)
target_link_libraries(heddle_gpu_driver PUBLIC heddle_base ${CMAKE_DL_LIBS})

# What heddle can learn of nvcc's output without a GPU.
add_library(heddle_gpu_code STATIC image.c names.c)
target_link_libraries(heddle_gpu_code PUBLIC heddle_ir heddle_report ${CMAKE_DL_LIBS})
