# Makes asneeded the launcher of every compile and link:
#
#   cmake --toolchain PREFIX/share/asneeded/cmake/toolchain.cmake ...
#
# or include() this from a toolchain file of your own. Launchers that are given with -D do not reach
# try_compile, so checks such as FindMPI would run without the repairs. Needs CMake 3.21.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

get_filename_component(ASNEEDED_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/asneeded" ABSOLUTE)

function(_asneeded_launch_target target)
  foreach(language C CXX Fortran CUDA)
    foreach(step COMPILER LINKER)
      get_property(launchers TARGET ${target} PROPERTY ${language}_${step}_LAUNCHER)
      list(REMOVE_ITEM launchers "${ASNEEDED_EXECUTABLE}")
      if(step STREQUAL COMPILER)
        # First, so that a cache such as ccache sees the repaired command.
        list(PREPEND launchers "${ASNEEDED_EXECUTABLE}")
      else()
        list(APPEND launchers "${ASNEEDED_EXECUTABLE}")
      endif()
      set_property(TARGET ${target} PROPERTY ${language}_${step}_LAUNCHER "${launchers}")
    endforeach()
  endforeach()

  # CMake 3.25 has no linker launcher for Fortran or CUDA, and 4.4 does not use it for CUDA.
  # The older property would also launch a static library's archiver.
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(theirs TARGET ${target} PROPERTY RULE_LAUNCH_LINK)
  if(languages MATCHES "Fortran|CUDA" AND type MATCHES "EXECUTABLE|SHARED|MODULE" AND NOT theirs)
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "\"${ASNEEDED_EXECUTABLE}\"")
  endif()
endfunction()

function(_asneeded_launch_directory directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _asneeded_launch_target(${target})
  endforeach()
  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _asneeded_launch_directory("${subdirectory}")
  endforeach()
endfunction()

# At the end, when the project has made its targets and chosen launchers of its own.
get_property(_asneeded_deferred GLOBAL PROPERTY ASNEEDED_DEFERRED)
if(NOT _asneeded_deferred)
  set_property(GLOBAL PROPERTY ASNEEDED_DEFERRED TRUE)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _asneeded_launch_directory "${CMAKE_SOURCE_DIR}")
endif()

cmake_policy(POP)
