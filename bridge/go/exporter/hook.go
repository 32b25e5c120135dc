//go:build ignore

// An overlay adds this file to cmd/compile/internal/ssa. It opens what export.go needs of that
// package, and is apart from it because the package takes a minute to compile.
package ssa

// StoreproofWrap has wrap run the named pass. It reports whether there is such a pass.
func StoreproofWrap(name string, wrap func(f *Func, run func(*Func))) bool {
	for i := range passes {
		if passes[i].name == name {
			run := passes[i].fn
			passes[i].fn = func(f *Func) { wrap(f, run) }
			return true
		}
	}
	return false
}

// StoreproofIsNilCheck reports whether the op is a nil check, generic or lowered.
func StoreproofIsNilCheck(op Op) bool { return opcodeTable[op].nilCheck }
