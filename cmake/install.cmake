# heddle's headers and libraries have NVIDIA's and AMD's names, so they stay in a home of their own, where no compiler
# or loader looks unasked. The prefix's shared folders get only what is called heddle. No file names the prefix.
set(home ${HEDDLE_INSTALL_HOME})
set(built ${PROJECT_BINARY_DIR})
set(runnable OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# CMake would make these under the installer's umask, which may shut everyone else out.
install(CODE "set(folders bin ${home}/bin ${home}/lib ${home}/share lib/cmake/heddle lib/pkgconfig share/doc/heddle)")
install(CODE [[
  list(TRANSFORM folders PREPEND "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/")
  execute_process(COMMAND sh -c "umask 022 && mkdir -p -- \"$@\"" sh ${folders} COMMAND_ERROR_IS_FATAL ANY)]])

install(PROGRAMS ${built}/bin/heddle DESTINATION ${home}/bin)
install(FILES ${built}/lib/libheddle.so DESTINATION ${home}/lib)
install(DIRECTORY ${built}/lib/heddle DESTINATION ${home}/lib)
install(DIRECTORY ${built}/libexec DESTINATION ${home} PATTERN heddle-* PERMISSIONS ${runnable})
install(DIRECTORY ${built}/include DESTINATION ${home} PATTERN .copied EXCLUDE)
install(DIRECTORY ${built}/share/locale DESTINATION ${home}/share OPTIONAL)

heddle_link(${built}/installed/bin/heddle ${built}/installed/${home}/bin/heddle)
install(DIRECTORY ${built}/installed/bin DESTINATION .)
foreach(folder man bash-completion zsh fish)
  install(DIRECTORY ${built}/share/${folder} DESTINATION share OPTIONAL)
endforeach()
install(FILES README.md README.zh.md CHANGELOG.md LICENSE DESTINATION share/doc/heddle)
if(HEDDLE_JOE_KUO)
  install(FILES src/api/rand/joe-kuo.txt DESTINATION share/doc/heddle)
endif()
install(DIRECTORY docs examples DESTINATION share/doc/heddle)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(installed/heddle-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/heddle-config.cmake.in installed/heddle-config.cmake @ONLY)
configure_file(cmake/heddle.pc.in installed/heddle.pc @ONLY)
install(FILES ${built}/installed/heddle-config.cmake ${built}/installed/heddle-config-version.cmake
        DESTINATION lib/cmake/heddle)
install(FILES ${built}/installed/heddle.pc DESTINATION lib/pkgconfig)

configure_file(cmake/finish_install.cmake.in installed/finish_install.cmake @ONLY)
install(SCRIPT ${built}/installed/finish_install.cmake)
