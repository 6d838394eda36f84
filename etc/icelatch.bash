# shellcheck shell=bash
# Completion for icelatch. The words come from its own --help, so they are never out of date.

_icelatch_words() {
  local program=$1 first=${COMP_WORDS[1]} command
  if ((COMP_CWORD == 1)); then
    "$program" --help | awk '/^  [a-z]/ {print $1}'
    return
  fi
  command=("$first")
  if [[ $first =~ ^(config|schema|store|table|policy)$ ]]; then
    if ((COMP_CWORD == 2)); then
      "$program" --help | awk -v group="$first" '$1 == group {print $2}'
      return
    fi
    command+=("${COMP_WORDS[2]}")
  fi
  if [[ $first == policy && $COMP_CWORD == 4 && ${COMP_WORDS[3]} != -* ]]; then
    printf '%s\n' read write create drop admin
  fi
  "$program" "${command[@]}" --help | sed -nE 's/^  (-[a-zA-Z], )?(--[a-z-]+).*/\2/p'
}

_icelatch() {
  local current=${COMP_WORDS[COMP_CWORD]}
  case ${COMP_WORDS[COMP_CWORD - 1]} in
  --config | --hive-site | --policy | --*-file | --tls-*)
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$current")
    ;;
  --layout)
    mapfile -t COMPREPLY < <(compgen -W "2.3 3.1 4.0" -- "$current")
    ;;
  --server | --store | --set | -D | --define | --as | --to | --since | --user | --group | --limit | --reason | --expect | --table)
    COMPREPLY=()
    ;;
  *)
    mapfile -t COMPREPLY < <(compgen -W "$(_icelatch_words "$1" 2>/dev/null | sort -u)" -- "$current")
    ;;
  esac
}

complete -F _icelatch icelatch
