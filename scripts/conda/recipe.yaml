package:
  name: asneeded
  version: "0.3.0"

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - make -j"${CPU_COUNT}" BUILD=conda-build STATIC=yes PREFIX="${PREFIX}" install
    # Activation scripts run in the order of their names, and the compilers' set CC.
    - install -D -m 644 scripts/conda/activate.sh "${PREFIX}/etc/conda/activate.d/zzz-asneeded.sh"
    - install -D -m 644 scripts/conda/deactivate.sh "${PREFIX}/etc/conda/deactivate.d/zzz-asneeded.sh"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - make
    - pkg-config
  # A test's requirements are installed beside the package under test, where a library of ours would
  # hide that package's missing dependency. So all are linked in, and only __glibc is depended on.
  host:
    - elfutils
    - json-c
    - libiconv
    - pcre2
    - pcre2-static
    - zlib
    - zstd-static
  ignore_run_exports:
    by_name: [elfutils, json-c, libgcc, libgcc-ng, libiconv, libzlib, pcre2, zstd]

tests:
  - script: asneeded check --package "$PKG_NAME" --rule 'forbid unused'

about:
  summary: A compiler wrapper that makes --as-needed work, and checks what binaries load
