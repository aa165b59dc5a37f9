# A conda prefix at $PREFIX, made by hand from real libraries.

# record NAME 'FILE...' [DEPENDENCY...]
record() {
    mkdir -p "$PREFIX/conda-meta"
    jq -n --arg name "$1" --arg files "$2" \
        '{$name, version: "1.0", files: ($files | [splits("\\s+") | select(length > 0)]), depends: $ARGS.positional}' \
        --args "${@:3}" >"$PREFIX/conda-meta/$1-1.0-0.json"
}

# amend NAME JQ-FILTER
amend() {
    local file=$PREFIX/conda-meta/$1-1.0-0.json text
    text=$(jq "$2" "$file")
    echo "$text" >"$file"
}

# in_lib FILE CODE [FLAGS...], and the same for a program in bin
# shellcheck disable=SC2016
in_lib() { library "$PREFIX/lib/$1" "$2" -L"$PREFIX/lib" '-Wl,-rpath,$ORIGIN' "${@:3}"; }
# shellcheck disable=SC2016
in_bin() { program "$PREFIX/bin/$1" "$2" -L"$PREFIX/lib" '-Wl,-rpath,$ORIGIN/../lib' "${@:3}"; }

# The package top has libtop, which needs the package base's libbase.
two_packages() {
    in_lib libbase.so.1 "$(says base)"
    in_lib libtop.so.1 'void base(void); void top(void) { base(); }' -l:libbase.so.1
    record base lib/libbase.so.1 "$FLOOR"
    record top lib/libtop.so.1 base "$FLOOR"
}

FLOOR='__glibc >=2.36,<3.0.a0'

# The last line of the first finding with this fault, in the text of the last `run`.
# shellcheck disable=SC2154
edit_for() {
    awk -v tag="[$1," '!/^  / { if (on) exit; on = index($0, tag) } on { last = $0 } END { print substr(last, 3) }' <<<"$output"
}
