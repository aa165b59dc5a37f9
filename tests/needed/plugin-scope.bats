#!/usr/bin/env bats
load ../helpers

@test "a plugin keeps a library that it opens by name, if that library finds a sibling's symbol with dlsym" {
    local dl='void *dlopen(const char *, int), *dlsym(void *, const char *); typedef int Function(void);'
    library libsibling.so 'int sibling_hook(void) { return 5; }'
    library libopt.so "$dl int opt(void) { Function *hook = dlsym(0, \"sibling_hook\"); return hook ? hook() : 0; }"
    object plugin.o "$dl Function sibling_hook;
int run(void) { return ((Function *)dlsym(dlopen(\"libopt.so\", 2), \"opt\"))() + sibling_hook(); }"
    program host "$dl int main(void) { return ((Function *)dlsym(dlopen(\"./plugin.so\", 2), \"run\"))(); }"
    local line=(-shared plugin.o -L. -lopt -lsibling "-Wl,-rpath,$PWD" -o plugin.so)
    clang "${line[@]}"
    run -10 ./host
    clang -Wl,--as-needed "${line[@]}"
    run -5 ./host
    asneeded clang "${line[@]}" -Wl,--as-needed
    run -10 ./host
}
