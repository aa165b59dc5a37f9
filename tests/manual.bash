# shellcheck shell=bash disable=SC2016

# Runs the first shell block under this heading of docs/builds.md.
manual() {
    local commands
    commands=$(sed -n "/^#* $1\$/,\$p" "$ROOT/docs/builds.md" | sed -n '/^```sh$/,/^```$/{/^```sh$/d;/^```$/q;p}')
    [[ $commands ]] && sh -ec "$commands"
}
