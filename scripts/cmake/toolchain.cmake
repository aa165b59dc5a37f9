# Makes asneeded the launcher of every compile and link:
#
#   cmake --toolchain PREFIX/share/asneeded/cmake/toolchain.cmake ...
#
# or include() this from a toolchain file of your own. Launchers that are given with -D do not reach
# try_compile, so checks such as FindMPI would run without the repairs. Needs CMake 3.21.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

get_filename_component(ASNEEDED_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/asneeded" ABSOLUTE)

# Many projects turn ccache on only if no launcher is set, so they must not see those of `run`.
function(_asneeded_hide_launchers)
  foreach(language C CXX Fortran CUDA)
    foreach(step COMPILER LINKER)
      set(launchers "$ENV{CMAKE_${language}_${step}_LAUNCHER}")
      list(FILTER launchers EXCLUDE REGEX "/asneeded$")
      if(launchers)
        set(ENV{CMAKE_${language}_${step}_LAUNCHER} "${launchers}")
      else()
        unset(ENV{CMAKE_${language}_${step}_LAUNCHER})
      endif()
    endforeach()
  endforeach()
endfunction()
_asneeded_hide_launchers()

function(_asneeded_launch_target target)
  # asneeded goes ahead of a cache such as ccache, which has to see the repaired command. A cache
  # that is set with this older property comes before all launchers.
  get_property(cache TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE)
  if(cache MATCHES "^\"?([^ ]*/)?(s?ccache|buildcache|distcc|icecc)\"?$")
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE "\"${ASNEEDED_EXECUTABLE}\" ${cache}")
  else()
    set(cache "")
  endif()

  foreach(language C CXX Fortran CUDA)
    foreach(step COMPILER LINKER)
      get_property(launchers TARGET ${target} PROPERTY ${language}_${step}_LAUNCHER)
      list(FILTER launchers EXCLUDE REGEX "/asneeded$")
      if(step STREQUAL "LINKER")
        list(APPEND launchers "${ASNEEDED_EXECUTABLE}")
      elseif(NOT cache)
        list(PREPEND launchers "${ASNEEDED_EXECUTABLE}")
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
