#!/usr/bin/env bats
# The note that follows a failed link.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

@test "a failed link is told of an older copy that an earlier -L picked" {
    library old/libused.so "$(says other)"
    rules 'deny libcuda'
    for linker in "${LINKERS[@]}"; do
        run -1 asneeded clang -fuse-ld="$linker" -Lold "${ORDINARY[@]}" -o out
        has 'note: main.o uses used, which ./libused.so defines; but an earlier -L gives old/libused.so'
    done
    object bad.o "$(calls absent)"
    run -1 asneeded clang bad.o -Lold "${ORDINARY[@]:1}" -o out
    has_no asneeded:
}

@test "a failed link is told of an underlinked library that has lost its support" {
    library libleaning.so 'void idle(void); void leaning(void) { idle(); }'
    library libused.so "$(says used)" -lidle "-Wl,-rpath,$PWD"
    object both.o "$(calls used leaning)"
    rules 'deny libcuda'
    asneeded clang both.o -L. -lused -lleaning -o out
    library libused.so "$(says used)"
    run -1 asneeded clang both.o -L. -lused -lleaning -o out
    has 'note: libleaning.so is underlinked: it uses idle but does not list ./libidle.so'
}

@test "a link that fails gets no note about an undefined name that its line allows" {
    library libunder.so 'void idle(void); void under(void) { idle(); }'
    library old/libused.so 'int old;'
    object again.o "$(calls used)"
    rules 'deny libcuda*'
    run -1 asneeded clang -shared main.o again.o -Lold -L. -lused -lunder -o out
    has_no note:
    run -1 asneeded clang main.o again.o -L. -lused -lunder -Wl,--allow-shlib-undefined -o out
    has_no note:
    run -1 asneeded clang main.o -L. -lused -lunder -o out
    has 'note: libunder.so is underlinked'
    for flag in -Wl,-z,defs -Wl,--no-undefined; do
        run -1 asneeded clang -shared main.o -Lold -L. -lused $flag -o out
        has 'note: main.o uses used' 'an earlier -L'
    done
}

@test "a linker that does not search the system's directories gets the -rpath-link that cures it" {
    library libpack.so 'const char *zlibVersion(void); void pack(void) { zlibVersion(); }' -lz
    object pack.o "$(calls pack)"
    mkdir empty
    script compat/ld "exec ld.bfd --sysroot='$PWD/empty' \"\$@\""
    run -1 asneeded gcc -B compat pack.o -L. -lpack -o out
    has 'note: this linker does not search' libz.so.1
    gcc -B compat pack.o -L. -lpack -o out "${lines[-1]##* }"
    for cause in pack.o -onowhere/out; do
        run -1 asneeded gcc pack.o -L. -lpack "$cause"
        has_no note:
    done
}
