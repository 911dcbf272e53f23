# What `cpack` makes of an installation: a tarball that runs wherever it is unpacked, and a .deb for this release of
# Debian or Ubuntu.
set(CPACK_GENERATOR TGZ)
find_program(HEDDLE_SHLIBDEPS dpkg-shlibdeps)
if(HEDDLE_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The heddle project" CACHE STRING "Who maintains the packages")
set(CPACK_PACKAGE_DESCRIPTION
"heddle runs unmodified CUDA and HIP programs without a GPU or a CUDA toolkit.
It finds accesses out of bounds, races, uninitialised reads and misuse of the
API, and names the line, the buffer, the elements and the threads.")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/finish_package.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# dpkg-shlibdeps sees what heddle loads, but not what it runs or what it links users' programs and kernels with.
if(HEDDLE_HAVE_LLVM)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils, clang-${HEDDLE_LLVM_MAJOR}, libllvm${HEDDLE_LLVM_MAJOR}, libsleef-dev")
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++")
endif()
if(HEDDLE_OPENMP_LIBRARY MATCHES "/llvm-")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libomp5-${HEDDLE_LLVM_MAJOR}")
elseif(HEDDLE_OPENMP_LIBRARY) # its releases conflict with each other, so one that is installed already must do
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libomp5-${HEDDLE_LLVM_MAJOR} | libomp-x.y")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "cmake, g++, gdb, libclang-rt-${HEDDLE_LLVM_MAJOR}-dev, libomp-${HEDDLE_LLVM_MAJOR}-dev, make")
include(CPack)
