package:
  name: hello
  version: "1.0"

requirements:
  build:
    - {{ compiler('c') }}
    - {{ stdlib('c') }}
  host:
    - zlib

test:
  requires:
    - asneeded
  commands:
    - asneeded check --package "$PKG_NAME"
