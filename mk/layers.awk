# Reads the table of folders, and then lines of the form FILE:LINE:#include HEADER. Prints each
# include that the table does not allow. A path belongs to the longest row that it lies under.

function row_of(path) {
    while (path != "" && !(path in uses))
        sub(/\/?[^\/]*$/, "", path)
    return path
}

function names(row, wanted) {
    return index(" " uses[row] " ", " " wanted " ")
}

function reaches(from, to,    count, named, i) {
    if (from == to)
        return 1
    if (searched[from]++ || !(from in uses))
        return 0
    count = split(uses[from], named, " ")
    for (i = 1; i <= count; i++)
        if (reaches(named[i], to))
            return 1
    return 0
}

function refuse(why) {
    print place[1] ":" place[2] ": " why
    failed = 1
}

BEGIN {
    library["z3"] = "Z3"
    library["llvm"] = library["llvm-c"] = library["clang"] = "LLVM"
    library["jansson"] = "Jansson"
    library["xxhash"] = "xxHash"
    library["storeproof"] = "storeproof.h"
    library["cmocka"] = "cmocka"
}

NR == FNR {
    if (/^#/)
        in_table = $0 == "## Folders"
    gsub(/[`,]/, "")
    if (in_table && split($0, cells, / *\| */) == 5)
        for (n = split(cells[2], folders, " "); n; n--)
            uses[folders[n]] = cells[4]
    next
}

{
    split($0, place, ":")
    split($0, parts, /["<>]/)
    split(parts[2], words, /[\/.]/)
    split("", searched)
    row = row_of(place[1])
    if (row == "")
        refuse("docs/architecture.md has no row for this folder")
    else if (/include *</ && words[1] in library && !names(row, library[words[1]]))
        refuse(row " may not use " library[words[1]])
    else if (/include *"/ && !names(row, parts[2]) && !reaches(row, row_of(parts[2])))
        refuse(row " may not use " parts[2])
}

END { exit failed }
