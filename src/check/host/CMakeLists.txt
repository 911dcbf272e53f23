heddle_library(USES check/faults)
