#!/usr/bin/env bats
# Two libraries that register with a third.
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
    clang "$LATE" "${line[@]}" -o hoisted
    equal "$(./written | xargs), $(./hoisted | xargs)" 'first second, second first'
    run -0 env ASNEEDED_VERBOSE=1 asneeded clang "${line[@]}" "$LATE" -o out
    has 'both can call into libcore.so'
    equal "$(./out | xargs)" 'first second'
}
