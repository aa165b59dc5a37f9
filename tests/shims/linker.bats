#!/usr/bin/env bats
# asneeded in the linker's place.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    SHIMS=-B$BUILD/libexec/asneeded
}

@test "asneeded-ld repairs and judges a linker's own command line" {
    echo '-L. -lused -l idle --as-needed' >libs
    asneeded-ld -shared main.o @libs -o out.so
    equal "$(needed out.so)" libused.so
    rules 'deny libused'
    run -1 asneeded-ld -shared main.o @libs -o out.so
    [[ ! -e out.so ]]
}

@test "the shims repair a link through each linker's name, behind both drivers" {
    echo "${ORDINARY[@]}" >args
    for linker in -O0 "${LINKERS[@]/#/-fuse-ld=}"; do
        clang "$SHIMS" "$linker" "${ORDINARY[@]}" "$AS_NEEDED" -o out
        lacks out libidle
        equal "$(./out)" used
        gcc "$SHIMS" "$linker" -fsanitize=undefined @args "$AS_NEEDED" -o out
        lacks out libidle
    done
    gcc -fsanitize=undefined @args "$AS_NEEDED" -o control
    needs control libidle
}

# bats test_tags=tools
@test "the driver's own brackets are not taken for flags that libtool has moved" {
    for driver in clang clang++ 'gcc -fsanitize=undefined' 'clang -fsanitize=address'; do
        read -ra words <<<"$driver"
        "${words[@]}" "${ORDINARY[@]}" -o control
        run -0 "${words[@]}" "$SHIMS" "${ORDINARY[@]}" -o out
        equal "$output" ''
        needs out libidle
        cmp control out
    done
    clang -fsanitize=address "$SHIMS" "${ORDINARY[@]}" "$AS_NEEDED" -o out
    lacks out libidle
}

@test "under both wrappers a link is edited, judged and logged once" {
    rules 'warn deny libused'
    ASNEEDED_LOG=log run -0 asneeded clang "$SHIMS" "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$(grep -c warning <<<"$output") $(wc -l <log)" '1 1'
    lacks out libidle
}

# bats test_tags=tools
@test "behind a cross gcc the shim finds the cross linker" {
    rules 'warn deny libc'
    calls >main.c
    run -0 aarch64-linux-gnu-gcc "$SHIMS" main.c -o out
    has 'needs libc.so.6'
    qemu-aarch64 -L /usr/aarch64-linux-gnu out
}
