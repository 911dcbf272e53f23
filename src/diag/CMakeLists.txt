heddle_library(USES cache options json)
