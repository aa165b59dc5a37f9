#!/usr/bin/env bats
# Three builds of binutils: plain, as a dry run, and wrapped.
load ../helpers
load ../binutils
load ../whole-build

LIBRARIES=(opcodes/.libs/libopcodes.so libctf/.libs/libctf.so)

# libtool writes the build's directory into its outputs, so the first two take turns in one.
setup_file() {
    isolate "$BATS_FILE_TMPDIR"
    unpack_binutils
    rules 'include no-cuda'
    ASNEEDED_LOG=$PWD/wrapped.json build_binutils wrapped asneeded-cc 3>&- &
    build_binutils build clang
    mv build plain
    (eval "$(asneeded env)" && ASNEEDED_DRY_RUN=1 ASNEEDED_LOG=$PWD/dry.json build_binutils build clang)
    mv build dry
    wait $!
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ln -s "$BATS_FILE_TMPDIR"/work/{plain,dry,wrapped}* .
}

# works_with DIR: a program calls into the two libraries of that build.
works_with() {
    local -x LD_LIBRARY_PATH
    LD_LIBRARY_PATH=$(echo "$1"/*/.libs | tr ' ' :)
    program user 'int printf(const char *, ...); const char *ctf_errmsg(int); void *disassembler(int, int, long, void *);
int main(void) { return printf("%s %d", ctf_errmsg(2), !disassembler(0, 0, 0, 0)) < 0; }' "${LIBRARIES[@]/#/$1/}"
    equal "$(LD_BIND_NOW=1 ./user)" 'No such file or directory 1'
}

@test "binutils loses libsframe, with equal configure results, one run of the linker and no warning" {
    for library in "${LIBRARIES[@]}"; do
        needs "plain/$library" libsframe
        lacks "wrapped/$library" libsframe
    done
    mapfile -t headers < <(cd plain && find . -name config.h)
    ((${#headers[@]} >= 5))
    for header in "${headers[@]}"; do cmp "plain/$header" "wrapped/$header"; done
    mostly_once wrapped.json
    said_nothing wrapped/log wrapped/*/config.log
    works_with wrapped
}

@test "a dry run gives the plain build's files, byte for byte, and its report names libsframe" {
    # These two hold PATH and the names of temporary files.
    diff -r --exclude=config.log --exclude=log plain/ dry/
    run -0 asneeded report --format json dry.json
    equal "$(jq -r '.dropped[] | select(.library | startswith("libsframe")).outputs[]' <<<"$output" |
        grep -oE 'lib(ctf|opcodes)[.-]' | tr -d .- | sort -u | xargs)" 'libctf libopcodes'
    run -0 asneeded report dry.json
    has 'This was a dry run' $'Would be dropped:\n' libsframe.so.0 libopcodes libctf
}

@test "after trim, the plain build's libraries need what the wrapped build's do" {
    cp -a plain/ trimmed
    # Only the lists: the run paths of the two builds lead into their own directories.
    changes() { asneeded diff --format json "wrapped/$1" "trimmed/$1" | jq -c '[.compared, (.files[] | .gained[], .lost[])]'; }
    for library in "${LIBRARIES[@]}"; do [[ $(changes "$library") == *libsframe* ]]; done
    asneeded trim --library-path "$(echo trimmed/*/.libs | tr ' ' :)" "${LIBRARIES[@]/#/trimmed/}"
    for library in "${LIBRARIES[@]}"; do
        equal "$(changes "$library")" '[1]'
        equal "$(needed "trimmed/$library")" "$(needed "wrapped/$library")"
    done
    works_with trimmed
}
