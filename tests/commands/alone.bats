#!/usr/bin/env bats
load ../helpers
load ../alone

setup() {
    isolate "$BATS_TEST_TMPDIR"
    PATH=${PATH#*:}
    mkdir download
}

# bats test_tags=tools
@test "a copy of the program works alone, under the name of a download" {
    cp "$BUILD/bin/asneeded" download/asneeded-9.9.9-linux-x86_64
    works_alone "$PWD/download/asneeded-9.9.9-linux-x86_64"
    /lib64/ld-linux-x86-64.so.2 download/asneeded-9.9.9-linux-x86_64 --version
}

# bats test_tags=tools
@test "a copy of the program works alone, under a name of the user's" {
    cp "$BUILD/bin/asneeded" download/slim
    works_alone "$PWD/download/slim"
}

@test "a copy that has a compiler's name, and any symlink, still stand for the tool" {
    cp "$BUILD/bin/asneeded" download/clang
    ln download/clang download/asneeded-gcc
    ln -s "$BUILD/bin/asneeded" download/make
    equal "$(download/clang --version)" "$(clang --version)"
    equal "$(download/asneeded-gcc --version)" "$(gcc --version)"
    equal "$(download/make --version)" "$(make --version)"
}
