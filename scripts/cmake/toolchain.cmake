# Makes asneeded the launcher of every compile and link:
#
#   cmake --toolchain PREFIX/share/asneeded/cmake/toolchain.cmake ...
#
# or include() this from a toolchain file of your own. Launchers that are given with -D do not reach
# try_compile, so checks such as FindMPI would run without the repairs. Needs CMake 3.21.
#
# CMake 3.25 has no link launcher for CUDA or Fortran. Use `asneeded run` to have those links judged.

get_filename_component(ASNEEDED_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/asneeded" ABSOLUTE)

foreach(_asneeded_language C CXX Fortran)
  foreach(_asneeded_step COMPILER LINKER)
    set(_asneeded_name CMAKE_${_asneeded_language}_${_asneeded_step}_LAUNCHER)
    if(NOT DEFINED ${_asneeded_name})
      set(${_asneeded_name} "$ENV{${_asneeded_name}}")
    endif()
    # First, so that a cache such as ccache sees the repaired command.
    list(REMOVE_ITEM ${_asneeded_name} "${ASNEEDED_EXECUTABLE}")
    list(PREPEND ${_asneeded_name} "${ASNEEDED_EXECUTABLE}")
  endforeach()
endforeach()
