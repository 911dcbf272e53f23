heddle_library(USES api/handles m)
