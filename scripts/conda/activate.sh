# shellcheck shell=sh
# In a package's build, puts shims in front of the compilers and picks up the recipe's rules.
# Elsewhere it does nothing: there, use `asneeded run` or `asneeded env`.

if [ -n "${CONDA_BUILD:-}" ] && [ -z "${ASNEEDED_CONDA_SHIMS:-}" ]; then
    if [ -z "${ASNEEDED_RULES+set}" ] && [ -f "${RECIPE_DIR:-}/asneeded.rules" ]; then
        export ASNEEDED_RULES="$RECIPE_DIR/asneeded.rules" ASNEEDED_CONDA_RULES=1
    fi
    # Beside the prefix: for a recipe with no host section conda-build has only one, and packages
    # every new file in it. The name is neutral, because some builds record their compiler's path.
    ASNEEDED_CONDA_SHIMS=$(dirname "$CONDA_PREFIX")/compilers
    export ASNEEDED_CONDA_SHIMS
    _asneeded_text=$("$CONDA_PREFIX/bin/asneeded" env --dir "$ASNEEDED_CONDA_SHIMS")
    for _asneeded_name in $(echo "$_asneeded_text" | sed -n '/^export PATH=/d; s/^export \([A-Z0-9_]*\)=.*/\1/p'); do
        eval "export ASNEEDED_CONDA_WAS_$_asneeded_name=\"\$$_asneeded_name\""
    done
    eval "$_asneeded_text"
    unset _asneeded_text _asneeded_name
fi
