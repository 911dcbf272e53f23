heddle_toolkit_library(nvrtc VERSIONS 11.2 12 13 ALIASES hiprtc USES cache)

# For -default-device: a header that puts every later function on the device, and wrappers that exempt the host's library.
set(folder ${HEDDLE_LIBEXEC_DIRECTORY}/default-device)
file(CONFIGURE OUTPUT ${folder}/heddle_default_device.h
     CONTENT "#define HEDDLE_DEFAULT_DEVICE\n#pragma clang force_cuda_host_device begin\n")
foreach(header
        algorithm array assert.h atomic cassert cctype cfloat chrono climits cmath complex cstddef cstdint cstdio cstdlib
        cstring ctime exception functional initializer_list iosfwd iostream istream iterator limits math.h memory memory.h
        mutex new numeric ostream sstream stdexcept stdio.h stdlib.h string string.h system_error thread time.h tuple
        type_traits typeinfo unistd.h utility vector
        cuda/std/expected) # it derives from std::exception
  configure_file(host_header.h.in ${folder}/${header} @ONLY)
endforeach()
