#!/usr/bin/env bats
# The commands of docs/builds.md for EasyBuild.
# shellcheck disable=SC2016
load conda
load ../manual

@test "EasyBuild's links are judged, behind its RPATH wrappers" {
    conda_environment "$PWD/eb" easybuild
    conda_environment "$PWD/modules" lmod
    mkdir hello
    echo 'double cos(double); int main(int n, char **v) { return cos(n) > 2; }' >hello/hello.c
    printf 'hello:\n\tgcc hello.c -lm -o hello\ninstall:\n\tinstall -D hello $(PREFIX)/bin/hello\n' >hello/Makefile
    script hello/configure 'sed -i "1i PREFIX = ${1#--prefix=}" Makefile'
    tar -czf hello.tar.gz hello
    printf '%s\n' "easyblock = 'ConfigureMake'" "name = 'hello'" "version = '1'" "homepage = 'https://example.org'" \
        "description = 'hello'" "toolchain = {'name': 'dummy', 'version': ''}" "sources = ['hello.tar.gz']" \
        "sanity_check_paths = {'files': ['bin/hello'], 'dirs': []}" >hello.eb
    LMOD_CMD=$(find "$PWD/modules" -path "*/libexec/lmod" -print -quit)
    export LMOD_CMD HOME=$PWD PATH=$PATH:$PWD/eb/bin EASYBUILD_PREFIX=$PWD/site EASYBUILD_SOURCEPATH=$PWD EASYBUILD_EXPERIMENTAL=1 \
        EASYBUILD_ALLOW_USE_AS_ROOT_AND_ACCEPT_CONSEQUENCES=1 EB_PYTHON=$PWD/eb/bin/python ASNEEDED_LOG=$PWD/log
    rules 'deny libm'
    run ! manual EasyBuild
    equal "$(jq -r '.findings[].fault' log)" denied
    rules 'deny libz'
    manual EasyBuild
    site/software/hello/1/bin/hello
    [[ $(run_path site/software/hello/1/bin/hello) == *'$ORIGIN/../lib'* ]]
}
