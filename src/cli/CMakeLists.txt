heddle_library(USES build supervise)
foreach(name enter.sh bashrc.sh enter.zsh enter.fish)
  configure_file(shell_files/${name} ${HEDDLE_LIBEXEC_DIRECTORY}/shell/${name} COPYONLY)
endforeach()
