# shellcheck shell=bash
# bash completion for asneeded

_asneeded() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local loader='--library-path --sysroot --no-ld-cache --format' rules='--rules --rule' choices=''
    local directives='deny only allow require max-version warn include within system rpath host forbid
        tolerate as-needed keep pin drop defer add-rpath drop-rpath lto strip probe vendor'
    case $COMP_CWORD:${COMP_WORDS[1]}:$previous:$word in
    1:*) choices='check tree why cost diff trim report snapshot explain env run help --help --version' ;;
    *:tree:--format:*) choices='text json dot list' ;;
    *:check:--format:*) choices='text json sarif github' ;;
    *:--format:*) choices='text json' ;;
    *:--rule:*) choices=$directives ;;
    *:check:*:-*) choices="$rules $loader --destdir --package --baseline --strict --exclude" ;;
    *:cost:*:-* | *:tree:*:-* | *:why:*:-*) choices="$rules $loader --destdir" ;;
    *:trim:*:-*) choices="$rules $loader --defer --dry-run" ;;
    *:diff:*:-* | *:report:*:-*) choices=--format ;;
    2:env:*:-* | 2:run:*:-*) choices="--dir $rules" ;;
    2:explain:* | *:run:--:*)
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _asneeded asneeded
