package:
  name: hello
  version: "1.0"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
  host:
    - zlib

tests:
  - requirements: {run: [asneeded]}
    script: asneeded check --package "$PKG_NAME"
