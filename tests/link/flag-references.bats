#!/usr/bin/env bats
# References that a flag or a linker script makes or redirects, so that no object shows them.
load ../helpers
load ../dropping

setup() { setup_dropping; }

WEAK_FOO='int puts(const char *); __attribute__((weak)) void foo(void);
int main(void) { if (foo) foo(); else puts("none"); return 0; }'

# libplugin.so and libspare.a both define `anchor`, and say so when they are loaded.
anchors() {
    local code='int puts(const char *); int anchor; __attribute__((constructor)) static void c(void)'
    library libplugin.so "$code { puts(\"plugin\"); }"
    object spare.o "$code { puts(\"member\"); }"
    ar rcs libspare.a spare.o
    object main.o 'int main(void) { return 0; }'
}

@test "a wrapped symbol keeps the library that a later archive would replace" {
    library libfoo.so "$(says __wrap_foo shared) $(says foo shared)"
    object alt.o "$(says __wrap_foo archive) $(says foo archive)"
    ar rcs libalt.a alt.o
    for name in foo __real_foo; do
        object main.o "$(calls $name)"
        survives shared -lfoo main.o libalt.a -Wl,--wrap=foo
    done
}

@test "a reference that is wrapped does not hold its library in its place" {
    library libfoo.so "$(says foo) $(says bar shared) $(says last)"
    object alt.o "$(says bar archive)"
    ar rcs libalt.a alt.o
    object wrapper.o "$(says __wrap_foo wrapped)"
    object first.o 'void foo(void); void first(void) { foo(); }'
    object main.o "$(calls first bar last)"
    survives 'wrapped shared last' wrapper.o first.o -lfoo main.o libalt.a -lfoo -Wl,--wrap=foo
}

# bats test_tags=long
@test "a wrapped weak reference keeps its library" {
    library libfoo.so "$(says __wrap_foo)"
    echo "$WEAK_FOO" >main.c
    clang -c -fPIC main.c
    survives __wrap_foo main.o -lfoo -Wl,--wrap,foo
    survives __wrap_foo -fPIC main.c -lfoo -Wl,--wrap,foo
}

@test "a library that only a wrapped name could have used still goes" {
    library libfoo.so "$(says foo)"
    object main.o "$(says own) $(calls own)"
    HARMLESS=1 survives own main.o -lfoo -Wl,--wrap=foo
    lacks out libfoo
}

# bats test_tags=long
@test "a library stays if -u names a symbol of it, and the wrapper says so" {
    anchors
    survives plugin main.o -lplugin -u anchor
    survives plugin main.o -lplugin libspare.a -Wl,--undefined=anchor
    for linker in "${LINKERS[@]}"; do
        ASNEEDED_VERBOSE=1 run -0 asneeded clang -fuse-ld="$linker" main.o -L. -lplugin -u anchor "$AS_NEEDED"
        has 'kept libplugin.so: the command line asks for anchor'
    done
    rules 'deny libplugin'
    run -1 asneeded clang main.o -L. -lplugin -u anchor "$AS_NEEDED"
    has 'the command line asks for anchor'
    has_no 'nothing uses it'
}

@test "-u does not hold a library if an object defines the symbol" {
    library libother.so "$(says own other)"
    object main.o "$(says own) $(calls own)"
    HARMLESS=1 survives own main.o -lother -u own
    lacks out libother
}

@test "a linker script's EXTERN counts as -u does" {
    anchors
    mkdir scripts
    echo '/* EXTERN(idle) */ EXTERN(anchor) SECTIONS { .x : { *(.x) } } INSERT AFTER .text;' >scripts/extra.ld
    # gold and mold have no INSERT.
    local LINKERS=(bfd lld)
    survives plugin main.o -lplugin libspare.a -Wl,-T,scripts/extra.ld
    survives plugin main.o -lplugin -Lscripts -Wl,-T,extra.ld
}

@test "a weak reference keeps its library in a member that only --defsym brings in" {
    library libfoo.so "$(says foo)"
    object member.o "${WEAK_FOO/main/start}" -fno-pic
    ar rcs libstart.a member.o
    object main.o "$(calls alias)"
    # mold takes no member for --defsym.
    local LINKERS=(bfd gold lld)
    survives foo -no-pie -Wl,--defsym=alias=start main.o libstart.a -lfoo
}

@test "an object after --start-lib counts as an archive member" {
    library libasker.so 'void helper(void); void asks(void) { helper(); }'
    object member.o "$(says helper) $(says foo)"
    object main.o "$WEAK_FOO"
    # GNU ld has no such flag.
    local LINKERS=(gold lld mold)
    survives foo main.o -lasker -Wl,--start-lib member.o -Wl,--end-lib
}

@test "a wrapper that nothing calls is no reason for a library to stay" {
    library libfoo.so "$(says foo)"
    object wrapper.o "$(says __wrap_foo)"
    ar rcs libwrapper.a wrapper.o
    object main.o "$(says own) $(calls own)"
    # lld takes the member just because libfoo defines the name.
    equal "$(behaviour asneeded clang -fuse-ld=lld main.o libwrapper.a -L. -lfoo \
        "-Wl,--wrap=foo,-rpath,$PWD" "$AS_NEEDED")" own
    lacks out libfoo
}
