# Bash completion for kvmscope-cli and kvmscope. Commands and options come from --help.

_kvmscope_help ()
{
  LC_ALL=C "$@" --help 2> /dev/null
}

_kvmscope_offer ()
{
  mapfile -t COMPREPLY < <(compgen -W "$*" -- "$cur")
}

# Completes the last item of a list with commas.
_kvmscope_offer_list ()
{
  local item=${cur##*,}
  mapfile -t COMPREPLY < <(compgen -P "${cur%"$item"}" -W "$*" -- "$item")
}

# The usual columns of a command.
_kvmscope_columns ()
{
  local parts='kvm_ns vmm_ns preempted_ns asleep_ns wakeup_ns poll_ns sleep_ns resume_ns irq_ns throttled_ns'

  case $1 in
    report) echo name label samples unpaired {samples,time,sem}_pct {total,min,max,mean,p50,p90,p99,p999}_ns ;;
    vcpus) echo pid tid vcpu comm vm samples unpaired {guest,idle,exit}_ns "$parts" top_reason migrations poll_success_pct ;;
    exits) echo {start,duration}_ns pid tid vcpu cpu name detail guest_pc "$parts" label symbol doubtful ending level ;;
    findings) echo rank id severity title evidence remedy {cost,start,end}_ns tid cause command ;;
    histogram) echo {from,to}_ns samples samples_pct ;;
    preemptors) echo comm tid pid samples time_pct {total,max,wakeup}_ns ;;
    ipis) echo sender_vcpu pid tid vcpu sent samples {p50,p99,max}_ns ;;
    timers) echo pid tid vcpu late early {p50,p99,max}_{cycles,ns} ;;
    tasks) echo vm guest_{comm,tid} samples {guest,exit,preempted,max}_ns top_reason stolen_pct ;;
    compare) echo name label {before,after}_{samples,rate,{mean,p50,p99,max,total}_ns} {rate,mean,p50,p99,max}_change_pct ;;
    top) echo time_ns pid vm name samples rate {total,mean,p99,max,open}_ns unpaired lost_events tid vcpu ;;
    events) echo time_ns cpu tid comm event text ;;
  esac
}

# _kvmscope_complete_value HELP: fails unless the word before the cursor is an option with a value.
_kvmscope_complete_value ()
{
  local pattern=$'\n +(-[[:alpha:]], )?(--[a-z0-9-]+)=([^ \n]+)' help=$1

  while [[ $help =~ $pattern ]]; do
    help=${help#*"${BASH_REMATCH[0]}"}
    [[ $prev == "${BASH_REMATCH[2]}" || "$prev, " == "${BASH_REMATCH[1]}" ]] || continue
    case ${BASH_REMATCH[2]}=${BASH_REMATCH[3]} in
      --format=*) _kvmscope_offer table csv json "$([[ ${words[1]} == findings ]] && echo html)" "$([[ ${words[1]} == top ]] && echo prometheus)" ;;
      --severity=*) _kvmscope_offer problem hint ;;
      --event=*) _kvmscope_offer vmexit mmio ioport msr hcall resume interrupt irq guest-irq handled ;;
      --level=*) _kvmscope_offer L1 L2 L2-handled L2-reflected ;;
      --ending=*) _kvmscope_offer any fatal ;;
      --reader=*) _kvmscope_offer direct libtracecmd ;;
      --preset=*) _kvmscope_offer lean full ;;
      --metric=*) _kvmscope_offer total local remote peer ;;
      --by=*) _kvmscope_offer_list reason detail device pc vcpu vm cpu level ending handler sender guest-task function mode ;;
      --columns=* | --sort=* | --key=*) _kvmscope_offer_list "$(_kvmscope_columns "${words[1]}")" ;;
      *=FILE* | *=OUT*) _filedir ;;
      *=FOLDER | *=DIR*) _filedir -d ;;
    esac
    return 0
  done
  return 1
}

_kvmscope ()
{
  # shellcheck disable=SC2034 # split is _init_completion's
  local cur prev words cword split help i
  _init_completion -s || return

  if [[ ${1##*/} == kvmscope ]]; then
    help=$(_kvmscope_help "$1")
  elif ((cword == 1)); then
    _kvmscope_offer "$(_kvmscope_help "$1" | sed -n 's/^  \([a-z][a-z0-9]*\)  .*/\1/p')" --help --version
    return
  else
    help=$(_kvmscope_help "$1" "${words[1]}")
  fi

  if [[ ${words[1]} == record ]]; then
    for ((i = 2; i < COMP_CWORD; i++)); do
      if [[ ${COMP_WORDS[i]} == -- ]]; then
        _command_offset $((i + 1))
        return
      fi
    done
  fi

  _kvmscope_complete_value "$help" && return
  if [[ $cur == -* || ${words[1]} == record ]]; then
    _kvmscope_offer "$(sed -n 's/^  \(-., \)\{0,1\} *\(--[a-z0-9-]*\).*/\2/p' <<< "$help")"
  else
    _filedir
  fi
}

complete -F _kvmscope kvmscope-cli kvmscope
