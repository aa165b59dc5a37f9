#!/usr/bin/env bats
# The examples and links of the README and the manual. tests/slow/manual.bats runs those that need more tools.
# shellcheck disable=SC2016
load ../helpers
load ../manual
load ../prefix

given_installing_from_the_files_of_a_release() { mkdir -p .local/bin; }

given_deferring_make_a_library_optional() { sensor; }

given_deferring_make_a_library_optional_in_a_finished_program() {
    sensor && mkdir -p prefix/{bin,lib} && mv libsensor.so prefix/lib &&
        gcc main.c -Lprefix/lib -lsensor -Wl,-rpath,'$ORIGIN/../lib' -o prefix/bin/app
}

given_deferring_if_asneeded_refuses() {
    library libopt.so 'int hook(void); int opt(void) { return hook(); }' &&
        object plugin.o 'int opt(void); int hook(void) { return 1; } int plugin(void) { return opt(); }'
}

given_presets_check_that_a_machine_has_the_libraries() {
    sensor && asneeded run --rule 'defer libsensor else 0 for sensor_count' -- gcc main.c -L. -lsensor -o app
}

given_auditing_check_a_destdir() {
    sensor && gcc main.c -L. -lsensor -o app &&
        echo 'install:; install -D -t $(DESTDIR)/usr/bin app && install -D -t $(DESTDIR)/usr/lib libsensor.so' >Makefile
}

given_auditing_check_a_container_image_or_a_cross_build() {
    local files
    uses_zlib rootfs/usr/bin/app && mapfile -t files < <(ldd /bin/true | grep -o '/[^ ]*') && cp --parents "${files[@]}" rootfs
}

given_auditing_see_what_a_file_loads_and_why() { uses_zlib app; }

given_tools_diff() {
    library old/lib/libfoo.so.1.2 'int foo;' -lz -Wl,-rpath,'$ORIGIN' &&
        library new/lib/libfoo.so.1.3 'int foo;' -lm -Wl,-rpath,'$ORIGIN:/opt/lib'
}

given_wrapper_when_a_link_fails() {
    library libterm.so "$(says keys)" && library libscreen.so "$(says screen)" -lterm && object main.o "$(calls screen keys)"
}

given_packages_an_installed_conda_package() {
    local floor='__glibc >=2.17,<3.0.a0'
    export PREFIX=$PWD/env
    in_lib libz.so.1 "$(says deflate)" && record libzlib lib/libz.so.1 "$floor" &&
        in_lib libzstd.so.1 "$(says zstd)" && record zstd lib/libzstd.so.1 libzlib "$floor" &&
        in_lib libhello.so 'void deflate(void); double cos(double); long getrandom(void *, unsigned long, unsigned);
            double hello(double x) { deflate(); getrandom(&x, 1, 0); return cos(x); }' -l:libz.so.1 &&
        record hello lib/libhello.so zstd "$floor"
}

user_blocks() {
    local -a pages
    mapfile -t pages < <(user_pages)
    blocks "${pages[@]}"
}

# Prints each link in these Markdown files that leads to no file, or to no heading.
broken_links() {
    local page link target
    for page; do
        while read -r link; do
            target=$page
            [[ $link == \#* ]] || target=$(dirname "$page")/${link%%#*}
            if [[ ! -e $target ]]; then
                echo "$page: $link"
            elif [[ $link == *\#* ]]; then
                awk -v wanted="${link#*#}" "$TRACK_HEADINGS"' anchor == wanted { found = 1 } END { exit !found }' "$target" ||
                    echo "$page: $link"
            fi
        done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
    done
}

@test "each example that needs only the default tools prints what the manual shows" {
    local -a sections
    local section failures=0
    mapfile -t sections < <(user_blocks | awk '$2 == "console" || $2 == "sh" { print $1 }' | uniq)
    [[ ${sections[*]} == *README.md#drop-unused-libraries* ]]
    for section in "${sections[@]}"; do
        is_slow "$section" || is_tested_elsewhere "$section" || (run_section "$section") || failures=$((failures + 1))
    done
    equal "$failures" 0
}

@test "an example fails if its output differs, or if a command fails and shows nothing" {
    as_shown $'$ seq 4; echo "a (b) c"\n1\n...\n4\na ... c'
    run ! as_shown $'$ seq 3\n1\n3'
    run ! as_shown $'$ seq 3\n1...3'
    run ! as_shown $'$ echo abc\na.c'
    run ! as_shown $'$ false\n$ true'
}

@test "each rules file of the manual is valid" {
    local section language line count=0
    export PREFIX=$PWD
    block_in docs/presets.md#write-a-preset c >numa.c
    while read -r section language line; do
        [[ $language == rules ]] || continue
        count=$((count + 1))
        block_at "$section" "$line" >"example$count.rules"
    done < <(user_blocks)
    sed -n '/^\.SH EXAMPLE/,/^\.fi/{/^\./!p}' "$ROOT/docs/man/asneeded.rules.5" >man.rules
    [[ $count -gt 0 && -s man.rules ]]
    for file in *.rules "$ROOT"/examples/{.,optional-cuda}/*.rules; do asneeded run --rules "$file" -- true; done
    echo 'denny libz' >bad
    run -2 asneeded run --rules bad -- true
}

@test "some test runs each block of code in the manual" {
    local section language line entry count file
    user_blocks >all
    while read -r section language line; do
        case $language in
        console | sh | rules) ;;
        # A summary of a syntax or a format.
        text) ! block_at "$section" "$line" | grep '^\$ ' || fail "$section has a command in a text block" ;;
        *) is_tested_elsewhere "$section" || { is_slow "$section" && grep -qF "'$section' $language" "$ROOT/tests/slow/manual.bats"; } ||
            fail "nothing runs the block at ${section%#*}:$line" ;;
        esac
    done <all
    for entry in "${TESTED_ELSEWHERE[@]}"; do
        read -r section count file <<<"$entry"
        equal "$section $(grep -c "^$section " all)" "$section $count"
        [[ -f $ROOT/$file ]] || fail "there is no $file"
    done
    for section in "${SLOW_SECTIONS[@]}"; do
        grep -qF "'$section'" "$ROOT/tests/slow/manual.bats" || fail "tests/slow/manual.bats does not run $section"
    done
}

@test "each relative link in the Markdown leads to a file and a heading" {
    equal "$(cd "$ROOT" && broken_links ./*.md docs/*.md)" ''
    printf '%s\n' '# A `b`, c' '[1](#a-b-c) [2](page.md#a-b) [3](gone.md) [4](page.md)' >page.md
    equal "$(broken_links page.md)" $'page.md: page.md#a-b\npage.md: gone.md'
}
