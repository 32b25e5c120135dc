// The last count, k-25, wraps round, and the other three shifts are in range. It should print 128.
package main

//go:noinline
func join(s []byte, n int) uint64 {
	k := uint(24)
	for i := 0; i < n; i++ {
		k = 48 - k
	}
	return uint64(s[0])<<(k-1) | uint64(s[1])<<(k-9) | uint64(s[2])<<(k-17) | uint64(s[3])<<(k-25)
}

func main() {
	println(join([]byte{0, 0, 1, 0}, 0))
}
