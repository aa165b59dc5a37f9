# Runs the examples of the manual. A block is known by its page and the anchor of its heading, as in
# docs/tools.md#trim. The blocks under one heading run in order, in a directory of their own.
# shellcheck shell=bash disable=SC2016

# The sections that tests/slow/manual.bats runs, because they need more than the default compilers and linkers.
SLOW_SECTIONS=(
    'docs/auditing.md#draw-the-libraries'
    'docs/builds.md#autotools'
    'docs/builds.md#cmake'
    'docs/builds.md#meson'
    'docs/builds.md#flags-from-another-compiler'
    'docs/builds.md#cross-builds'
    'docs/builds.md#scons'
    'docs/builds.md#run-check-from-ctest'
    'docs/ci.md#gate-a-release'
    'docs/ci.md#accept-known-findings-with-a-baseline'
    'docs/deferring.md#start-faster'
    'docs/packages.md#a-wheel'
    'docs/packages.md#a-deb-rpm-or-tar-file'
    'docs/packages.md#paths-that-only-the-build-machine-has'
    'docs/packages.md#a-conda-package-file'
    'docs/presets.md#apply-a-preset-to-a-finished-program'
)

# The sections that another file tests: the section, its number of blocks, and that file.
TESTED_ELSEWHERE=(
    'README.md#install 2 tests/slow/manual.bats'
    'docs/builds.md#debian 1 tests/slow/cmake.bats'
    'docs/builds.md#conda 4 tests/conda/recipes.bats'
    'docs/builds.md#cargo 1 tests/slow/languages.bats'
    'docs/builds.md#go 1 tests/slow/languages.bats'
    'docs/builds.md#setuptools 1 tests/slow/languages.bats'
    'docs/builds.md#easybuild 1 tests/conda/easybuild.bats'
    'docs/ci.md#github-actions 2 tests/conda/releases.bats'
    'docs/ci.md#gitlab-ci 1 tests/conda/releases.bats'
    'docs/installing.md#from-source 1 tests/slow/manual.bats'
    'docs/presets.md#build-a-cuda-program-that-runs-without-cuda 1 tests/conda/optional-cuda.bats'
    'docs/presets.md#write-a-preset 2 tests/slow/presets.bats'
)

