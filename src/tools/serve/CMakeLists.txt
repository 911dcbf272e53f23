heddle_library(USES device/gpu runtime)
