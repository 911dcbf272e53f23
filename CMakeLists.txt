cmake_minimum_required(VERSION 3.22)
project(heddle VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Runs CUDA and HIP programs on any CPU, and says what is wrong with them")

option(HEDDLE_WERROR "Treat compiler warnings as errors" OFF)
option(HEDDLE_BUNDLED "Look for clang and libraries in heddle's home, where packaging/bundle.py puts them" OFF)
option(HEDDLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE HEDDLE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char -ffp-contract=off) # as on x86-64
endif()
if(HEDDLE_WERROR)
  add_compile_options(-Werror)
endif()
if(HEDDLE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(src include)
enable_testing()

# The build folder is heddle's home, and can be moved. An installation has a copy of it in this folder of the prefix.
set(HEDDLE_INSTALL_HOME lib/heddle)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(HEDDLE_LIBEXEC_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/heddle)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include(cmake/dependencies.cmake)
include(cmake/folders.cmake)
include(cmake/headers.cmake)
include(cmake/toolkit.cmake)

file(GLOB_RECURSE folders RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS src/CMakeLists.txt)
list(TRANSFORM folders REPLACE /CMakeLists.txt "")

# Everything but the tests.
add_custom_target(heddle_product)
foreach(folder po ${folders})
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets heddle_findings_manual)
  add_dependencies(heddle_product heddle_headers ${targets})
endforeach()
add_subdirectory(tests)

include(cmake/install.cmake)
include(cmake/packages.cmake)
