// A store goes to a local or to the caller's word. Prints 7.
package main

//go:noinline
func set(p *int, outside bool) {
	var scratch int
	to := &scratch
	if outside {
		to = p
	}
	*to = 7
}

func main() {
	var x int
	set(&x, true)
	println(x)
}
