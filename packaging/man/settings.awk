# Turns the commented INI into the sections and keys of browseruse.conf(5). Its opening comment is left out.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/~/, "\\(ti", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return "\\&" text "\n"
}

# Keys that follow one comment share it.
function flush() {
    if (begun)
        printf "%s%s%s", keys == "" && comment != "" ? ".PP\n" : keys, comment,
            example == "" ? "" : ".IP\n.EX\n" example ".EE\n"
    keys = comment = example = ""
}

/^\[/ { print ".SS " $0; begun = 1; flush() }
/^#/ { keys = keys (keys == "" ? ".TP" : ".TQ") "\n.B " roff(substr($0, 2)) }
/^; [^ ]/ { comment = comment roff(substr($0, 3)) }
/^;   \[/ { print ".SS " substr($0, 5) }
/^;   / { example = example roff(substr($0, 5)) }
/^$/ { flush() }
END { flush() }
