#!/usr/bin/env bats
load conda

@test "an entry stays if only a glibc before 2.35 would run two related constructors in another order" {
    conda_environment "$PWD/env" sysroot_linux-64=2.17
    local root=$PWD/env/x86_64-conda-linux-gnu/sysroot name here=-Wl,-rpath,$PWD
    local old=(clang --sysroot="$root" -B"$root/usr/lib64" --gcc-toolchain=/usr -static-libgcc -L"$root/usr/lib64" -L"$root/lib64")
    shared() { "${old[@]}" -shared -fPIC -xc - -o "$1" -L. "$here" "${@:3}" <<<"$2"; }
    on_old_glibc() { "$root/lib64/ld-linux-x86-64.so.2" --library-path "$root/lib64" "$1" | xargs; }
    shared libcore.so 'int puts(const char *); void enrol(const char *name) { puts(name); }'
    for name in a b; do
        shared lib$name.so "void enrol(const char *); void $name(void) {}
            __attribute__((constructor)) static void start(void) { enrol(\"$name\"); }" -lcore
    done
    shared libboth.so 'void a(void), b(void); void both(void) { a(); b(); }' -lb -la
    object main.o "$(calls a both)"
    local line=(main.o -L. "$here" "-Wl,-rpath-link,$PWD" -la -lb -lboth)
    "${old[@]}" "${line[@]}" -o written
    "${old[@]}" "$AS_NEEDED" "${line[@]}" -o hoisted
    equal "$(./written)" "$(./hoisted)"
    equal "$(on_old_glibc ./written), $(on_old_glibc ./hoisted)" 'a b, b a'
    asneeded "${old[@]}" "${line[@]}" "$AS_NEEDED" -o out
    equal "$(on_old_glibc ./out)" 'a b'
}
