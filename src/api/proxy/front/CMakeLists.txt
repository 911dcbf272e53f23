# It has the driver's own name, so it serves whoever asks for that once it is loaded. What it does not define is found
# in the real driver, which it needs under another name. Nothing but that name is linked here.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
add_library(heddle_real_driver SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(heddle_real_driver PROPERTIES OUTPUT_NAME heddle-driver
                                                    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

heddle_target(MODULE USES -Wl,--no-as-needed real_driver libheddle)
set_target_properties(${target} PROPERTIES OUTPUT_NAME heddle-proxy LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIBEXEC_DIRECTORY}
                                           BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
target_link_options(${target} PRIVATE LINKER:-soname,libcuda.so.1 LINKER:-z,nodelete,-z,now,--disable-new-dtags)
