// A comparison of a local's address picks the element that is stored to. Prints 7.
package main

//go:noinline
func mark(marks *[2]int, i, j int) {
	var local [4]byte
	k := 0
	if &local[i&3] == &local[j&3] {
		k = 1
	}
	marks[k] = 7
}

func main() {
	var marks [2]int
	mark(&marks, 1, 1)
	println(marks[1])
}
