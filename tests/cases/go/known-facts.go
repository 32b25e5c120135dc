// Each function is rewritten by a rule that knows more than the SSA says.
package facts

type padded struct {
	flag bool
	at   *int
}

var sink *padded

func TypesKeepApart(n *int, p **int) int {
	*n = 1
	*p = nil
	return *n
}

func NewIsZero(at *int) {
	sink = &padded{false, at}
}

func Grown(s []byte, n *int) int {
	*n = 0
	s = append(s[:*n], 1, 2)
	return len(s)
}

func Letter(p *[2]byte) {
	*p = [2]byte{"ab"[0], "ab"[1]}
}

func IsYes(s *string) bool {
	return *s == "yes"
}

func Count(b *bool, n *int) int {
	*n = 3
	if *b {
		return *n + 1
	}
	return *n
}
