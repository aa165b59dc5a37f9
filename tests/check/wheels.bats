#!/usr/bin/env bats
# A wheel is judged as pip installs it, on the oldest system that its tags allow.
# shellcheck disable=SC2016
load ../helpers
load ../findings
load ../archives

# bats test_tags=tools
@test "a module for another processor, libc or x86-64 level fails, and so does a static program" {
    code=$(says x)
    library w/demo/x.so "$code"
    wheel manylinux_2_28_x86_64
    equal "$(findings "$WHEEL")" ''
    for tag in musllinux_1_2_x86_64 manylinux_2_28_x86_64.musllinux_1_2_x86_64 manylinux_2_28_aarch64 linux_i686; do
        wheel $tag
        run -1 asneeded check "$WHEEL"
        has 'demo/x.so is built for' '1 error,'
    done
    for compiler in aarch64-linux-gnu-gcc musl-gcc; do
        COMPILER=$compiler library w/demo/x.so "$code"
        wheel manylinux_2_28_x86_64
        equal "$(findings "$WHEEL")" unloadable:null
        equal "$(findings --exclude x.so "$WHEEL" /bin/true)" ''
    done
    COMPILER=gcc library w/demo/x.so "$code" -Wl,-z,x86-64-v2
    wheel manylinux_2_28_x86_64
    run -1 asneeded check "$WHEEL"
    has 'marked for x86-64-v2' 'without -z x86-64-vN'

    COMPILER=gcc library w/demo/x.so "$code"
    COMPILER=aarch64-linux-gnu-gcc object w/demo/firmware.o 'int x;'
    wheel manylinux_2_28_x86_64
    equal "$(findings "$WHEEL")" ''
    COMPILER=aarch64-linux-gnu-gcc program w/demo-1.data/scripts/tool 'int main(void) {}' -static
    wheel manylinux_2_28_x86_64
    equal "$(of_findings .file "$WHEEL")" "$WHEEL/demo-1.data/scripts/tool"
}

# bats test_tags=tools
@test "a symlink is installed as text, so what needs it fails" {
    library w/demo/libown.so.1.0 "$(says own)" -Wl,-soname,libown.so.1
    ln -s libown.so.1.0 w/demo/libown.so.1
    program w/demo/tool "$(calls own)" w/demo/libown.so.1 '-Wl,-rpath,$ORIGIN'
    w/demo/tool
    wheel manylinux_2_34_x86_64
    pip_install env
    run -127 "$(find env -name tool)"
    equal "$(findings "$WHEEL")" 'unloadable:null missing:libown.so.1'
    mv w/demo/libown.so.1.0 w/demo/libown.so.1
    wheel manylinux_2_34_x86_64
    pip_install env
    equal "$("$(find env -name tool)") $(findings "$WHEEL")" 'own '
}

# bats test_tags=tools
@test "a script's run path is followed from where pip puts it" {
    # tool LIBRARY RUN-PATH [PYTHON-ABI]
    tool() {
        rm -rf w
        library "w/$1" "$(says own)"
        program w/demo-1.data/scripts/tool "$(calls own)" "w/$1" "-Wl,-rpath,$2"
        wheel manylinux_2_34_x86_64 "${3:-py3-none}"
    }
    tool demo-1.data/data/lib/libown.so.1 '$ORIGIN/../lib'
    pip_install env
    equal "$("$(find env -name tool)") $(findings "$WHEEL")" 'own '
    tool demo.libs/libown.so.1 '$ORIGIN/../../demo.libs'
    pip_install env
    run -127 "$(find env -name tool)"
    equal "$(findings "$WHEEL")" missing:libown.so.1
    # That run path holds for one version of Python only.
    tool demo.libs/libown.so.1 '$ORIGIN/../lib/python3.12/site-packages/demo.libs' cp312-cp312
    equal "$(findings "$WHEEL")" ''
    wheel manylinux_2_34_x86_64 cp312-abi3
    equal "$(findings "$WHEEL")" missing:libown.so.1
}

@test "a library in the wheel that no run path leads to is an error" {
    library w/demo.libs/libown.so.1 "$(says own)"
    library w/demo/ext.so 'void own(void); void PyInit_ext(void) { own(); }' w/demo.libs/libown.so.1
    ldd w/demo/ext.so | grep 'not found'
    wheel manylinux_2_28_x86_64
    equal "$(of_findings '.severity, .fault' "$WHEEL")" 'error missing'
}

