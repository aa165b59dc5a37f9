# The oldest glibc that the package is for. stdlib('c') makes it the package's __glibc floor.
c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.28"
