# Functions that a target gets wrong or treats loosely, and campaigns on them. LLVM is version 22.

# GVN takes the narrow load from the wide one, whose other bytes may be poison. It is tolerated.
spreads_poison() {
    cat <<'END'
define i16 @loose(ptr %p, ptr noalias %q) {
  %wide = load i32, ptr %p
  store i32 %wide, ptr %q
  %narrow = load i16, ptr %p
  ret i16 %narrow
}
END
}

# MemCpyOpt drops the memmove, which gives a wrong value.
drops_memmove() {
    cat <<'END'
define void @restart(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 24, i1 false)
  %next = getelementptr i8, ptr %p, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %next, i64 24, i1 false)
  ret void
}
END
}

# Both of those in one function.
spreads_and_drops() {
    cat <<'END'
define i16 @both(ptr %p, ptr noalias %q, ptr noalias %r) {
  %wide = load i32, ptr %r
  store i32 %wide, ptr %q
  %narrow = load i16, ptr %r
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 24, i1 false)
  %next = getelementptr i8, ptr %p, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %next, i64 24, i1 false)
  ret i16 %narrow
}
END
}

# For filters that drop a line.
store_and_fill() {
    cat <<'END'
ssa 1
func @f(%p: ptr) {
  store %p, i8 77
  %q = ptradd %p, 8
  fill %q, 5, 4
  ret
}
END
}

# Runs a campaign on just the functions of a file: on_corpus STATUS FILE OPTION...
on_corpus() {
    run --separate-stderr "$1" storeproof fuzz --json --jobs 1 --seed 1 --corpus "$2" \
        --runs "$(grep -c '^define\|^func' "$2")" "${@:3}"
}

# Checks that a jq filter holds of the list of a folder's findings.
findings_hold() {
    output=$(jq -c . "$1"/findings/*/finding.json) json_holds "$2"
}
