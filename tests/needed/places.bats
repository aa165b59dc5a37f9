#!/usr/bin/env bats
# At a link, a library may not be installed yet. The run paths then have to tell where it will be found.
load ../helpers

# line FIRST SECOND: libidle and libused, with these run paths, both need libbase.
line() {
    library build/libbase.so "$(says base build)"
    library libidle.so 'void base(); void idle(void) { base(); }' -Lbuild -lbase "-Wl,--enable-new-dtags,-rpath,$1"
    library libused.so 'void base(); void used(void) { base(); }' -Lbuild -lbase "-Wl,--enable-new-dtags,-rpath,$2"
    object main.o "$(calls used)"
    LINE=(main.o -L. "-Wl,-rpath,$PWD" "-Wl,-rpath-link,build" -lidle -lused)
}

install_in() {
    local dir
    for dir; do library "$dir/libbase.so" "$(says base "$dir")"; done
}

@test "an entry stays if the next user would search other directories first" {
    local second
    for second in "$PWD/b:$PWD/a" "$PWD/c:$PWD/a:$PWD/b"; do
        rm -rf a b c
        line "$PWD/a:$PWD/b" "$second"
        clang "$AS_NEEDED" "${LINE[@]}" -o hoisted
        asneeded clang "${LINE[@]}" "$AS_NEEDED" -o out
        install_in a b c
        equal "$(./out)" a
        [[ $(./hoisted) != a ]]
    done
}

@test "a directory is the same however it is spelt, for drop and for defer" {
    line "$PWD/a" "$PWD/./a/"
    asneeded clang "${LINE[@]}" "$AS_NEEDED" -o dropped
    lacks dropped libidle
    object main.o "$(calls used idle)"
    rules 'defer libidle'
    asneeded clang "${LINE[@]}" -o deferred
    lacks deferred libidle
    install_in a
    equal "$(./dropped) $(./deferred | xargs)" 'a a a'
}
