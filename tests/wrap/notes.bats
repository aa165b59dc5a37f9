#!/usr/bin/env bats
# What the wrapper says of a line that it cannot repair. No rules are needed for it.
load ../helpers

@test "a symbol that only an indirect library defines gets the word to add, on every linker" {
    library libterm.so.6 "$(says keys)"
    library libscreen.so 'void keys(void); void draw(void) { keys(); }' ./libterm.so.6 "-Wl,-rpath,$PWD" -lm
    object main.o "$(calls draw keys)"
    line=(main.o -L. "-Wl,-rpath,$PWD" -lscreen -o out)
    run -1 asneeded clang "${line[@]}"
    has "add $PWD/libterm.so.6"
    ln -s libterm.so.6 libterm.so
    for linker in "${LINKERS[@]}"; do
        for way in '' run; do
            run -1 asneeded ${way:+run} /usr/bin/clang -fuse-ld="$linker" "${line[@]}"
            has 'note: main.o uses keys, which libterm.so.6 defines; but only libscreen.so needs' 'add -lterm'
        done
        clang -fuse-ld="$linker" "${line[@]}" -lterm
    done
    object main.o 'double cos(double); void draw(void); int main(int n, char **argv) { draw(); return cos(n); }'
    run -1 asneeded clang -fuse-ld=lld "${line[@]}"
    has 'add -lm'
}

@test "what the compiler adds, or the line allows, is not blamed for another failure" {
    library libscreen.so "$(says draw)" -lm
    object main.o 'double cos(double); int puts(); void absent(); int main(int n, char **argv) { absent(); puts(""); return cos(n); }'
    run -1 asneeded clang++ main.o -L. -lscreen -o out
    has_no asneeded
    cp main.o again.o
    run -1 asneeded clang -shared main.o again.o -L. -lscreen -o out
    has_no asneeded
}

@test "an empty --whole-archive pair beside an archive is a warning, and its advice works" {
    object hook.o 'int puts(); __attribute__((constructor)) static void hook(void) { puts("hook"); }'
    ar rc libhook.a hook.o
    object main.o "$(calls)"
    pair=('-Wl,--whole-archive' '-Wl,--no-whole-archive')
    for way in '' run; do
        run -0 asneeded ${way:+run} /usr/bin/gcc main.o -L. -lhook "${pair[@]}" -o out
        has 'warning: out: nothing stands between --whole-archive' -lhook '-Wl,--whole-archive,-lNAME,--no-whole-archive'
        equal "$(./out)" ''
        run -0 asneeded ${way:+run} /usr/bin/gcc main.o -L. -Wl,--whole-archive,-lhook,--no-whole-archive "${pair[@]}" -o out
        equal "$output$(./out)" hook
        run -0 asneeded ${way:+run} /usr/bin/gcc main.o -lm "${pair[@]}" -o out
        equal "$output" ''
    done
    run -0 asneeded gcc main.o -L. -lhook "${pair[@]}" -o conftest
    equal "$output" ''
}

@test "a group that libtool has moved away from its libraries is named if the link fails, and only then" {
    object a.o 'void b(void); void a(void) { b(); }'
    object b.o "$(says b)"
    ar rc liba.a a.o
    ar rc libb.a b.o
    object main.o "$(calls a)"
    run -1 asneeded gcc main.o -L. -lb -la '-Wl,-(' '-Wl,-)' -o out
    has 'note: nothing stands between --start-group and --end-group'
    run -0 asneeded gcc main.o -L. -la -lb -Wl,--start-group,--end-group -o out
    equal "$output" ''
    run -1 asneeded gcc main.o -L. -lb -la -o out
    has_no asneeded
}
