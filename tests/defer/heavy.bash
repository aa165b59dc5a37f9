# What the tests of `defer` share.
# shellcheck disable=SC2034

# lib/libheavy.so says when it is loaded. main.o calls it if it has an argument. LINE links them.
heavy() {
    library lib/libheavy.so 'int puts(const char *);
        __attribute__((constructor)) static void up(void) { puts("loaded"); }
        int heavy(int n) { return n + 1; }' "$@"
    object main.o 'int puts(const char *); int printf(const char *, ...); int heavy(int);
        int main(int argc, char **argv) { puts("main"); if (argc > 1) printf("%d\n", heavy(41)); return 0; }'
    LINE=(main.o -Llib -lheavy "-Wl,-rpath,$PWD/lib")
    rules 'defer libheavy at call'
}

# The same, with a rule that has no "at".
optional() {
    heavy "$@"
    rules 'defer libheavy'
}

# Sets COMPILER, and ON, which runs a program of that machine.
for_machine() {
    COMPILER=$1-linux-gnu-gcc
    ON=("qemu-${1/powerpc/ppc}" -L "/usr/$1-linux-gnu")
    [[ $1 != "$(uname -m)" ]] || ON=(env)
}

is_deferred() {
    lacks "$1" libheavy
    equal "$("./$1" | xargs)" main
    equal "$("./$1" call | xargs)" 'main loaded 42'
}

# refused TEXT COMMAND...: it fails with that reason, and leaves no file `out`.
refused() {
    run -1 asneeded "${@:2}" -o out
    has 'undeferrable' "$1"
    [[ ! -e out ]]
    equal "$(find . -name '.asneeded*')" ''
}

# Opens its argument, locally unless there is another. Prints its user(), and then whether `heavy` is visible to all.
plugin_host() {
    program host '#include <dlfcn.h>
        #include <stdio.h>
        int main(int argc, char **argv) {
            printf("%d ", ((int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW | (argv[2] ? RTLD_GLOBAL : 0)), "user"))());
            puts(dlsym(RTLD_DEFAULT, "heavy") ? "global" : "local");
        }' -D_GNU_SOURCE "$@"
}

DESTRUCTOR='int printf(const char *, ...);
    int heavy(int); __attribute__((destructor)) static void last(void) { printf("%d\n", heavy(1)); }
    int main(void) {}'
FINALISED='int puts(const char *); static int alive = 1; int heavy(int n) { return alive; }
    __attribute__((destructor)) static void down(void) { alive = 0; puts("down"); }'
