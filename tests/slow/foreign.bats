#!/usr/bin/env bats
# Real builds with the flags that packages export, for a compiler that they were not built with.
# shellcheck disable=SC2016
load ../helpers

# clang takes all that Debian's Perl and Python export. These are Fedora's flags, without its specs files.
GCC_FLAGS='-flto=auto -ffat-lto-objects -fexceptions -grecord-gcc-switches -pipe -Wall -Wno-complain-wrong-lang'
GCC_FLAGS+=' -Werror=format-security -fstack-protector-strong'

stripped() { asneeded run --rule 'strip foreign' -- "$@"; }

@test "clang builds a PostgreSQL extension by PGXS" {
    printf '%s\n' '#include "postgres.h"' '#include "fmgr.h"' 'PG_MODULE_MAGIC;' 'PG_FUNCTION_INFO_V1(twice);' \
        'Datum twice(PG_FUNCTION_ARGS) { PG_RETURN_INT32(2 * PG_GETARG_INT32(0)); }' >twice.c
    # The server's pg_config.h names gcc's format attribute gnu_printf. That is no flag, so no rule helps.
    printf '%s\n' 'MODULES = twice' 'PG_CFLAGS = -Werror -Wno-ignored-attributes' 'PGXS := $(shell pg_config --pgxs)' 'include $(PGXS)' >Makefile
    for compiler in clang-14 clang-19; do
        rm -f twice.{o,so}
        run -2 asneeded run -- make CC=$compiler twice.so
        has -Wimplicit-fallthrough=3 "--rule 'strip foreign'"
        stripped make CC=$compiler twice.so
        readelf -p .comment twice.so | grep -q clang
        readelf -W --dyn-syms twice.so | grep -q pg_finfo_twice
    done
}

@test "clang builds a Perl XS module" {
    printf '%s\n' '#include "EXTERN.h"' '#include "perl.h"' '#include "XSUB.h"' '' 'MODULE = Twice PACKAGE = Twice' '' \
        'PROTOTYPES: DISABLE' '' int 'twice(int n)' '  CODE:' '    RETVAL = 2 * n;' '  OUTPUT:' '    RETVAL' >Twice.xs
    echo 'package Twice; our $VERSION = "1"; require XSLoader; XSLoader::load(); 1;' >Twice.pm
    echo 'use ExtUtils::MakeMaker; WriteMakefile(NAME => "Twice", VERSION => "1");' >Makefile.PL
    optimize=$(perl -MConfig -e 'print $Config{optimize}')
    perl Makefile.PL CC=clang LD=clang OPTIMIZE="$optimize $GCC_FLAGS -Werror"
    run -2 asneeded run -- make
    has "--rule 'strip foreign'"
    stripped make
    equal "$(perl -Mblib -MTwice -e 'print Twice::twice(21)')" 42
}

@test "clang builds a Python extension" {
    printf '%s\n' '#include <Python.h>' \
        'static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", "built", -1};' \
        'PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }' >fast.c
    echo 'from setuptools import setup, Extension
setup(name="fast", ext_modules=[Extension("fast", ["fast.c"], libraries=["z"])])' >setup.py
    export CC=clang CFLAGS="$GCC_FLAGS -Werror"
    run -1 asneeded run -- /usr/bin/python3 setup.py build_ext --inplace
    has "--rule 'strip foreign'"
    stripped /usr/bin/python3 setup.py build_ext --inplace
    equal "$(/usr/bin/python3 -c 'import fast; print(fast.__doc__)')" built
}

@test "gcc builds a program with the flags of an llvm-config that clang has built" {
    # Debian's prints no warning flags. Older ones, such as openSUSE's of LLVM 5, print those of their own build.
    script bin/llvm-config '/usr/bin/llvm-config-14 "$@" | xargs echo -Wcovered-switch-default -Wstring-conversion \
        -Werror=unguarded-availability-new -fcolor-diagnostics -fvisibility-inlines-hidden -Wdelete-non-virtual-dtor'
    printf '%s\n' '#include <llvm-c/Core.h>' 'int main(void) { return !LLVMContextCreate(); }' >main.c
    build='gcc -Werror main.c $(bin/llvm-config --cflags --ldflags --libs core) -o app'
    run -1 asneeded run -- sh -c "$build"
    has "--rule 'strip foreign'"
    stripped sh -c "$build"
    ./app
}

@test "find_package(MPI) works with an mpicc that leaks gcc's warning flags" {
    script mpi/mpicc 'set -o pipefail
mpicc.mpich "$@" | sed "s/^[^ ]* /&-Wno-stringop-truncation -Wimplicit-fallthrough=3 -fallow-argument-mismatch /"'
    mpi=(-S "$FIXTURES/findmpi" -DMPI_C_COMPILER="$PWD/mpi/mpicc" -DCMAKE_C_FLAGS=-Werror)
    export CC=clang
    run -1 asneeded run -- cmake "${mpi[@]}" -B control
    has 'Could NOT find MPI_C'
    stripped cmake "${mpi[@]}" -B build
    stripped cmake --build build
    equal "$(UCX_TLS=self,sm UCX_LOG_LEVEL=error build/hello)" 'size 1'
}
