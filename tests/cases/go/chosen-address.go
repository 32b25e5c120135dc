// A store goes to a local or to a global. It should print 7.
package main

var global int

//go:noinline
func set(outside bool) {
	var local int
	to := &local
	if outside {
		to = &global
	}
	*to = 7
}

func main() {
	set(true)
	println(global)
}
