load ../helpers

# conda_environment DIR PACKAGE...
conda_environment() {
    command -v micromamba >/dev/null || skip 'micromamba is not on PATH'
    # Downloads are kept between runs, where micromamba keeps them.
    XDG_CACHE_HOME='' micromamba create -y -q -p "$1" --override-channels -c conda-forge "${@:2}" >/dev/null
}
