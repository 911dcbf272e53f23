# It has no name with a version, so a PyTorch that was linked with NVIDIA's library still loads that.
heddle_toolkit_library(nccl USES libheddle api/maths)
target_compile_definitions(${target} PRIVATE __HEDDLE__)
