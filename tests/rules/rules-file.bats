#!/usr/bin/env bats
load ../helpers
load ../findings

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library libcudart.so.13 'int a;'
    library libbfd-2.40.so 'int b;'
    program tool 'int main(void) {}' libcudart.so.13 libbfd-2.40.so -lstdc++ "-Wl,-rpath,$PWD"
}

denied() { of_findings .library "$@" tool; }

@test "a library goes by its usual names, and by no other" {
    for name in cudart -lcudart libcudart libcudart.so libcudart.so.13 -l:libcudart.so.13 'libcuda*' 'libcudar[t]' \
        're:libcuda(rt)?' 're:libcudart\.so\.\d{1,2}'; do
        equal "$name: $(denied --rule "deny $name")" "$name: libcudart.so.13"
    done
    for name in libcuda libcudart.so.1 udart re:cuda re:libcudart.s; do equal "$(denied --rule "deny $name")" ''; done
    equal "$(denied --rule 'deny bfd stdc++')" 'libbfd-2.40.so libstdc++.so.6'
}

@test "a file gives the same result however it was saved" {
    printf '# rules\ndeny libcudart libbfd libm\n[tool other]\nallow libm\n' >clean
    sed 's/$/\r/' clean >crlf
    tr '\n' '\r' <clean >cr
    { printf '\xef\xbb\xbf' && tail -n +2 clean; } >bom
    iconv -t UTF-16 crlf >utf16
    iconv -t UTF-16LE clean >utf16le
    { printf '\xfe\xff' && iconv -t UTF-16BE clean; } >utf16be
    sed 's/ /\t/g; s/^/\t/' clean >tabbed
    sed 's/ /\xc2\xa0/g' clean >nbsp
    sed 's/ /\xa0/g' clean >latin1
    head -c -1 clean >unended
    sed 's/deny/DENY/; s/allow/Allow/' clean >capitals
    sed 's/ libb/,libb/; s/d libm/d , libm,/; s/tool /tool, /' clean >commas
    sed 's/\[/[ /; s/\]/ ] # heading/' clean >spaced
    { printf '# \x00\xff\xfe\x1b\r\x0e "unclosed $''{\n' && cat clean; } >bytes
    for file in clean crlf cr bom utf16 utf16le utf16be tabbed nbsp latin1 unended capitals commas spaced bytes; do
        equal "$file: $(denied --rules $file)" "$file: libcudart.so.13 libbfd-2.40.so"
    done
}

