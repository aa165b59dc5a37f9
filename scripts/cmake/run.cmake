# `asneeded run` gives this to cmake with -C. A value of the user's own stays.

if(NOT CMAKE_VERSION VERSION_LESS 3.21)
  set(CMAKE_PROJECT_INCLUDE_BEFORE "${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake"
    CACHE FILEPATH "Makes asneeded the launcher of every compile and link")
endif()
