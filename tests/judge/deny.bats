#!/usr/bin/env bats
# `deny` behind a library that cannot be read.
load ../helpers
load ../findings

# libmid needs hid/liblow, which needs hid/libcuda.
hidden_cuda() {
    library hid/libcuda.so "$(says cuda)"
    library hid/liblow.so 'void cuda(void); void low(void) { cuda(); }' -Lhid -lcuda
    library libmid.so 'void low(void); void mid(void) { low(); }' -Lhid -llow
    object main.o "$(calls mid)"
    rules 'deny libcuda*'
}

@test "check warns that deny cannot see behind a missing library, unless that fails the file" {
    hidden_cuda
    equal "$(findings libmid.so)" missing:liblow.so
    for rule in 'tolerate missing' 'system liblow'; do
        run -0 asneeded check --rule "$rule" libmid.so
        has 'warning: libmid.so needs liblow.so, which is not found, so "deny" cannot see'
        equal "$(findings --rule "$rule" --rule 'allow liblow' libmid.so)" ''
        equal "$(findings --rules /dev/null --rule "$rule" libmid.so)" ''
    done
    equal "$(findings --library-path hid libmid.so)" denied:libcuda.so
}

@test "at a link, deny looks in the output's run path, and warns of what it cannot find or read" {
    hidden_cuda
    run -1 asneeded clang main.o -L. -lmid "-Wl,-rpath,$PWD/hid" -o out
    has 'out -> libmid.so -> liblow.so -> libcuda.so'
    run -0 asneeded clang -shared main.o -L. -lmid -o out
    has warning 'liblow.so, which is not found'
    echo text >hid/liblow.so
    patchelf --set-rpath "$PWD/hid" libmid.so
    run -0 asneeded clang -shared main.o -L. -lmid -o out
    has warning 'liblow.so, which cannot be read' 'hid/liblow.so is not an ELF file'
    rules
    run -0 asneeded clang -shared main.o -L. -lmid -o out
    equal "$output" ''
}
