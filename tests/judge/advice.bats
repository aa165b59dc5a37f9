#!/usr/bin/env bats
# Each piece of advice about names and versions is followed, and the finding goes.
load ../helpers
load ../findings

# advises TEXT: check fails on app, and says this.
advises() {
    run -1 asneeded check app
    has "$1"
}

mended() { equal "$(./app >/dev/null && findings app)" ''; }

@test "denied: allow it, defer it, or use a library that does without it" {
    library libgpu.so "$(says query) __thread int count;"
    library libmid.so 'extern __thread int count; int mid(void) { return count; }' -lgpu "-Wl,-rpath,$PWD"
    program app "$(calls mid)" -lmid "-Wl,-rpath,$PWD"
    rules 'deny libgpu'
    advises 'use a libmid.so that was built without it, or "allow" it'
    equal "$(findings --rule 'allow libgpu' app)" ''
    library libmid.so "$(says mid)"
    mended
    object main.o "$(calls query)"
    clang main.o -L. -lgpu "-Wl,-rpath,$PWD" -o app
    advises 'link the file with "defer libgpu" in the rules'
    rules 'deny libgpu' 'defer libgpu'
    asneeded clang main.o -L. -lgpu "-Wl,-rpath,$PWD" -o app
    mended
}

@test "denied: a library that is not found can be shown, or trusted" {
    library far/libfar.so ''
    program app 'int main(void) {}' far/libfar.so
    rules 'deny libgpu' 'tolerate missing'
    run -0 asneeded check app
    has 'name its directory with --library-path, or "allow" it'
    equal "$(findings --library-path far app)$(findings --rule 'allow libfar' app)" ''
}

@test "denied: a usual name covers a distribution's and a wheel's spelling" {
    for name in libbfd-2.40-system.so libbfd-1a2b3c4d.so.1 libbfd-plugins.so.1; do library $name ''; done
    program app 'int main(void) {}' ./libbfd-* "-Wl,-rpath,$PWD"
    equal "$(findings --rule 'deny libbfd' app)" 'denied:libbfd-1a2b3c4d.so.1 denied:libbfd-2.40-system.so'
}

@test "unlisted, uncovered and required" {
    program app 'int main(void) {}' -lz
    rules 'only libc'
    advises 'add the library to the "only" line'
    rules 'only libc libz'
    mended
    rules 'forbid uncovered'
    advises 'take another snapshot'
    asneeded snapshot app >asneeded.rules
    mended
    rules 'require libm'
    advises 'link it with that library; "pin" keeps a library whose symbols are not used'
    rules 'require libm' 'pin libm'
    object main.o "$(calls)"
    asneeded clang main.o -Wl,--as-needed -lm -o app
    mended
}

@test "version and too-new: lead to the newer library, build against the older, or raise the limit" {
    echo 'V_1 { *; };' >1.map
    echo 'V_1 { }; V_2 { *; };' >2.map
    for n in 1 2; do library $n/libv.so "$(says f)" -Wl,--version-script=$n.map; done
    program app "$(calls f)" 2/libv.so "-Wl,-rpath,$PWD/1"
    advises 'let the run path lead to a newer one first, or build against this one'
    program app "$(calls f)" 2/libv.so "-Wl,-rpath,$PWD/2:$PWD/1"
    mended
    rules 'max-version V_1'
    advises 'build against an older sysroot, or raise the limit'
    equal "$(findings --rule 'max-version V_2' app)" ''
    program app "$(calls f)" 1/libv.so "-Wl,-rpath,$PWD/1"
    mended
}

@test "version: packed relocations get their mark from the other flag" {
    code='int n, *p = &n; int main(void) { return *p; }'
    program app "$code" -fuse-ld=lld -Wl,--pack-dyn-relocs=relr
    advises 'link it with -z pack-relative-relocs'
    program app "$code" -fuse-ld=bfd -Wl,-z,pack-relative-relocs
    readelf -d app | grep -q RELR
    mended
}

@test "conflict: rebuild what was built against the other version" {
    for n in 1 2; do library libv.so.$n ''; done
    library libmid.so '' ./libv.so.1 "-Wl,-rpath,$PWD"
    program app 'int main(void) {}' ./libv.so.2 -lmid "-Wl,-rpath,$PWD"
    rules 'forbid conflict'
    advises 'rebuild or remove whichever was built against the other version'
    library libmid.so '' ./libv.so.2 "-Wl,-rpath,$PWD"
    mended
}

@test "undefined: the advice names the runtime that the link forgot" {
    echo 'int f(void) { int s = 0; _Pragma("omp parallel reduction(+:s)") s++; return s; }' >omp.c
    printf '#include <string>\nint f(const char *s) { return std::string(s).size(); }\n' >cxx.cc
    echo 'double cos(double); double f(double x) { return cos(x); }' >math.c
    gcc -fopenmp -fPIC -c omp.c cxx.cc math.c
    rules 'forbid undefined'
    for pair in omp:-fopenmp cxx:-lstdc++ math:-lm; do
        gcc -shared "${pair%:*}.o" -o libx.so
        run -1 asneeded check libx.so
        equal "$(grep 'link it with' <<<"$output")" "  link it with ${pair#*:}"
        gcc -shared "${pair%:*}.o" "${pair#*:}" -Wl,-z,defs -o libx.so
        equal "$(findings libx.so)" ''
    done
}

# bats test_tags=long
@test "undefined: a mismatch of _GLIBCXX_USE_CXX11_ABI is named, and the library is not called unused" {
    rules 'forbid undefined unused' 'keep libm libgcc_s libstdc++'
    # cxx FILE ABI CODE FLAGS...
    cxx() { clang++ -w -shared -fPIC -include string "-D_GLIBCXX_USE_CXX11_ABI=$2" -xc++ - -o "$1" "${@:4}" <<<"$3"; }
    for function in 'int put(const std::string &s)|put("a")' 'std::string get()|get()'; do
        user="namespace geo { ${function%|*}; } void f() { geo::${function#*|}; }"
        for abi in 0 1; do
            cxx libcore.so $abi "namespace geo { ${function%|*} { return {}; } }"
            cxx ext.so $((1 - abi)) "$user" -L. -lcore "-Wl,-rpath,$PWD"
            ldd -r ext.so | grep 'undefined symbol: _ZN3geo'
            equal "$(findings ext.so)" undefined:null
            run -1 asneeded check ext.so
            has "compile the file with -D_GLIBCXX_USE_CXX11_ABI=$abi"
            cxx ext.so $abi "$user" -L. -lcore "-Wl,-rpath,$PWD"
            equal "$(findings ext.so)" ''
        done
    done
    cxx libcore.so 1 'namespace geo { int put(int) { return 0; } }'
    cxx ext.so 1 'namespace geo { int put(std::string); } void f() { geo::put("a"); }' -L. -lcore "-Wl,-rpath,$PWD"
    run -1 asneeded check ext.so
    has 'does not use it'
    has_no CXX11_ABI
}

@test "denied: a link advises add-rpath only where that adds a directory" {
    object main.o 'char *zlibVersion(void); int main(void) { return !zlibVersion(); }'
    rules 'deny libz'
    run -1 asneeded clang main.o -L/usr/lib/x86_64-linux-gnu -lz -o app
    has_no add-rpath
    library own/libz.so 'char *zlibVersion(void) { return "own"; }'
    run -1 asneeded clang main.o -Lown -lz -o app
    has 'use "add-rpath libz"'
    rules 'add-rpath libz'
    asneeded clang main.o -Lown -lz -o app
    equal "$(run_path app)" "$PWD/own"
}
