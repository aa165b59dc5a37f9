#!/usr/bin/env bats
# The examples of the README, as a reader would paste them.
load ../helpers

# example N: the Nth console block.
example() { awk -v wanted="$1" '/^```/ { inside = 0 } inside { print } /^```console/ { inside = ++count == wanted }' "$ROOT/README.md"; }

@test "each example of the README prints what it shows, in an empty directory" {
    local number shown
    equal "$(grep -c '^```console' "$ROOT/README.md")" 4
    for number in 1 2 3 4; do
        mkdir $number
        run bash -c "cd $number; $(example $number | sed -n 's/^\$ //p')"
        shown=$(example $number | grep -v '^\$ ')
        # A line of three dots stands for any lines.
        [[ $output == "${shown%%$'\n...\n'*}"* && $output == *"${shown##*$'\n...\n'}" ]] || fail "shown: $shown" "got: $output"
        [[ $shown == *$'\n...\n'* ]] || equal "$output" "$shown"
    done
}
