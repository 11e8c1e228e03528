# shellcheck shell=bash
# Completes sortbench's commands and flags. Anything else completes as a file's name.

_sortbench_words() {
    case $1 in
    # %COMMANDS%
    *) ;;
    esac
}

_sortbench() {
    local typed=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        command=""
    elif [[ $typed != -* ]]; then
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$(_sortbench_words "$command")" -- "$typed")
}

complete -o default -F _sortbench sortbench
