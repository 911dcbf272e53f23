# Part of headers.cmake's script: copies Thrust, CUB and libcu++ (together, CCCL) from their own package to beside
# heddle's headers. A CUDA toolkit's copy is under the toolkit's licence, and is never looked for.

set(cccl_folders "thrust|cub|cuda|nv|cccl")
# These few are licensed for NVIDIA's GPUs only, or need the driver.
set(cccl_left_out "^cuda/(pipeline$|annotated_ptr$|experimental/|std/detail/__(access_property|annotated_ptr)$)")
# Each of these is wrapped in heddle's settings.
set(cccl_entries
    # Every other header starts with one of these, in one release or another.
    cuda/std/__cccl/compiler.h cuda/std/detail/__config thrust/detail/config/config.h cub/util_arch.cuh
    # These include headers that they do not need.
    cub/util_type.cuh thrust/system/cuda/detail/core/util.h
    # These declare __any.
    cuda/std/__functional/invoke.h cuda/std/type_traits)

function(copy_cccl source)
  file(GLOB_RECURSE files RELATIVE ${source} ${source}/thrust/* ${source}/cub/* ${source}/cuda/* ${source}/nv/*)
  list(FILTER files EXCLUDE REGEX "${cccl_left_out}|/cmake/")
  foreach(name IN LISTS files)
    file(READ ${source}/${name} opening LIMIT 1000)
    if(opening MATCHES "NVIDIA SOFTWARE LICENSE|LicenseRef-Nvidia") # which others are so licensed differs by release
      file(WRITE ${TO}/${name} "#error heddle does not support <${name}> on the CPU\n")
    elseif(name IN_LIST cccl_entries)
      configure_file(${source}/${name} ${TO}/${name}.packaged COPYONLY)
      file(WRITE ${TO}/${name}
           "#include <heddle/cccl/enter.h>\n#include <${name}.packaged>\n#include <heddle/cccl/leave.h>\n")
    else()
      configure_file(${source}/${name} ${TO}/${name} COPYONLY)
    endif()
  endforeach()
  # CUDA 13 keeps them one folder down, and build files look there.
  file(MAKE_DIRECTORY ${TO}/cccl)
  foreach(folder thrust cub cuda nv)
    file(CREATE_LINK ../${folder} ${TO}/cccl/${folder} SYMBOLIC)
  endforeach()
endfunction()

# Their licences ask that these texts go with every copy. Each package keeps them somewhere else.
function(copy_cccl_licences source)
  file(GLOB texts ${source}/../LICENSE)
  file(GLOB conda_records ${source}/../conda-meta/cccl-*.json)
  foreach(record IN LISTS conda_records)
    file(READ ${record} facts)
    string(JSON package ERROR_VARIABLE problem GET "${facts}" extracted_package_dir)
    file(GLOB texts ${package}/info/licenses/*)
  endforeach()
  if(source STREQUAL /usr/include)
    file(GLOB texts /usr/share/doc/libthrust-dev/copyright /usr/share/doc/libcub-dev/copyright
                    /usr/share/doc/libcu++-dev/copyright /usr/share/licenses/cccl*/*)
  endif()
  foreach(path IN LISTS texts)
    file(READ ${path} text)
    file(APPEND ${TO}/cccl/LICENSE "${text}\n")
  endforeach()
endfunction()

set(cccl_wanted "")
foreach(folder ${CCCL} /usr/include)
  if(EXISTS ${folder}/thrust/version.h AND EXISTS ${folder}/cub/version.cuh)
    set(cccl_source ${folder})
    file(SHA256 ${folder}/thrust/version.h cccl_release)
    file(SHA256 ${CMAKE_CURRENT_LIST_FILE} cccl_recipe)
    set(cccl_wanted "${cccl_release} ${cccl_recipe}")
    break()
  endif()
endforeach()

set(cccl_copied "")
if(EXISTS ${TO}/thrust/.copied)
  file(READ ${TO}/thrust/.copied cccl_copied)
endif()
if(NOT cccl_copied STREQUAL cccl_wanted)
  file(REMOVE_RECURSE ${TO}/cccl ${TO}/thrust ${TO}/cub ${TO}/cuda ${TO}/nv)
  if(cccl_wanted)
    copy_cccl(${cccl_source})
    copy_cccl_licences(${cccl_source})
    file(WRITE ${TO}/thrust/.copied "${cccl_wanted}")
  endif()
endif()