@test "a wheel that is newer than this machine's glibc passes if it keeps to its tag" {
    next=$(($(getconf GNU_LIBC_VERSION | cut -d. -f2) + 2))
    echo "GLIBC_2.$next { *; };" >map
    library sdk/libc.so.6 'void later(void) {}' -nostdlib -Wl,--version-script=map
    library w/x.so 'void later(void); void x(void) { later(); }' -nostdlib sdk/libc.so.6
    equal "$(findings w/x.so)" version:libc.so.6
    wheel "manylinux_2_${next}_x86_64"
    equal "$(findings --rule 'forbid undefined' "$WHEEL")" ''
    wheel "manylinux_2_$((next - 1))_x86_64"
    run -1 asneeded check "$WHEEL"
    has '[too-new' 'give the wheel a later tag' '1 error,'
}

@test "an absolute path to a library or an interpreter is an error, even if it exists here" {
    mkdir builder
    cp /lib64/ld-linux-x86-64.so.2 builder
    for interpreter in "$PWD/builder" /nowhere; do
        program w/tool 'int main(void) {}' "-Wl,--dynamic-linker=$interpreter/ld-linux-x86-64.so.2"
        for tag in manylinux_2_34_x86_64 linux_x86_64; do
            wheel $tag
            equal "$(of_findings '.severity, .library' "$WHEEL")" "error $interpreter/ld-linux-x86-64.so.2"
        done
    done
    program w/tool 'int main(void) {}' -lz
    patchelf --replace-needed libz.so.1 /lib/x86_64-linux-gnu/libz.so.1 w/tool
    wheel manylinux_2_34_x86_64
    run -1 asneeded check "$WHEEL"
    has 'by its absolute path' 'patchelf --replace-needed'
    patchelf --replace-needed /lib/x86_64-linux-gnu/libz.so.1 libz.so.1 w/tool
    wheel manylinux_2_34_x86_64
    equal "$(findings "$WHEEL")" ''
}

@test "the advice for libpython is to remove the entry, and for another library to bundle it" {
    library py/libpython3.19.so.1.0 "$(says PyErr_Clear)"
    library py/libown.so.1 "$(says own)"
    module=w/demo/ext.cpython-319-x86_64-linux-gnu.so
    library $module 'void PyErr_Clear(void), own(void); void PyInit_ext(void) { PyErr_Clear(); own(); }' py/lib*
    wheel manylinux_2_28_x86_64
    for path in py nowhere; do
        run -1 asneeded check --library-path $path "$WHEEL"
        has 'without -lpython3.19, or run patchelf --remove-needed libpython3.19.so.1.0'
        equal "$(grep -c 'copy it into the wheel' <<<"$output")" 1
    done
    patchelf --remove-needed libpython3.19.so.1.0 $module
    equal "$(findings --rule 'system libown' "$WHEEL")" missing:libpython3.19.so.1.0
    cp py/libown.so.1 w/demo
    patchelf --set-rpath '$ORIGIN' $module
    wheel manylinux_2_28_x86_64
    equal "$(findings --rule 'forbid undefined' "$WHEEL")" ''
}

@test "symbols that only some systems or some Pythons have are errors, and so is a binary in purelib" {
    uses() { library w/x.so "void $1(void); void x(void) { $1(); }" "${@:3}" && wheel "manylinux_$2_x86_64"; }
    uses uncompress2 2_28 -lz
    equal "$(of_findings '.fault, .symbols[]' "$WHEEL")" 'too-new uncompress2@ZLIB_1.2.9'
    uses uncompress2 2_34 -lz
    equal "$(findings "$WHEEL")" ''
    uses PyFPE_dummy 2_28
    equal "$(of_findings '.fault, .symbols[]' "$WHEEL")" 'undefined PyFPE_dummy'
    # Any Python has loaded libdl, which an older glibc has apart from libc.
    uses dlopen 2_17 -nostdlib -lm
    equal "$(findings --rule 'forbid undefined' --rule 'max-version GLIBC_2.17' w)" undefined:null
    equal "$(findings --rule 'forbid undefined' "$WHEEL")" ''
    mkdir -p w/demo-1.data/purelib && mv w/x.so w/demo-1.data/purelib
    wheel manylinux_2_28_x86_64
    run -1 asneeded check "$WHEEL"
    has 'install it in platlib'
    mv w/demo-1.data/{pure,plat}lib
    wheel manylinux_2_28_x86_64
    equal "$(findings "$WHEEL")" ''
}
