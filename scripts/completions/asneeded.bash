# shellcheck shell=bash
# bash completion for asneeded

_asneeded() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local loader='--library-path --sysroot --no-ld-cache --format' choices=''
    case $COMP_CWORD:${COMP_WORDS[1]}:$previous:$word in
    1:*) choices='check tree why snapshot explain env run --help --version' ;;
    *:tree:--format:*) choices='text json dot' ;;
    *:--format:*) choices='text json' ;;
    *:check:*:-*) choices="--rules --rule $loader" ;;
    *:tree:*:-* | *:why:*:-*) choices=$loader ;;
    2:env:*:-* | 2:run:*:-*) choices=--dir ;;
    2:explain:* | *:run:--:*)
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _asneeded asneeded
