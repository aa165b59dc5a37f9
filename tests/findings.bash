# of_findings FILTER ARGUMENTS...: what the jq filter makes of each finding of `asneeded check`, on one line.
# Prints a complaint if check gave no verdict, so that a crash never looks like a clean file.
of_findings() {
    local json status=0
    json=$(asneeded check --format json "${@:2}") || status=$?
    if ((status > 1)) || ! jq -nr "[input.findings[] | $1] | join(\" \")" <<<"$json"; then
        echo "check ended with status $status and no verdict"
    fi
}

findings() { of_findings '"\(.fault):\(.library)"' "$@"; }
