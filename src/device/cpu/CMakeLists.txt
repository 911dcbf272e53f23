heddle_library(USES cache check/cpu check/gpu observe)
set_source_files_properties(rounding.c PROPERTIES COMPILE_OPTIONS -frounding-math)
set_source_files_properties(bulk_copies.c units.c warpgroup.c PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
set_property(SOURCE warpgroup.c APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast) # its products are exact
set_property(SOURCE units.c APPEND PROPERTY COMPILE_OPTIONS -fno-builtin) # gcc's own copies are slow to start
