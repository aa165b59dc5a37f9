# shellcheck shell=sh
# Takes back what activate.sh did.

if [ -n "${ASNEEDED_CONDA_SHIMS:-}" ]; then
    for _asneeded_name in $(env | sed -n 's/^ASNEEDED_CONDA_WAS_\([A-Z0-9_]*\)=.*/\1/p'); do
        # The compiler's own script may have run first, and unset the variable.
        eval "[ -z \"\${$_asneeded_name:-}\" ] || $_asneeded_name=\$ASNEEDED_CONDA_WAS_$_asneeded_name"
        unset "ASNEEDED_CONDA_WAS_$_asneeded_name"
    done
    # To gcc, an empty value means the working directory.
    [ -n "${COMPILER_PATH:-}" ] || unset COMPILER_PATH
    [ -z "${ASNEEDED_CONDA_RULES:-}" ] || unset ASNEEDED_RULES
    PATH=$(echo "$PATH" | tr : '\n' | grep -vF "$ASNEEDED_CONDA_SHIMS/" | paste -sd : -)
    unset ASNEEDED_CONDA_SHIMS ASNEEDED_CONDA_RULES _asneeded_name
fi
