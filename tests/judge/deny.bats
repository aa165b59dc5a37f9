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

@test "a denied library that loads at start behind an optional one gets a warning, and why shows the path" {
    library libsqueeze.so.5 "$(says squeeze) __attribute__((constructor)) static void up(void) { squeeze(); }"
    library libservice.so.0 'void squeeze(void); void notify(void) { squeeze(); }' ./libsqueeze.so.5 "-Wl,-rpath,$PWD"
    object main.o 'void notify(void); int main(int count, char **words) { if (count > 1) notify(); }'
    link() { asneeded clang main.o ./libservice.so.0 "-Wl,-rpath,$PWD" -o app; }
    rules 'deny libsqueeze' 'defer libservice at start'
    run -0 link
    has 'warning: app loads libsqueeze.so.5 at start' '"defer libservice at call"' '"deny libservice"'
    equal "$(./app)" squeeze
    equal "$(of_findings '.severity, .chain[]' app)" 'warning app libservice.so.0 libsqueeze.so.5'
    equal "$(findings --rule 'deny libservice' app)" ''
    run -0 asneeded why app libsqueeze
    has 'app -> libservice.so.0 -> libsqueeze.so.5' 'loaded at start'
    has_no 'does not load'

    rules 'deny libsqueeze' 'defer libservice at call'
    run -0 link
    equal "$output$(./app)$(findings app)" ''
    run -0 asneeded why --format json app libsqueeze
    equal "$(jq -r '.behind_deferred[] | "\(.at) \(.chain[1])"' <<<"$output")" 'call libservice.so.0'
}
