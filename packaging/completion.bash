# shellcheck shell=bash
# Completes alidade's commands, options and choices. They are read from its help, so a plugin's
# filters are among them. Where nothing fits, bash completes file names.
_alidade() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("$1") help commands word words
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}" ''; do
    help=$("${command[@]}" --help 2>/dev/null)
    commands=$(sed -n '/^Subcommands:/,$ s/^  \([a-z][^ ]*\).*/\1/p' <<<"$help")
    if [[ -z $word ]] || ! grep -qxF -e "$word" <<<"$commands"; then break; fi
    command+=("$word")
  done

  if [[ $current == -* ]]; then
    words=$(sed -n 's/^  \(-.,\)\?\(--[^ ]*\).*/\2/p' <<<"$help")
  elif [[ $previous == --device ]]; then
    words='auto cpu cuda'
  elif [[ $previous =~ ^--[a-z0-9-]+$ ]]; then
    words=$(sed -n "s/^  $previous \([^ =]*|[^ =]*\).*/\1/p" <<<"$help" | tr '|' ' ')
  elif ((${#command[@]} == COMP_CWORD)); then
    words=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
}
complete -o default -F _alidade alidade
