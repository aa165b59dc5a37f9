#!/usr/bin/env bats
load conda

setup_file() {
    command -v micromamba >/dev/null || return 0
    isolate "$BATS_FILE_TMPDIR"
    export BUILDERS=$PWD/builders CHANNEL=$PWD/channel
    conda_environment "$BUILDERS" rattler-build conda-build patchelf
    rattler "$ROOT/scripts/conda" "$CHANNEL"
}

setup() {
    command -v micromamba >/dev/null || skip 'micromamba is not on PATH'
    isolate "$BATS_TEST_TMPDIR"
    PATH=${PATH#*:}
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

@test "rattler-build: one requirement and a rules file take libcudart out of a package" {
    make_recipes meta.yaml
    rattler control control-out
    run -0 rattler wrapped wrapped-out -c "$CHANNEL"
    has '3 files checked: 0 errors'
    compare_packages
    sed -i '/allow/d' wrapped/asneeded.rules
    run ! rattler wrapped failed-out -c "$CHANNEL"
    has 'gpu.o uses cudaFree'
}

@test "conda-build does the same" {
    make_recipes recipe.yaml
    for name in control wrapped; do
        XDG_CACHE_HOME='' PATH=$BUILDERS/bin:$PATH run -0 conda-build --override-channels -c "file://$CHANNEL" \
            -c conda-forge --no-anaconda-upload --croot "$PWD/$name-out" $name
    done
    has '3 files checked: 0 errors'
    compare_packages
}

@test "the package does the demo's job, also when moved" {
    conda_environment "$PWD/env" -c "$CHANNEL" asneeded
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
    diff before <(grep -v ^CONDA_BUILD= after)
}
