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
    library libgpu.so "$(says query) int count;"
    library libmid.so 'extern int count; int mid(void) { return count; }' -lgpu "-Wl,-rpath,$PWD"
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
    advises 'link it with that library; "pin" holds one whose symbols are not used'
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
