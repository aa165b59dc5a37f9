#!/usr/bin/env bats
# `drop` removes a library that a plugin uses, if the plugin's host supplies it.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    API='int none; int create(void) { return none; }'
    OPEN='void *dlopen(const char *, int), *dlsym(void *, const char *);
        int main(int count, char **words) { void *h = dlopen(words[1], 2); return h ? ((int (*)(void))dlsym(h, "init"))() : 9; }'
    library py/libpython9.so.1 "$API int extra(void) { return 0; }"
    program bin/static "$API $OPEN" -rdynamic
    program bin/shared "$OPEN" py/libpython9.so.1 "-Wl,-rpath,$PWD/py"
    object ext.o 'extern int none; int create(void); int init(void) { return create() + none; }'
}

# link RULE...
link() {
    rules "$@"
    asneeded clang -shared ext.o py/libpython9.so.1 -o ext.so
}

@test "the entry goes if the host defines the symbols or loads the library, and the plugin then runs in both" {
    link 'drop libpython*'
    needs ext.so libpython9
    run -9 bin/static ./ext.so
    for host in bin/static bin/shared static; do
        PATH=$PWD/bin:$PATH link 'drop libpython*' "host $host"
        lacks ext.so libpython9
        bin/static ./ext.so
        bin/shared ./ext.so
    done
}

@test "the entry stays under a catch-all, with a library or no file for a host, and if the host lacks a symbol" {
    library libhost.so "$API"
    for lines in 'drop *|host bin/static' 'drop lib*|host bin/shared' 'drop libpython*|host libhost.so' \
        'drop libpython*|host nowhere' 'drop libpython*|require libpython9|host bin/static'; do
        IFS='|' read -ra lines <<<"$lines"
        link "${lines[@]}"
        needs ext.so libpython9
    done
    object ext.o 'int create(void), extra(void); int init(void) { return create() + extra(); }'
    link 'drop libpython*' 'host bin/static'
    needs ext.so libpython9
}
