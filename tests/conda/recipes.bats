#!/usr/bin/env bats
load conda
load ../defer

setup_file() {
    type -P micromamba >/dev/null || return 0
    isolate "$BATS_FILE_TMPDIR"
    export BUILDERS=$PWD/builders CHANNEL=$PWD/channel TOP=$PWD
    PATH=${PATH#*:} follow_manual "$ROOT" 'micromamba create' >manual.log 2>&1 || fail "$(tail -n 60 manual.log)"
}

setup() {
    type -P micromamba >/dev/null || skip 'micromamba is not on PATH'
    isolate "$BATS_TEST_TMPDIR"
    PATH=${PATH#*:}
}

# The block of code in docs/builds.md that has this text.
manual_block() {
    awk -v text="$1" '/^```/ { if (open && index(block, text)) { printf "%s", block; found = 1; exit }
                               open = !open; block = ""; next }
                      { block = block $0 "\n" } END { exit !found }' "$ROOT/docs/builds.md"
}

# follow_manual DIR TEXT: runs that block in DIR, with $TOP for the home directory.
follow_manual() (
    export -f micromamba
    block=$(manual_block "$2") && cd "$1" && XDG_CACHE_HOME='' bash -ec "${block//\~/$TOP}"
)

# conda_build RECIPE OUTPUT
conda_build() {
    XDG_CACHE_HOME='' PATH=$BUILDERS/bin:$PATH conda-build --override-channels -c "file://$CHANNEL" -c conda-forge \
        --no-anaconda-upload --croot "$PWD/$2" "$1"
}

# rattler RECIPE OUTPUT [OPTIONS...]
rattler() {
    XDG_CACHE_HOME='' PATH=$BUILDERS/bin:$PATH rattler-build build -r "$1" --output-dir "$2" "${@:3}" -c conda-forge
}

# The recipe, with Debian's unpatched libtool in its source, and the control without asneeded.
make_recipes() {
    cp -r "$FIXTURES/recipe" wrapped
    rm "wrapped/$1"
    cp -r "$FIXTURES/mpilib" wrapped/source
    autoreconf -i wrapped/source &>/dev/null
    cp -a wrapped control
    sed -i '/# added$/d' control/*.yaml
    rm control/asneeded.rules
}

compare_packages() {
    local name
    for name in control wrapped; do
        "$BUILDERS/bin/cph" extract --dest "$name-files" "$name-out"/linux-64/mpilib-*.conda
    done
    for name in libmpi libmpicxx; do
        needs "control-files/lib/$name.so" libcudart
        lacks "wrapped-files/lib/$name.so" libcudart
    done
    needs wrapped-files/lib/libgpu.so libcudart
    equal "$(LD_LIBRARY_PATH=wrapped-files/lib wrapped-files/bin/mpirun)" '4 4'
    run -1 grep -rl --exclude-dir=info asneeded wrapped-files
}

# The manual's recipe, with three faults and an idle dependency.
make_faulty_recipe() {
    cp -r "$ROOT/examples" .
    RECIPE=examples/hello/$1
    echo 'double cos(double); long getrandom(void *, unsigned long, unsigned);
double noise(double x) { getrandom(&x, 1, 0); return cos(x); }' >>examples/hello/hello.c
    sed -i 's/^    - zlib$/&\n    - bzip2\n  run:\n    - __glibc >=2.17/' "$RECIPE"
}

# Sets EDITS to a sed command for each edit that the last `run` has printed: the three errors' first.
read_printed_edits() {
    # rattler-build breaks long lines, and draws a margin.
    output=$(sed -E 's/^( │)* //' <<<"$output" | tr -d '\n')
    has 'libz.so.1' '[too-new' '[undefined' 'warning: hello depends on bzip2' '1 file checked: 3 errors, 1 warning'
    printed() { grep -oP "$1" <<<"$output" | head -n 1; }
    EDITS=(
        "s/^  run:/&\n    - $(printed "add \K\w+(?= to the recipe's run)")/"
        "s/^  run:/&\n    - $(printed 'add "\K[^"]+')/"
        "s/ -lz/& $(printed "link it with \K\S+(?= in the recipe's build script)")/"
        "s/\[libzlib, /&$(printed 'take \K\S+(?= out of the recipe)'), /"
    )
}

# edit_recipe [INDEX]: makes those edits, but for this one.
edit_recipe() {
    local i
    for i in "${!EDITS[@]}"; do
        [[ $i == "${1:-}" ]] || sed -i "${EDITS[i]}" "$RECIPE" examples/hello/build.sh
    done
}

@test "the manual's commands make a checked package, from the recipe that it shows" {
    run -0 cat "$TOP/manual.log"
    equal "$(grep -c '1 file checked: 0 errors, 0 warnings' <<<"$output")" 2
    ls "$TOP"/packages/linux-64/hello-1.0-*.conda
    equal "$(manual_block 'name: hello')" "$(<"$ROOT/examples/hello/recipe.yaml")"
    equal "$(manual_block 'commands:')" "$(tail -n 5 "$ROOT/examples/hello/meta.yaml")"
}

@test "rattler-build: the test fails for each fault, and passes once the printed edits are made" {
    make_faulty_recipe recipe.yaml
    sed -i 's/^requirements:/&\n  ignore_run_exports: {by_name: [libzlib, __glibc]}/' "$RECIPE"
    run ! rattler examples/hello failed -c "$CHANNEL"
    read_printed_edits
    cp -r examples faulty
    for left in 0 1 2; do
        edit_recipe $left
        run ! rattler examples/hello "failed$left" -c "$CHANNEL"
        has '1 file checked: 1 error, 0 warnings'
        cp -r faulty/hello examples
    done
    edit_recipe
    run -0 rattler examples/hello out -c "$CHANNEL"
    has '1 file checked: 0 errors, 0 warnings'
}

@test "conda-build: the same, with the manual's command" {
    make_faulty_recipe meta.yaml
    echo 'build: {ignore_run_exports: [libzlib, __glibc]}' >>"$RECIPE"
    PATH=$BUILDERS/bin:$PATH
    run ! follow_manual . 'conda-build examples'
    read_printed_edits
    edit_recipe
    run -0 follow_manual . 'conda-build examples'
    has '1 file checked: 0 errors, 0 warnings'
}

@test "no shim is packaged when conda-build has a single prefix" {
    mkdir single
    printf '%s\n' 'package: {name: single, version: "1"}' 'requirements: {build: [asneeded]}' >single/meta.yaml
    # shellcheck disable=SC2016
    script single/build.sh 'set -eu
[[ $CONDA_PREFIX == "$PREFIX" && $(readlink "$(command -v gcc)") == "$PREFIX/bin/asneeded" ]]
echo "int main(void) { return 0; }" | gcc -x c - -o "$PREFIX/bin/single"'
    conda_build single out
    "$BUILDERS/bin/cph" extract --dest files out/linux-64/single-*.conda
    equal "$(<files/info/files)" bin/single
}

@test "rattler-build: one requirement and a rules file take libcudart out of a package" {
    make_recipes meta.yaml
    rattler control control-out
    run -0 rattler wrapped wrapped-out -c "$CHANNEL"
    has '6 files checked: 0 errors'
    compare_packages
    sed -i '/allow/d' wrapped/asneeded.rules
    run ! rattler wrapped failed-out -c "$CHANNEL"
    has 'gpu.o uses cudaFree'
}

@test "conda-build does the same" {
    make_recipes recipe.yaml
    for name in control wrapped; do
        run -0 conda_build $name $name-out
    done
    has '6 files checked: 0 errors'
    compare_packages
}

@test "CMake's CUDA links are judged, and the package records the real compilers" {
    cp -r "$FIXTURES/cuda-recipe" recipe
    echo 'drop libz' >recipe/asneeded.rules
    rattler recipe out -c "$CHANNEL"
    "$BUILDERS/bin/cph" extract --dest files out/linux-64/gpulib-*.conda
    needs files/lib/libgpu.so libcudart
    lacks files/lib/libgpu.so libz
    equal "$(grep -c '/build_env/bin/' files/bin/gpucc)" 2
    run -1 grep -rl --exclude-dir=info -e asneeded -e /compilers/ files
    echo 'deny libcudart' >recipe/asneeded.rules
    run ! rattler recipe failed -c "$CHANNEL"
    has 'libgpu.so needs libcudart'
}

@test "the example recipe makes one package that runs with and without CUDA" {
    rattler "$ROOT/examples/optional-cuda" out -c "$CHANNEL"
    conda_environment "$PWD/env" -c "file://$PWD/out" squares
    equal "$(find env -name '*cuda*')" ''
    run -0 without_cuda env/bin/squares
    equal "$output" $'using the processor: CUDA or its driver is not installed\n328350'

    # The real libcudart finds this driver too old, and says so in its own words.
    conda_environment "$PWD/with-cuda" -c "file://$PWD/out" squares cuda-cudart
    library driver/libcuda.so.1 'int cuDriverGetVersion(int *version) { *version = 1000; return 0; }'
    LD_LIBRARY_PATH=driver run -0 without_cuda with-cuda/bin/squares
    has 'driver version is insufficient' 328350
}

@test "the package brings no other and no library, and does the demo's job, also when moved" {
    conda_environment "$PWD/env" -c "$CHANNEL" asneeded
    equal "$(jq -r .name env/conda-meta/*.json)" asneeded
    equal "$(find env -name '*.so*')" ''
    works_here_and_moved env
}

@test "activation acts only in a package's build, and deactivation undoes it" {
    conda_environment "$PWD/env" -c "$CHANNEL" asneeded
    touch asneeded.rules
    script activate ". '$PWD/env/etc/conda/activate.d/zzz-asneeded.sh'; env | sort >during
. '$PWD/env/etc/conda/deactivate.d/zzz-asneeded.sh'; env | sort >after"
    export CONDA_PREFIX=$PWD/env RECIPE_DIR=$PWD CC=/usr/bin/gcc
    ./activate
    mv during before
    cmp before after
    CONDA_BUILD=1 ./activate
    grep -qx "ASNEEDED_RULES=$PWD/asneeded.rules" during
    grep -qx CC=gcc during
    grep -q ^COMPILER_PATH= during
    diff before <(grep -v ^CONDA_BUILD= after)
}
