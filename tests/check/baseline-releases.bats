#!/usr/bin/env bats
# A baseline across a new release, which renames archives and libraries.
load ../helpers
load ../archives

# release VERSION SYMBOL: dist has only that release's .deb.
release() {
    rm -rf demo dist
    lacking "demo/usr/lib/libdemo.so.$1" "$2"
    deb demo
    mkdir dist
    mv demo.deb "dist/demo_$1-1_amd64.deb"
}

@test "a known finding stays known in the next release, and a new symbol does not" {
    rules 'forbid undefined'
    release 1.2 one
    run -1 --separate-stderr asneeded check --format json dist/*
    echo "$output" >known.json
    release 1.3 one
    run -1 asneeded check dist/*
    run -0 asneeded check --baseline known.json dist/*
    run -0 asneeded check --baseline known.json dist
    mv dist/* 'dist/demo_1.3~rc1-1+deb12u2_amd64.deb'
    run -0 asneeded check --baseline known.json dist
    mv dist/* dist/other_1.3-1_amd64.deb
    run -1 asneeded check --baseline known.json dist
    release 1.4 two
    run -1 asneeded check --baseline known.json dist
    has two
}

@test "a known finding excuses neither of two files that may be its file's successor" {
    rules 'forbid undefined'
    lacking tree/libdemo.so.1 one
    run -1 --separate-stderr asneeded check --format json tree
    echo "$output" >known.json
    rm tree/*
    lacking tree/libdemo.so.2 one
    run -0 asneeded check --baseline known.json tree
    lacking tree/libdemo.so.3 one
    run -1 asneeded check --baseline known.json tree
    has '2 errors'
}

@test "the version and the build of a wheel and of a conda package may be any text" {
    rules 'forbid undefined'
    lacking w/lib/libdemo.so one
    wheel linux_x86_64
    conda w
    mkdir dist
    mv "$WHEEL" dist
    mv w.conda dist/my-demo-1-h0a1b2c3_0.conda
    run -1 --separate-stderr asneeded check --format json dist/*
    echo "$output" >known.json
    mv "dist/$WHEEL" "dist/${WHEEL/-1-/-2rc1-}"
    mv dist/*.conda dist/my-demo-2rc1-hffee001_4.conda
    run -1 asneeded check dist/*
    has '2 errors'
    run -0 asneeded check --baseline known.json dist
}
