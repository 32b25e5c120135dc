// Two byte stores, one shifted by a variable and its neighbour by 7. It should print 52 36.
package main

//go:noinline
func split(b *[2]byte, x uint64, n uint) {
	b[0] = byte(x >> n)
	b[1] = byte(x >> 7)
}

func main() {
	var b [2]byte
	split(&b, 0x1234, 0)
	println(b[0], b[1])
}
