load ../helpers

# One at a time: a micromamba that renews the channel's index spoils it for another that is reading.
micromamba() { flock "$BATS_SUITE_TMPDIR/micromamba.lock" micromamba "$@"; }

# conda_environment DIR PACKAGE...
conda_environment() {
    type -P micromamba >/dev/null || skip 'micromamba is not on PATH'
    # Downloads are kept between runs, where micromamba keeps them.
    XDG_CACHE_HOME='' micromamba create -y -q --no-pyc -p "$1" --override-channels -c conda-forge "${@:2}" >/dev/null
}
