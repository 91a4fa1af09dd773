# fish completion for browserusectl

function __browserusectl_offers
    @OFFERS@ $argv
end

function __browserusectl_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' "$current")
    set -l offers (__browserusectl_offers $words[2..] "$current")

    if test "$offers" = /
        set offers (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$current"))
    end
    string join \n -- "$option"$offers
end

complete -c browserusectl -f -a '(__browserusectl_complete)'
