# Takes the words of a command line, up to the one being typed, and on stdin the table of dbus/completion.c.
# Prints what may stand there, each word with a tab and its meaning, or "/" for the names of files.
BEGIN {
    FS = "\t"
    last = ARGC - 1
    ARGC = 1
}

{ known[$1]; offers[$1, $2] = offers[$1, $2] ($3 == "" || seen[$1, $2, $3]++ ? "" : $3 ($4 == "" ? "" : FS $4) "\n") }

function takes_value(option) {
    return option ~ /^-./ && ((verb, option) in offers || ("", option) in offers)
}

END {
    operand = 1
    for (i = 1; i < last; i++) {
        word = ARGV[i]
        longer = (verb == "" ? "" : verb " ") word
        gsub(/_/, "-", longer)
        if (!only_operands && takes_value(word))
            place = ++i == last ? word : ""
        else if (!only_operands && word ~ /^(--|-h$)/)
            only_operands = word == "--"
        else if (operand == 1 && longer in known)
            verb = longer
        else if (longer != "act")
            operand++
    }
    if (place == "" && !only_operands && ARGV[last] ~ /^-/)
        place = match(ARGV[last], /=/) ? substr(ARGV[last], 1, RSTART - 1) : "-"

    if (place == "-" && verb != "")
        printf "%s", offers["", "-"]
    printf "%s", place == "" ? offers[verb, operand] offers[verb, "*"] : offers[verb, place]
}
