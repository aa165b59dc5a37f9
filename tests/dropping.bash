# Links a line three ways on every linker: as written, with a plain hoist, and through asneeded.

setup_dropping() {
    isolate "$BATS_TEST_TMPDIR"
    library libidle.so "$(says idle)"
    program host '#include <dlfcn.h>
int main(void) { void *h = dlopen("./out", RTLD_NOW); return h ? ((int (*)(void))dlsym(h, "main"))() : 9; }'
}

# Prints what the linked program does, or that there is none.
behaviour() {
    rm -f out
    if ! "$@" -o out 2>/dev/null; then
        echo 'no link'
    elif [[ " $* " == *' -shared '* ]]; then
        ./host 2>/dev/null || echo 'no run'
    else
        ./out 2>/dev/null || echo 'no run'
    fi
}

# survives EXPECTED ARGS...: a plain hoist must go wrong on some linker, and asneeded on none.
survives() {
    local linker strip broken=${HARMLESS:-0}
    local driver=${DRIVER:-clang} line=(-L. "-Wl,-rpath,$PWD" -lidle "${@:2}" "$AS_NEEDED")
    for linker in "${LINKERS[@]}"; do
        equal "$(behaviour "$driver" -fuse-ld="$linker" "${line[@]}" | xargs)" "$1"
        [[ $(behaviour "$driver" -fuse-ld="$linker" "$AS_NEEDED" "${line[@]}" | xargs) == "$1" ]] || broken=1
        for strip in -O0 -s; do
            equal "$linker $(behaviour asneeded "$driver" -fuse-ld="$linker" $strip "${line[@]}" | xargs)" "$linker $1"
            lacks out libidle
        done
    done
    ((broken)) || fail 'a plain hoist does not break this line'
    equal "$(ls -A "$TMPDIR")" ''
}
