#!/usr/bin/env bash
set -eu
mkdir -p "$PREFIX/lib"
# shellcheck disable=SC2086
$CC $CFLAGS $LDFLAGS -shared "$RECIPE_DIR/hello.c" -o "$PREFIX/lib/libhello.so" -lz
