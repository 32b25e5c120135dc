// A comparison of a local's addresses picks the global that is stored to. It should print 7 0.
package main

var equal, unequal int

//go:noinline
func mark(i, j int) {
	var local [4]byte
	to := &unequal
	if &local[i&3] == &local[j&3] {
		to = &equal
	}
	*to = 7
}

func main() {
	mark(1, 1)
	println(equal, unequal)
}
