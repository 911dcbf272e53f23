heddle_library(USES runtime)
