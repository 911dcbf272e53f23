# `heddle exec` puts this folder's copy on PYTHONPATH.
file(GLOB_RECURSE scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.py *.cpp *.h)
foreach(script IN LISTS scripts)
  configure_file(${script} ${HEDDLE_LIBEXEC_DIRECTORY}/python/${script} COPYONLY)
endforeach()

# Python would leave compiled files in an installed tree. It writes none where a file has their folder's name.
set(copy ${HEDDLE_LIBEXEC_DIRECTORY}/python)
foreach(script IN LISTS scripts)
  cmake_path(REPLACE_FILENAME script __pycache__ OUTPUT_VARIABLE compiled)
  file(REMOVE_RECURSE ${copy}/${compiled})
  file(TOUCH ${copy}/${compiled})
endforeach()
