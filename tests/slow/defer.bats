#!/usr/bin/env bats
# `defer` under real build systems, and on a real library.
load ../helpers
load ../defer

setup() {
    isolate "$BATS_TEST_TMPDIR"
    export CUDA=$PWD/cuda
    library cuda/libcudart.so.0 'int cudaGetDeviceCount(int *n) { *n = 2; return 0; }
        int cudaRuntimeGetVersion(int *v) { *v = 1234; return 0; }'
    ln -s libcudart.so.0 cuda/libcudart.so
    rules 'defer libcudart else 100' 'deny libcuda*'
    # From a build directory the search would follow the source, and find this project's own rules.
    export ASNEEDED_RULES=$PWD/asneeded.rules
}

works_with_and_without_cuda() {
    equal "$(launcher_runs "$1" gpus)" 'status 0, 2 GPUs'
    equal "$(launcher_runs "$1" version)" 1234
    mv cuda gone
    equal "$(launcher_runs "$1")" started
    equal "$(launcher_runs "$1" gpus)" 'no GPU'
    equal "$(launcher_runs "$1" version)" 0
}

@test "libtool: a program and a relinked library start without the deferred library" {
    launcher_by_libtool plain CC=gcc "LDFLAGS=-Wl,-rpath,$CUDA"
    launcher_by_libtool wrapped CC=asneeded-gcc "LDFLAGS=-Wl,-rpath,$CUDA"
    grep -q relink wrapped/make.log
    works_with_and_without_cuda wrapped
    run -127 launcher_runs plain
    equal "$(find wrapped -name '.asneeded*')" ''
}

@test "CMake with IPO: the run path that installation writes is the one that is searched" {
    asneeded run -- cmake -S "$FIXTURES/defer-launcher" -B build -G Ninja -DCMAKE_INSTALL_PREFIX="$PWD/build/usr" \
        -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
    ninja -C build install
    run -0 ninja -C build
    has 'no work to do'
    works_with_and_without_cuda build
}

@test "meson: a program and a library start without the deferred library" {
    asneeded run -- meson setup --prefix "$PWD/build/usr" build "$FIXTURES/defer-launcher"
    asneeded run -- ninja -C build install
    works_with_and_without_cuda build
}

@test "a program on libxml2.a loads ICU only for an encoding that needs it" {
    local line=("$FIXTURES/defer-xml/text.c" -l:libxml2.a -licuuc -lz -llzma -lm)
    rules 'defer libicuuc at call'
    gcc "${line[@]}" -o plain
    asneeded gcc "${line[@]}" -o deferred
    echo '<?xml version="1.0" encoding="UTF-8"?><a>café</a>' >utf8.xml
    # glibc's iconv, which libxml2 asks first, does not know this name of Mac OS Roman.
    printf '<?xml version="1.0" encoding="x-macroman"?><a>caf\216</a>' >mac.xml
    for file in utf8.xml mac.xml; do equal "$(./deferred $file)" café; done
    LD_DEBUG=files run -0 ./plain utf8.xml
    has libicuuc libicudata
    LD_DEBUG=files run -0 ./deferred utf8.xml
    has_no libicu libstdc++
    LD_DEBUG=files run -0 ./deferred mac.xml
    has libicuuc libicudata
}

@test "random hard lines with a deferred library behave as written, or are refused for a true reason" {
    run -0 python3 -B "$ROOT/tests/tools/differential.py" --defer --lines 20 --asneeded "$BUILD/bin/asneeded"
    equal "$(awk '$2 == 20 && $3 > 0 && $6 > 0 { print $1 }' <<<"$output" | xargs)" "${LINKERS[*]}"
}

@test "two runs of trim --defer at once, and runs that are killed, leave every program working" {
    run -0 python3 -B "$ROOT/tests/tools/trim_races.py" --tries 6 --asneeded "$BUILD/bin/asneeded"
    has 'race: 6 tries' 'kill: 6 tries'
}
