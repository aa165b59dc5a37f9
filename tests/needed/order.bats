#!/usr/bin/env bats
# Libraries whose constructors or exit handlers would change places.
load ../helpers

@test "an entry stays if they would register in the other order" {
    local name here=-Wl,-rpath,$PWD
    library libcore.so 'int puts(const char *); void enrol(const char *name) { puts(name); }'
    for name in first second; do
        library lib$name.so "void enrol(const char *); void $name(void) {}
__attribute__((constructor)) static void start(void) { enrol(\"$name\"); }" -lcore "$here"
    done
    library libuser.so 'void second(void); void user(void) { second(); }' -lsecond "$here"
    object main.o "$(calls first user)"
    local line=(main.o -L. "$here" -lsecond -luser -lfirst)
    clang "${line[@]}" -o written
    clang "$AS_NEEDED" "${line[@]}" -o hoisted
    equal "$(./written | xargs), $(./hoisted | xargs)" 'first second, second first'
    run -0 env ASNEEDED_VERBOSE=1 asneeded clang "${line[@]}" "$AS_NEEDED" -o out
    has 'both can call into libcore.so'
    equal "$(./out | xargs)" 'first second'
}

@test "an entry stays if its exit handler would run early once the program opens it by name" {
    library libcodec.so 'int puts(const char *), atexit(void (*)(void)); static void end(void) { puts("codec"); }
__attribute__((constructor)) static void start(void) { atexit(end); } void codec(void) {}'
    object main.o '#include <dlfcn.h>
int puts(const char *), atexit(void (*)(void)); static void end(void) { puts("main"); }
int main(void) { atexit(end); return !dlopen("libcodec.so", RTLD_LAZY); }'
    local line=(main.o -L. "-Wl,-rpath,$PWD" -lcodec)
    clang "$AS_NEEDED" "${line[@]}" -o hoisted
    equal "$(./hoisted | xargs)" 'codec main'
    asneeded clang "${line[@]}" "$AS_NEEDED" -o out
    equal "$(./out | xargs)" 'main codec'
}
