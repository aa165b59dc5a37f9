# `asneeded run` gives this to cmake with -C, to have toolchain.cmake read.
#
# Projects set each of CMake's documented hooks themselves, and take a hook that is set already for
# their user's choice. So this uses none of them. It adds a line to CMakeSystem.cmake instead, which
# the first project() reads, as every try_compile does. Where that line is lost, as in a build for
# Android, the launchers that `run` has put in the environment stay in force.

if(NOT CMAKE_VERSION VERSION_LESS 3.21)
  set(_asneeded_line "include([==[${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake]==] OPTIONAL)")
  set(CMAKE_SYSTEM_CUSTOM_CODE "${_asneeded_line}" CACHE INTERNAL "Makes asneeded the launcher of every compile and link")

  # CMake writes the file only once, and the tree may have been configured without asneeded.
  set(_asneeded_file "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeSystem.cmake")
  if(EXISTS "${_asneeded_file}")
    file(READ "${_asneeded_file}" _asneeded_text)
    string(FIND "${_asneeded_text}" "${_asneeded_line}" _asneeded_place)
    if(_asneeded_place EQUAL -1)
      file(APPEND "${_asneeded_file}" "${_asneeded_line}\n")
    endif()
  endif()
endif()
