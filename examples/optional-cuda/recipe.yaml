package:
  name: squares
  version: "1.0"

source:
  path: .

build:
  # The package asneeded applies the asneeded.rules that is beside this recipe.
  script: make && install -D squares "$PREFIX/bin/squares"

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cuda-nvcc
    - make
    - asneeded
  host:
    - cuda-cudart-dev
    - cuda-version 13.2.*
  # These would make the package depend on CUDA.
  ignore_run_exports:
    by_name: [cuda-cudart, cuda-version]
  # A user who does install CUDA must get a release that the program can use.
  run_constraints:
    - cuda-cudart >=13.2,<14

tests:
  - script: squares
  - requirements: {run: [asneeded]}
    script: asneeded check --package "$PKG_NAME"
