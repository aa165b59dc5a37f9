#!/usr/bin/env bats
# What a CI job needs of check: its exit status, its choice of files, and its formats.
# shellcheck disable=SC2016
load ../helpers
load ../findings
load ../archives

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library gone/libgone.so "$(says gone)"
    program t/vendor/bad "$(calls gone)" gone/libgone.so
    program t/loose 'int main(void) {}' -Wl,-rpath,lib
}

@test "--strict fails on a warning, unless the baseline holds it" {
    run -0 asneeded check t/loose
    run -1 asneeded check --strict t/loose
    has '0 errors, 1 warning'
    asneeded check --format json t/loose >known.json
    run -0 asneeded check --strict --baseline known.json t/loose
}

@test "--exclude takes a section's patterns, in trees and in archives" {
    head -c 200 /bin/true >'t/vendor/cut "short"'
    tar -C t -czf t.tar.gz .
    run -2 asneeded check t
    for operand in t t.tar.gz; do
        run -0 asneeded check --exclude 'vendor/**' $operand
        has '1 file checked' '2 excluded'
        run -0 asneeded check --exclude 're:ba.' --exclude 'cut "s*' $operand
        run -1 asneeded check --exclude 'cut*' --exclude ba $operand
    done
    run -2 asneeded check --exclude vendor/ t
    has 'write vendor/*'
}

@test "an excluded file can still be loaded, and still lends a private library its run path" {
    library p/private/liblow.so "$(says low)"
    library p/private/libmid.so 'void low(void); void mid(void) { low(); }' p/private/liblow.so
    program p/app "$(calls mid)" p/private/libmid.so -Wl,-rpath-link,p/private '-Wl,--disable-new-dtags,-rpath,$ORIGIN/private'
    equal "$(findings --exclude app --exclude liblow p)" ''
    equal "$(findings --exclude liblow --rule 'deny liblow' p)" 'denied:liblow.so denied:liblow.so'
}

@test "the archives in a directory are judged if it holds nothing else to judge" {
    mkdir dist
    tar -C t -czf dist/app.tar.gz vendor
    echo text >dist/SHA256SUMS
    for dir in dist dist/ ./dist; do
        equal "$(of_findings .file $dir t/loose)" "t/loose ${dir%/}/app.tar.gz/vendor/bad"
    done
    equal "$(findings --exclude '*.tar.gz' dist /bin/true)" ''
    cp /bin/true dist
    run -0 asneeded check dist
    has '1 not judged'
}

@test "SARIF has a rule and a location for each finding, and a notification for each file that is not judged" {
    mv t/vendor/bad 't/vendor/a {0} [b](c) é'
    head -c 200 /bin/true >t/cut
    run -2 --separate-stderr asneeded check --format sarif ./t
    jq -e '.version == "2.1.0" and (.runs[0] | .tool.driver.rules as $rules | all(.results[]; $rules[.ruleIndex].id == .ruleId))' <<<"$output"
    equal "$(jq -r '.runs[0].results[] | .ruleId, .level, .locations[0].physicalLocation.artifactLocation.uri' <<<"$output" | xargs)" \
        'unsafe-rpath warning t/loose missing error t/vendor/a%20%7B0%7D%20%5Bb%5D%28c%29%20%C3%A9'
    jq -e '.runs[0].results[1].message.text | contains("a {{0}} [b\\](c)")' <<<"$output"
    jq -e '.runs[0].invocations[0] | (.executionSuccessful | not) and (.toolExecutionNotifications[0].message.text | contains("t/cut"))' <<<"$output"
    equal "$(asneeded check --format sarif /bin/true | jq -c '.runs[0].results')" '[]'
}

# The commands that GitHub's runner reads in a log: "::" at the start of a line, or "##[" anywhere.
commands_in() { python3 -c 'import sys; print(sum(l.lstrip().startswith("::") or "##[" in l for l in sys.stdin))' <<<"$1"; }

