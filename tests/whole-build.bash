# What must hold for the whole build of a real project.

# mostly_once LOG: at least 98% of the links that are not probes ran the linker once.
mostly_once() {
    local links='map(select(.kind == "link" and (.probe | not)))'
    jq -e -s "$links"' | length > 0 and (map(select(.links == 1)) | length) >= 0.98 * length' "$1" ||
        fail "$(jq -c -s "$links"' | length, (.[] | select(.links != 1) | [.output, .notes])' "$1")"
}

# said_nothing FILE...: these hold a build's standard error, and no line of asneeded's.
said_nothing() {
    local status=0
    grep 'asneeded: ' "$@" >&2 || status=$?
    ((status == 1))
}
