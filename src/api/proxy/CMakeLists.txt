heddle_library(USES cache device/gpu runtime)
