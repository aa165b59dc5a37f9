#!/usr/bin/env bats
load ../helpers
load ../binutils

@test "binutils loses libsframe, with equal configure results and one run of the linker for each link" {
    unpack_binutils
    build_binutils plain clang 3>&- &
    ASNEEDED_LOG=$PWD/links.json build_binutils wrapped asneeded-cc
    wait $!
    for library in opcodes/.libs/libopcodes.so libctf/.libs/libctf.so; do
        needs plain/$library libsframe
        lacks wrapped/$library libsframe
    done
    mapfile -t headers < <(cd plain && find . -name config.h)
    ((${#headers[@]} >= 5))
    for header in "${headers[@]}"; do cmp "plain/$header" "wrapped/$header"; done
    equal "$(jq -c -s 'map(select(.kind == "link").links) | unique' links.json)" '[1]'
    jq -e -s 'map(select(.probe == false and .edits != [])) | length >= 2' links.json

    program user 'int printf(const char *, ...); const char *ctf_errmsg(int); void *disassembler(int, int, long, void *);
int main(void) { return printf("%s %d", ctf_errmsg(2), !disassembler(0, 0, 0, 0)) < 0; }' \
        wrapped/{opcodes/.libs/libopcodes,libctf/.libs/libctf}.so
    equal "$(LD_BIND_NOW=1 LD_LIBRARY_PATH=$(echo wrapped/*/.libs | tr ' ' :) ./user)" 'No such file or directory 1'
}
