heddle_library(USES device/cpu)
configure_file(commands.py ${HEDDLE_LIBEXEC_DIRECTORY}/heddle.py COPYONLY)
