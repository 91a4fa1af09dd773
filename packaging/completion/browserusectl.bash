# bash completion for browserusectl

_browserusectl_offers() {
    @OFFERS@ "$@"
}

_browserusectl() {
    local cur prev words cword offers
    _init_completion -n =: || return

    offers=$(_browserusectl_offers "${words[@]:1:cword-1}" "$cur" | cut -f 1)
    cur=${cur#--*=}
    if [[ $offers == / ]]; then
        _filedir
    else
        mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$cur")
    fi
}

complete -F _browserusectl browserusectl
