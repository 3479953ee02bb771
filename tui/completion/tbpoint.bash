# shellcheck shell=bash
# Bash completion. The program itself names the candidates; where it has none, files are offered.
_tbpoint() {
    mapfile -t COMPREPLY < <("$1" completion next -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _tbpoint tbpoint
