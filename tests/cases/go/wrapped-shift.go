// Only sccp finds that k is 8, so a shift by k-16, which wraps round, reaches memcombine unfolded.
// It should print 2.
package main

//go:noinline
func join(b *[2]byte, n int) uint64 {
	k := uint(8)
	for i := 0; i < n; i++ {
		k = 16 - k
	}
	return uint64(b[0])<<(k-16) | uint64(b[1])<<(k-8)
}

func main() {
	println(join(&[2]byte{1, 2}, 0))
}