@test "what is wrong or ambiguous is an error with its line, column and cause" {
    while IFS='|' read -r line column cause; do
        rules '' "$line"
        run -2 asneeded check tool
        has "asneeded.rules:2:$column: " "$cause"
    done <<'END'
  denny libz|3|did you mean "deny"?
deny|1|at least one
deny: libz|1|did you mean "deny"?
deny libz; allow libm|10|separate names
deny libz# why|10|space before a comment
deny "libz|11|not closed
deny “libz”|6|typographic
deny /usr/lib/libz.so|6|not a library's name
deny = libz|6|not a library's name
deny libz.a|6|shared libraries
deny lib[z|6|stray bracket
deny libz \|11|backslash
deny re:(|6|bad regular expression
deny re:libstdc++|6|c\+\+
deny re:liba,libb|13|comma
deny re: libz|9|no expression
within ${NOT_SET_ANYWHERE}|8|NOT_SET_ANYWHERE is not set
within $PREFIX/lib|8|braces
forbid unsued|8|did you mean "unused"?
lto of|5|did you mean "off"?
lto off auto|9|one word
as-needed|1|late, always, never
max-version 2.17|13|GLIBC_2.17
warn keep libz|6|cannot apply
rpath dney /tmp|7|did you mean "deny"?
strip march=native|7|not a flag
include condda|9|did you mean "conda"?
include ./absent|9|cannot be opened
[tool|6|has no "]"
[tool] deny libz|8|line of its own
[]|3|names no file
defer else 1|7|must come before
defer libz else|12|needs the integer
defer libz else 1.5|17|needs the integer
defer libz else 99999999999999999999|17|needs the integer
defer libz else 1 libm|19|does not belong here
defer libz at|12|a time must follow: start, call
defer libz at strat|15|unknown time
defer libz at call at start|20|does not belong here
defer libz if libcuda|15|needs the whole name
defer libz for f|12|does not belong here
defer libz else 1 for|19|needs at least one function
defer libz else absent.c|17|there is no file
warn drop-rpath /tmp|6|cannot apply
probe tests/|7|names files
forbid undeferrable|8|unknown fault
within ${NOT_SET_ANYWHERE:-${NOR_THIS}}|8|nor is NOR_THIS
within ${NOT_SET_ANYWHERE:-${NOR_THIS:-/x}}|8|cannot have a default of its own
END
    for line in 'lto off' 'probe try-*'; do
        rules '[tool]' "$line"
        run -2 asneeded check tool
        has 'asneeded.rules:2:1' 'before the first section'
    done
    printf '\xff\xfed\0e' >asneeded.rules
    run -2 asneeded check tool
    has 'asneeded.rules:1:1' UTF-16LE
}

# shellcheck disable=SC2016
@test "variables match only themselves, quotes protect spaces, and paths start at the rules file" {
    mkdir 'my [rules]'
    echo 'within .. libcudart' >'my [rules]/more'
    printf '%s\n' 'include more' 'rpath deny "${ODD}" ${ABSENT:-/none}' >'my [rules]/main'
    ODD='/*' asneeded check --rules 'my [rules]/main' tool
    ODD=$PWD run -1 asneeded check --rules 'my [rules]/main' tool
    run -1 asneeded check --rule 'within "my [rules]" libcudart' tool
}

@test "an include takes its place in the order, and its sections end with it" {
    printf '%s\n' 'deny libcudart' '[other]' 'deny libm' >inner
    rules 'include inner' 'deny libbfd'
    equal "$(denied)" 'libcudart.so.13 libbfd-2.40.so'
    rules '[other]' 'include no-cuda'
    equal "$(denied)" ''
    rules 'warn include no-cuda'
    run -0 asneeded check tool
    has warning
    rules '[tool]' 'include inner'
    run -2 asneeded check tool
}

@test "a later only replaces an earlier one, and --rule lines come last" {
    rules 'only libc' '[tool]' 'only libc libcudart libbfd'
    equal "$(denied)" libstdc++.so.6
    equal "$(denied --rule 'allow stdc++')" ''
    equal "$(denied --rules <(echo 'deny bfd'))" libbfd-2.40.so
}

@test "in a section ** crosses directories, and * does not" {
    mkdir -p site/a/b
    cp tool site/a/b
    for heading in 'site/**' 'site/**/tool' 'site/a/b/**/t[!x]ol' 'site/**ol' './**/b/to?l'; do
        equal "$heading: $(findings --rule "[$heading]" --rule 'deny bfd' site)" "$heading: denied:libbfd-2.40.so"
    done
    for heading in 'site/*' 'site/*/tool' 'site/**/a' 'ite/**' 'site/**/t.ol'; do
        equal "$heading: $(findings --rule "[$heading]" --rule 'deny bfd' site)" "$heading: "
    done
}

@test "a section matches a link by the name that its user knows" {
    object main.o "$(calls)"
    for pair in my-app:deps/my_app-0123456789abcdef my_cool-app:deps/my_cool_app-0123456789abcdef \
        fast:fast.cpython-311-x86_64-linux-gnu.so fast.so:fast.abi3.so addon:addon.node; do
        mkdir -p deps
        rules "[${pair%:*}]" 'deny libc'
        run -1 asneeded clang main.o -o "${pair#*:}"
        has '[denied'
        asneeded clang main.o -o "other-${pair##*[:/]}"
    done
    rules '[my-app fast]' 'deny libc'
    asneeded clang main.o -o my_app-0123
    asneeded clang main.o -o fast.other.so
}
