#!/usr/bin/env bats
# A library through which alone the stack is executable.
load ../helpers

@test "it stays, until the program asks for such a stack itself or drop names the library" {
    library libold.so "$(says old)" -Wl,-z,execstack
    COMPILER=gcc object main.o 'int apply(int (*f)(int)) { return f(2); }
int main(int count, char **argv) { int add(int n) { return n + count; } return apply(add) != 3; }'
    local line=(main.o -L. "-Wl,-rpath,$PWD" -lold)
    clang "$AS_NEEDED" "${line[@]}" -Wl,-z,noexecstack -o hoisted
    run ! ./hoisted

    asneeded clang "${line[@]}" -Wl,-z,noexecstack "$AS_NEEDED" -o out
    ./out
    run -0 asneeded trim out
    has 'kept libold.so: libold.so needs an executable stack'
    ./out
    asneeded trim --rule 'drop libold' out
    lacks out libold

    asneeded clang "${line[@]}" -Wl,-z,execstack "$AS_NEEDED" -o out
    lacks out libold
    ./out
}
