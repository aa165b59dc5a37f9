# shellcheck shell=sh
# Takes back what activate.sh did.

if [ -n "${ASNEEDED_CONDA_UNDO:-}" ]; then
    eval "$ASNEEDED_CONDA_UNDO"
    PATH=$(echo "$PATH" | tr : '\n' | grep -vF "$ASNEEDED_CONDA_SHIMS/" | paste -sd : -)
    unset ASNEEDED_CONDA_UNDO ASNEEDED_CONDA_SHIMS
fi
