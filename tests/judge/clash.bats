#!/usr/bin/env bats
# A library's calls of its own function that land in another library.
load ../helpers
load ../findings

# libone.so and libtwo.so each call their own `parse`. FLAGS are for the second.
two_definitions() {
    rules 'forbid clash'
    library libone.so "$(says parse one) void one(void) { parse(); }"
    library libtwo.so "int puts(const char *); ${KIND:-} void parse(void) { puts(\"two\"); }
        void two(void) { parse(); }" "$@"
    program app "$(calls two)" -lone -ltwo "-Wl,-rpath,$PWD"
}

@test "the function is named, and each piece of advice ends the finding" {
    two_definitions
    equal "$(./app) $(findings app)" 'one clash:libtwo.so'
    equal "$(findings --rules /dev/null app)" ''
    run -1 asneeded check app
    has 'libtwo.so, which defines and calls parse, but gets that of libone.so' \
        'link libtwo.so with -Wl,-Bsymbolic-functions, or make them static; "keep" libone'
    equal "$(findings --rule 'keep libone' app)" ''
    two_definitions -Wl,-Bsymbolic-functions
    equal "$(./app) $(findings app)" 'two '
    KIND=static two_definitions
    equal "$(./app) $(findings app)" 'two '
}

@test "different versions, protected functions and -Bsymbolic keep the calls apart" {
    for flag in -fvisibility=protected -Wl,-Bsymbolic; do
        two_definitions "$flag"
        equal "$(./app) $(findings app)" 'two '
    done
    two_definitions -Wl,--default-symver
    equal "$(./app) $(findings app)" 'one clash:libtwo.so'
    library libone.so "$(says parse one)" -Wl,--default-symver
    equal "$(./app) $(findings app)" 'two '
}

@test "a weak function, a program's own and an allocator's are meant to be replaced" {
    KIND='__attribute__((weak))' two_definitions
    equal "$(./app) $(findings app)" 'one '
    two_definitions
    program app "$(says parse app) $(calls two)" -ltwo "-Wl,-rpath,$PWD"
    equal "$(./app) $(findings app)" 'app '
    library libmine.so 'void *__libc_malloc(long); void *malloc(long n) { return __libc_malloc(n); }'
    program app 'int main(void) {}' -lmine -lstdc++ "-Wl,-rpath,$PWD"
    equal "$(findings app)" ''
}

@test "libc takes the calls of a library that loads after it" {
    rules 'forbid clash'
    library liblow.so 'int getpid(void) { return 0; } int low(void) { return !!getpid(); }'
    library libmid.so 'int low(void); int mid(void) { return low(); }' -llow "-Wl,-rpath,$PWD"
    program app 'int mid(void); int main(void) { return mid(); }' -lmid "-Wl,-rpath,$PWD"
    run -1 ./app
    run -1 asneeded check app
    has 'getpid, but gets that of libc.so.6'
    has_no '"keep" libc'
}
