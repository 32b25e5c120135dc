// Only sccp finds that k is 8, so shifts of a uint16 by 16 and 24 reach memcombine unfolded.
// It should print 52 18 0 0.
package main

//go:noinline
func spread(b *[4]byte, x uint16, n int) {
	k := uint(8)
	for i := 0; i < n; i++ {
		k = 16 - k
	}
	b[0] = byte(x)
	b[1] = byte(x >> k)
	b[2] = byte(x >> (k + 8))
	b[3] = byte(x >> (k + 16))
}

func main() {
	b := [4]byte{9, 9, 9, 9}
	spread(&b, 0x1234, 0)
	println(b[0], b[1], b[2], b[3])
}
