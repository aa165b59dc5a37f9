package:
  name: asneeded
  version: "0.1.0"

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - make -j"${CPU_COUNT}" BUILD=conda-build STATIC=no PREFIX="${PREFIX}" install
    # Activation scripts run in the order of their names, and the compilers' set CC.
    - install -D -m 644 scripts/conda/activate.sh "${PREFIX}/etc/conda/activate.d/zzz-asneeded.sh"
    - install -D -m 644 scripts/conda/deactivate.sh "${PREFIX}/etc/conda/deactivate.d/zzz-asneeded.sh"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - make
    - pkg-config
  host:
    - elfutils
    - pcre2
    - zlib
    - zstd
  ignore_run_exports:
    from_package:
      - zlib
      - zstd

tests:
  - script:
      - asneeded check --rule 'include conda' --rule 'forbid unused undefined' "${PREFIX}/bin/asneeded"

about:
  summary: A compiler wrapper that makes --as-needed work, and checks what binaries load
