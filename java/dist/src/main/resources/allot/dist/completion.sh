# shellcheck shell=bash
# Completion for allot. The build fills in the tables from the commands.

_allot() {
  local word=${COMP_WORDS[COMP_CWORD]} options='' valued='' paths='' operand=other option='' i
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '@COMMANDS@ --help --version' -- "$word")
    return
  fi
  case ${COMP_WORDS[1]} in
    # @CASES@
  esac

  # Ends at the first operand, or at the cursor with `option` set if that awaits its value.
  # bash makes a word of each = and :, as in --cpus=4, -r Port=1 and -t 1:30:00.
  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == [=:] ]]; then
      option=${option:-other}
    elif [[ $option ]]; then
      option=''
    elif [[ ${COMP_WORDS[i]} == -- ]]; then
      options='' i=$((i + 1)) operand=${operand/file-or-/}
      break
    elif [[ " $valued " == *" ${COMP_WORDS[i]} "* ]]; then
      option=${COMP_WORDS[i]}
    elif [[ ${COMP_WORDS[i]} != -* && $operand == command ]]; then
      options=''
      break
    fi
  done

  if [[ $option ]]; then
    [[ " $paths " != *" $option "* ]] || _allot_files "${word#=}"
  elif [[ $options && $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
  elif [[ $operand == command ]] && declare -F _command_offset >/dev/null; then
    _command_offset "$i"
  elif [[ $operand == command ]] && ((i == COMP_CWORD)); then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
  elif [[ $operand != other ]]; then
    _allot_files "$word"
  fi
}

_allot_files() {
  compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -f -- "$1")
}

complete -F _allot allot