@test "GitHub's format has one annotation for each cause" {
    run -1 asneeded check --format github t
    equal "$(commands_in "$output")" 2
    has '::warning file=t/loose,title=asneeded unsafe-rpath::t/loose has "lib"' \
        '::error file=t/vendor/bad,title=asneeded missing::t/vendor/bad needs libgone.so' '%0Alooked in'
}

@test "a file's name cannot forge an annotation, in any format" {
    library libmid.so 'void gone(void); void mid(void) { gone(); }' gone/libgone.so
    program app "$(calls mid)" -lmid "-Wl,-rpath,$PWD" -Wl,-rpath-link,gone
    for name in $'a\n::notice::forged' $'a\r::notice::forged' '::notice::forged' $'\xc2\xa0::notice::forged' \
        'a,line=1::forged%0A' 'a##[error]forged'; do
        cp app "$name"
        run -1 asneeded check --format github "$name"
        equal "$(commands_in "$output")" 1
        [[ ${lines[0]} =~ ^::error\ file=[^:,]+,title=asneeded\ missing:: ]]
        has_no 'forged%0A '
        for format in text json sarif; do
            equal "$(commands_in "$(asneeded check --format $format "$name" 2>&1)")" 0
        done
        equal "$(of_findings .file "$name")" "$name"
        equal "$(commands_in "$(asneeded tree "$name" && asneeded why "$name" libmid)")" 0
        truncate -s 200 "$name"
        run -2 asneeded check --format github "$name"
        equal "$(commands_in "$output")" 1
        has '::error title=asneeded::'
    done
}

@test "text shows C++ names as C++ where c++filt is installed, and JSON keeps the symbol" {
    clang++ -shared -fPIC -xc++ - -o _Z1f <<<'namespace geo { int area(double); } int f() { return geo::area(1); }'
    rules 'forbid undefined'
    for format in text github; do
        run -1 asneeded check --format $format ./_Z1f
        has './_Z1f refers to geo::area(double),'
    done
    equal "$(of_findings '.symbols[]' _Z1f)" _ZN3geo4areaEd
    run -1 env PATH="$BUILD/bin" asneeded check _Z1f
    has 'refers to _ZN3geo4areaEd,'
}

@test "a rule with a typing mistake is an error, or a warning where only the files can show it" {
    program app 'long getrandom(void *, long, int); int main(void) { return getrandom(0, 0, 0); }' -lz
    for limit in GLIBC_2_17 GLIC_2.17 GLBIC_2.17 GLIBC_217 manylinux_2_17 manylinux_2_17_x86_64; do
        run -2 asneeded check --rule "max-version $limit" app
        has 'did you mean "GLIBC_2.17"'
    done
    for name in '^libz' 'libz$' '"lib(z|m)"' 'libz.+'; do
        run -2 asneeded check --rule "deny $name" app
        has 'starts with "re:"'
    done
    run -2 asneeded check --rule 'forbid libldap' app
    has 'did you mean "deny libldap"'

    echo 'WIDGET_1.5 { *; };' >map
    library libwidget.so "$(says widget)" -Wl,--version-script=map
    program app "$(calls widget)" -lwidget "-Wl,-rpath,$PWD"
    run -1 asneeded check --strict --rule 'max-version WIDGT_1.0' app
    has 'that limit has no effect' 'did you mean "WIDGET_1.5"'
    equal "$(findings --rule 'max-version WIDGET_1.0' app)" too-new:libwidget.so
    equal "$(findings --rule 'max-version WIDGT_1.0' --rule 'tolerate unmatched' app)" ''
    equal "$(findings --rule 'max-version GLIBCXX_3.4.19 glibc_2.99 WIDGET_2' app)" ''
}

@test "the commands of the manual's CI jobs fail a bad release, and pass a good one" {
    mapfile -t commands < <(grep -oP '^ +- (run: )?\Kasneeded check .*' "$ROOT/docs/ci.md" | grep -v '|| true')
    equal ${#commands[@]} 3
    mkdir dist good
    cp /bin/true good
    for pair in t:1 good:0; do
        tar -C "${pair%:*}" -czf dist/app.tar.gz .
        for command in "${commands[@]}"; do run "-${pair#*:}" bash -c "$command"; done
    done
}
