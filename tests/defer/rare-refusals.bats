#!/usr/bin/env bats
# Refusals that few real files meet. Each test shows that the program works as written, and that `warn defer` keeps it so.
# shellcheck disable=SC2016
load ../helpers

# kept_working LIBRARY TEXT ARGUMENT...: the link of ./app, for which deferring LIBRARY is refused with TEXT.
kept_working() {
    local line=(clang "${@:3}" -L. "-Wl,-rpath,$PWD" -o app) expected
    "${line[@]}"
    expected=$(./app)
    run -1 asneeded run --rule "defer $1" -- "${line[@]}"
    has "$2"
    asneeded run --rule "warn defer $1" -- "${line[@]}" 2>/dev/null
    needs app "$1"
    equal "$(./app)" "$expected"
}

@test "a line with --wrap=dlsym is refused, and links with at call as the message says" {
    library libopt.so "$(says opt)"
    object main.o 'void opt(void), *dlsym(void *, const char *); int main(void) { opt(); return !dlsym(0, "puts"); }'
    object wrapper.o 'void *__real_dlsym(void *, const char *);
void *__wrap_dlsym(void *handle, const char *name) { return __real_dlsym(handle, name); }'
    local line=(main.o wrapper.o -lopt '-Wl,--wrap=dlsym')
    kept_working libopt 'at call' "${line[@]}"
    asneeded run --rule 'defer libopt at call' -- clang "${line[@]}" -L. "-Wl,-rpath,$PWD" -o app
    lacks app libopt
    equal "$(./app)" opt
}

@test "the addresses of two versions of one function cannot both be bound later" {
    echo 'V1 { local: one; two; }; V2 {} V1;' >versions
    library libopt.so 'int one(void) { return 1; } int two(void) { return 2; }
__asm__(".symver one, f@V1"); __asm__(".symver two, f@@V2");' -Wl,--version-script=versions
    object main.o 'int printf(const char *, ...), f(void), old(void); __asm__(".symver old, f@V1");
int (*volatile both[])(void) = {old, f}; int main(void) { printf("%d%d\n", both[0](), both[1]()); }'
    kept_working libopt 'f@V1 by .symver' main.o -lopt
    equal "$(./app)" 12
}

@test "trim does not defer a variable that another library's constructor reads through the file's copy of a template" {
    local shared='extern "C" int value; template <class T> T get() { return value; }' name
    library libopt.so 'int value = 7;'
    echo "$shared extern \"C\" int file() { return get<int>(); }" >file.cpp
    echo "$shared static int seen = get<int>(); extern \"C\" int early() { return seen; }" >early.cpp
    for name in file early; do clang++ -shared -fPIC $name.cpp -L. -lopt -Wl,-rpath,'$ORIGIN' -o lib$name.so; done
    program app 'int printf(const char *, ...), file(void), early(void);
int main(void) { printf("%d%d\n", file(), early()); }' -lfile -learly -Wl,-rpath,'$ORIGIN'
    equal "$(./app)" 77
    rules '[libfile.so]' 'warn defer libopt'
    run -0 asneeded trim --defer .
    has 'before value is bound'
    equal "$(./app)" 77
}

@test "trim does not defer a library that the run path gives from a glibc-hwcaps directory" {
    [[ $(uname -m) == x86_64 ]] || skip 'the directory is for x86-64'
    library lib/libopt.so "$(says opt baseline)"
    library lib/glibc-hwcaps/x86-64-v2/libopt.so "$(says opt tuned)"
    program app "$(calls opt)" -Llib -lopt -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib'
    run -0 --separate-stderr asneeded trim --defer --rule 'warn defer libopt' --format json app
    output=$(jq -c '.files[].kept[]' <<<"$output")
    has libopt.so undeferrable glibc-hwcaps
    equal "$(./app)" tuned
}

@test "a second trim does not defer another library of a file whose dlsym already goes through stubs" {
    library libone.so "$(says one)"
    library libtwo.so "$(says two)"
    program app 'void one(void), two(void), *dlsym(void *, const char *);
int main(void) { one(); two(); return !dlsym(0, "two"); }' -lone -ltwo -Wl,-rpath,'$ORIGIN'
    asneeded trim --defer --rule 'defer libone' app
    run ! asneeded trim --defer --rule 'defer libone libtwo' app
    has 'stubs of an earlier trim'
    needs app libtwo
    equal "$(./app | xargs)" 'one two'
}
