# find_package(asneeded) gives:
#
#   asneeded_add_check(TARGET [RULES FILE] [OPTIONS ARGUMENT...])
#
# which adds the test asneeded-TARGET: `asneeded check` of the target's file. Without RULES, it uses
# the nearest asneeded.rules in or above the current source directory.

get_filename_component(_asneeded_program "${CMAKE_CURRENT_LIST_DIR}/../../../bin/asneeded" ABSOLUTE)
set(ASNEEDED_EXECUTABLE "${_asneeded_program}" CACHE FILEPATH "The asneeded program")

# A function keeps the policies of the place that defines it, and find_package gives this file a scope
# of its own for them. Without this line, IN_LIST is an error in a project that asks for CMake 3.1.
cmake_policy(VERSION 3.7...3.25)

function(asneeded_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RULES" "OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "asneeded_add_check: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(arg_RULES)
    list(APPEND arg_OPTIONS --rules "${arg_RULES}")
  endif()
  if(CMAKE_SYSROOT AND NOT "--sysroot" IN_LIST arg_OPTIONS)
    list(APPEND arg_OPTIONS --sysroot "${CMAKE_SYSROOT}")
  endif()
  add_test(NAME asneeded-${target}
           COMMAND "${ASNEEDED_EXECUTABLE}" check ${arg_OPTIONS} "$<TARGET_FILE:${target}>"
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()