# The pages for users. Those for developers have no examples to paste.
user_pages() (
    cd "$ROOT" && printf '%s\n' README.md CHANGELOG.md docs/*.md | grep -vE '/(code|measurements|CONTRIBUTING)\.md'
)

# For awk: keeps `anchor` at the anchor that GitHub gives the last heading, and `fenced` true inside a block.
TRACK_HEADINGS='
    /^ *```/ { fenced = !fenced }
    !fenced && /^#+ / { anchor = tolower($0); sub(/^#+ /, "", anchor); gsub(/[^a-z0-9_ -]/, "", anchor); gsub(/ /, "-", anchor) }'

# blocks PAGE...: prints "SECTION LANGUAGE LINE" for each block of code.
blocks() (
    cd "$ROOT" && awk "$TRACK_HEADINGS"'
        fenced && /^ *```/ { sub(/^ *```/, ""); print FILENAME "#" anchor, ($0 == "" ? "none" : $0), FNR }' "$@"
)

# block_at SECTION LINE: the text of the block that opens at that line.
block_at() { sed -n "$(($2 + 1)),\${/^ *\`\`\`/q;p}" "$ROOT/${1%#*}"; }

# block_in SECTION LANGUAGE: the text of the first such block.
block_in() { block_at "$1" "$(blocks "${1%#*}" | awk -v wanted="$1 $2" '$1 " " $2 == wanted { print $3; exit }')"; }

# Runs the first shell block under this heading of docs/builds.md.
manual() {
    local commands
    commands=$(block_in "docs/builds.md#${1,,}" sh)
    [[ $commands ]] && sh -ec "$commands"
}

# Runs the commands of a console block, and prints each with its output, as the block does. Where the block
# shows a file with cat and there is no such file, the file is written as shown, as a reader would write it.
transcript() {
    local -a lines
    local index line script='' file=''
    mapfile -t lines <<<"$1"
    for index in "${!lines[@]}"; do
        line=${lines[index]}
        if [[ $line != '$ '* ]]; then
            [[ ! $file ]] || printf '%s\n' "$line" >>"$file"
            continue
        fi
        file=''
        [[ ! $line =~ ^\$\ cat\ ([^ ]+)$ || -e ${BASH_REMATCH[1]} ]] || file=${BASH_REMATCH[1]}
        script+="status=\$?; printf '%s\n' ${line@Q}; (exit \$status); ${line#\$ }"
        # A command for which the block shows no output has to succeed.
        [[ ${lines[index + 1]-\$ } != '$ '* ]] || script+=' || echo "exit status $?"'
        script+=$'\n'
    done
    bash -c "$script" 2>&1 </dev/null | sed "s,$PWD,/home/me,g"
}

# as_shown BLOCK: "..." stands for any lines if it is alone on its line, and otherwise for any text within the line.
as_shown() {
    local actual line pattern=''
    actual=$(transcript "$1")
    while IFS= read -r line; do
        if [[ $line =~ ^\ *\\\.\\\.\\\.$ ]]; then
            pattern+=$'(.*\n)?'
        else
            pattern+=${line//'\.\.\.'/$'[^\n]*'}$'\n'
        fi
    done < <(printf '%s\n' "$1" | sed 's/[][\.*^$+?(){}|]/\\&/g')
    [[ $actual$'\n' =~ ^$pattern$ ]] || fail "$(diff -u --label shown --label actual <(echo "$1") <(echo "$actual"))"
}

# run_section SECTION: runs its console and sh blocks in a new directory. If the test file has a function named
# as the section, such as given_tools_trim, it first writes the files that the text takes for granted.
run_section() {
    local section language line name=${1#docs/} count=0
    name=given_${name/.md#/_}
    name=${name//-/_}
    mkdir "$BATS_TEST_TMPDIR/$name" && cd "$BATS_TEST_TMPDIR/$name" || return
    if declare -F "$name" >/dev/null; then "$name" || return; fi
    while read -r section language line; do
        [[ $section == "$1" ]] || continue
        case $language in
        console) as_shown "$(block_at "$section" "$line")" ;;
        sh) HOME=$PWD sh -ec "$(block_at "$section" "$line")" </dev/null ;;
        *) continue ;;
        esac || fail "the block at ${section%#*}:$line does not work as shown" || return
        count=$((count + 1))
    done < <(blocks "${1%#*}")
    ((count)) || fail "$1 has no example"
}

# readme_works DIRECTORY: the README's examples, with the asneeded that is in that directory.
readme_works() (
    local section sections
    PATH=$1:$PATH
    equal "$(command -v asneeded)" "$1/asneeded" || exit
    mapfile -t sections < <(blocks README.md | awk '$2 == "console" { print $1 }' | uniq)
    ((${#sections[@]})) || fail 'the README has no example' || exit
    for section in "${sections[@]}"; do run_section "$section" || exit; done
)

is_slow() { [[ " ${SLOW_SECTIONS[*]} " == *" $1 "* ]]; }
is_tested_elsewhere() { [[ " ${TESTED_ELSEWHERE[*]} " == *" $1 "* ]]; }

# The library libsensor.so, and main.c, which prints its count of sensors.
sensor() {
    library libsensor.so 'int sensor_count(void) { return 2; }' &&
        printf '%s\n' '#include <stdio.h>' 'int sensor_count(void);' \
            'int main(void) { printf("%d sensors\n", sensor_count()); }' >main.c
}

# uses_zlib FILE [FLAGS...]: a program.
uses_zlib() { program "$1" 'char *zlibVersion(void); int main(void) { return !zlibVersion(); }' -lz "${@:2}"; }
