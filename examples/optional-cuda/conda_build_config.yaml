# The oldest glibc that the package is for. stdlib('c') makes it the lower bound on __glibc.
c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.28"
