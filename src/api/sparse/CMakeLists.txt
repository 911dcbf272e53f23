heddle_toolkit_library(cusparse VERSIONS 11 12 ALIASES hipsparse USES libheddle api/maths)
target_compile_definitions(${target} PRIVATE __HEDDLE__)
