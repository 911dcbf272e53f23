# `heddle exec` puts this folder's copy on PYTHONPATH.
file(GLOB_RECURSE scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.py)
foreach(script IN LISTS scripts)
  configure_file(${script} ${HEDDLE_LIBEXEC_DIRECTORY}/python/${script} COPYONLY)
endforeach()
