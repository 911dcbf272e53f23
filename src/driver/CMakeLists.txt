# The driver API and NVRTC for the CPU. They stay out of libheddle.so, where their names would hide a real driver's.
add_library(heddle_driver SHARED call.c contexts.c devices.c memory.c modules.c python.c streams.c textures.c)
target_link_libraries(heddle_driver PRIVATE heddle_runtime heddle_base ${CMAKE_DL_LIBS})
heddle_toolkit_library(heddle_driver NAME cuda VERSIONS 1)

add_library(heddle_rtc SHARED rtc.c rtc_compile.c)
target_link_libraries(heddle_rtc PRIVATE heddle_cache)
heddle_toolkit_library(heddle_rtc NAME nvrtc VERSIONS 11.2 12 13 ALIASES hiprtc)

foreach(target heddle_driver heddle_rtc)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL)
endforeach()
