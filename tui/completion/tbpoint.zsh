#compdef tbpoint
# Zsh completion. The program itself names the candidates; where it has none, files are offered.
_tbpoint() {
    local -a found
    found=(${(f)"$(${~words[1]} completion next -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    compset -P 1 '--*='
    compadd -a found || _files
}
if [[ $funcstack[1] == _tbpoint ]]; then _tbpoint "$@"; else compdef _tbpoint tbpoint; fi
