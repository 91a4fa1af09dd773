#compdef browserusectl

_browserusectl_offers() {
    @OFFERS@ "$@"
}

local -a offers=(${(f)"$(_browserusectl_offers "${(@)words[2,CURRENT-1]}" "$PREFIX")"})

compset -P 1 '--*='
if [[ $offers == / ]]; then
    _files
else
    offers=(${${offers//:/\\:}/$'\t'/:})
    _describe argument offers
fi
