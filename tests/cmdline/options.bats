#!/usr/bin/env bats
# A word is an input only if it is one, whichever compiler or linker reads the line.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

# Prints the options in a linker's --help, each with "value" if the linker misses one after it.
options_of() {
    local option
    "$1" --help | sed -E '/^i386pep:/,$d; /^ {1,6}-/!d; s/^ +//; s/  .*//; s/\[no-\]//g' |
        grep -oE '(^|, ?)--?[A-Za-z][-A-Za-z0-9_]*=?' | sed -E 's/^, ?//' | sort -u | while read -r option; do
        case $1:$("$1" "${option%=}" 2>&1 >/dev/null </dev/null) in
        *'missing arg'* | *'argument missing'* | ld.bfd:*'unrecognized option'*) echo "${option%=} value" ;;
        *unknown* | *unrecognized*) ;;
        *) [[ $option == *= ]] || echo "$option flag" ;;
        esac
    done
}

# bats test_tags=long
@test "each linker's options take the next word just where the linker does" {
    # The linkers disagree about these, so a value is taken only if it does not look like an option.
    local disputed=' -G --dynamic-list-data --package-metadata --shuffle-sections --threads --unique --undefined --run -optimize '
    local ends_the_link=' --help --version --target-help -r -i -Ur --relocatable -relocatable '
    for linker in ld.bfd ld.gold ld.lld ld.mold; do
        options_of $linker >options
        (($(wc -l <options) > 100))
        while read -r option kind; do
            [[ $disputed$ends_the_link == *" $option "* ]] && continue
            run -0 asneeded explain $linker main.o -L. -lidle --push-state "$option" --as-needed
            [[ $output == *prune* ]] && read_as=flag || read_as=value
            [[ $option == *no-as-needed || $read_as == "$kind" ]] || echo "$linker $option: $kind" >>wrong
        done <options
    done
    [[ ! -e wrong ]] || fail "$(<wrong)"
}

@test "a value, an abbreviation or a joined option is read as GNU ld reads it" {
    for spelling in -Wl,--sort-section,alignment,--as-needed -Wl,--sort-sec,alignment,--as-n \
        -Wl,-zrelro,-O1,-melf_x86_64,-as-need; do
        run -0 asneeded explain clang "${ORDINARY[@]}" "$spelling"
        has '# hoist'
        asneeded clang "${ORDINARY[@]}" "$spelling" -o out
        equal "$(needed out) $(./out)" 'libused.so libc.so.6 used'
    done
    rules '[libsoname]' 'deny libused'
    asneeded clang -shared "${ORDINARY[@]}" -o out.so
    run -1 asneeded clang -shared "${ORDINARY[@]}" -Wl,-hlibsoname.so.1 -o out.so
}

@test "Intel's -xHost is no language, and its options' values are no inputs" {
    # shellcheck disable=SC2016
    script icx 'for word; do shift; [[ $word =~ ^(-xHost|-fp-model|precise|-onetrip)$ ]] || set -- "$@" "$word"; done
exec clang "$@"'
    cp icx mpicc
    library libfirst.so "$(says used first)"
    for linker in "${LINKERS[@]}"; do
        for compiler in ./icx ./mpicc; do
            asneeded $compiler -fuse-ld="$linker" -xHost "$PWD/libfirst.so" "${ORDINARY[@]}" "$AS_NEEDED" -o out
            equal "$(needed out) $(./out)" 'libfirst.so libc.so.6 first'
        done
    done
    rules 'deny libused'
    run -1 asneeded ./icx -o out -fp-model precise -onetrip "${ORDINARY[@]}"
    [[ ! -e out ]]
}

@test "nvfortran's -cuda is a link flag" {
    # shellcheck disable=SC2016
    script nvfortran 'exec clang "${@/#-cuda/-lused}"'
    ./nvfortran main.o -L. -cuda -o control
    needs control libused
    rules 'deny libused'
    run -1 asneeded ./nvfortran main.o -L. -cuda -o out
    has '[denied'
    [[ ! -e out ]]
}

@test "the value of an option that no table has does not hide a --no-as-needed that has no library after it" {
    # shellcheck disable=SC2016
    script cc 'while (($#)); do case $1 in -mnew | --new) shift ;; -Wl,--new,*) ;; *) rest+=("$1") ;; esac; shift; done
exec clang "${rest[@]}"'
    touch value
    for option in '-mnew value' '--new value' -Wl,--new,value '--new libused.so'; do
        read -ra flags <<<"$option"
        run -0 asneeded ./cc "${ORDINARY[@]}" -Wl,--no-as-needed "${flags[@]}" "$AS_NEEDED" -o out
        has 'has been separated'
        needs out libidle
    done
    rules 'deny libcuda'
    run -0 asneeded ./cc -mnew posix -v
    has_no asneeded:
}

@test "nvcc's options files are read as nvcc reads them" {
    echo "-o it's -optf=\"in ner\"" >outer
    echo 'main.o -L.' >'in ner'
    echo '-lused -lidle' >libraries
    rules 'deny libused'
    # shellcheck disable=SC2016
    script nvcc 'exec clang main.o -L. -lused -lidle -o "it'\''s"'
    run -1 asneeded ./nvcc --options-file outer,libraries
    has "it's needs libused.so"
    [[ ! -e "it's" ]]
}

@test "an option that no table has may ask for a symbol, as -u does" {
    # shellcheck disable=SC2016
    script cc 'while (($#)); do case $1 in --want) shift ;; *-want*) ;; *) rest+=("$1") ;; esac; shift; done
exec clang "${rest[@]}"'
    for option in '--want idle' -Wl,--want,idle -Wl,--want=idle --want=other:idle; do
        read -ra flags <<<"$option"
        asneeded ./cc "${ORDINARY[@]}" -lz "${flags[@]}" "$AS_NEEDED" -o out
        equal "$option: $(needed out)" "$option: libused.so libidle.so libc.so.6"
    done
}
