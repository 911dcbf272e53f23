heddle_library(USES cache check/cpu check/gpu observe)
set_source_files_properties(rounding.c PROPERTIES COMPILE_OPTIONS -frounding-math)
set_source_files_properties(warpgroup.c PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
