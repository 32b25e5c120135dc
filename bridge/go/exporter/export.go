//go:build ignore

// An overlay adds this file to cmd/compile. It writes each function that a watched pass changes,
// before and after, in the format that bridge/go/dump.h describes. It gives no op a meaning, and
// changes nothing that the compiler makes.
package main

import (
	"bytes"
	"cmd/compile/internal/base"
	"cmd/compile/internal/ir"
	"cmd/compile/internal/ssa"
	"cmd/compile/internal/types"
	"cmd/internal/obj"
	"cmd/internal/src"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"sort"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

const (
	mostPointerWords = 32
	mostLeaves       = 64
	mostDictionaries = 32
	longestSpelt     = 256 // bytes of a string
)

var exported struct {
	sync.Mutex
	pairs []string
}

func init() {
	// As `go build -toolexec`, stand in for the compiler and run the other tools.
	if len(os.Args) > 2 && os.Args[1] == "-toolexec" {
		os.Args = os.Args[2:]
		if filepath.Base(os.Args[0]) != "compile" {
			check(runTool(os.Args))
		}
	}
	folder := os.Getenv("STOREPROOF_PAIRS")
	if folder == "" {
		return
	}
	// Each entry is a pass, after letters and a colon: m for only the runs that change loads or
	// stores, and o where this compiler may lack it.
	for _, entry := range strings.Split(os.Getenv("STOREPROOF_GO_PASSES"), ",") {
		letters, pass, _ := strings.Cut(entry, ":")
		wrap := func(f *ssa.Func, run func(*ssa.Func)) { watch(pass, strings.Contains(letters, "m"), f, run) }
		if !ssa.StoreproofWrap(pass, wrap) && !strings.Contains(letters, "o") {
			check(fmt.Errorf("this compiler has no pass named %q", pass))
		}
	}
	base.AtExit(func() { check(save(folder)) })
}

// runTool returns only on failure.
func runTool(args []string) error {
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, args, os.Environ())
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "storeproof's exporter:", err)
		os.Exit(2)
	}
}

// save names the file after the action's ID, by which the go command caches the package.
func save(folder string) error {
	name, _, _ := strings.Cut(base.Flag.BuildID, "/")
	sort.Strings(exported.pairs) // the back end is concurrent
	path := filepath.Join(folder, name+".pairs")
	draft := path + "." + strconv.Itoa(os.Getpid())
	text := "storeproof-go\t1\n" + strings.Join(exported.pairs, "") + "done\n"
	if err := os.WriteFile(draft, []byte(text), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// An entry is a block, or a value of the last block. Its lists are in the snapshot's ids.
type entry struct {
	id       ssa.ID
	kind     ssa.BlockKind
	op       ssa.Op
	typ      *types.Type // nil for a block
	aux      ssa.Aux
	auxInt   int64
	pos      src.XPos
	from, to int
}

type snapshot struct {
	entries  []entry
	ids      []ssa.ID
	accesses uint64 // a hash of the loads and stores that are used, in any order
}

func hashAccess(v *ssa.Value) uint64 {
	isAccess := v.Op == ssa.OpLoad || v.Op == ssa.OpStore || v.Op == ssa.OpMove || v.Op == ssa.OpZero
	if !isAccess || v.Uses == 0 {
		return 0
	}
	accessed, _ := v.Aux.(*types.Type)
	if accessed == nil {
		accessed = v.Type
	}
	var hash uint64
	for _, word := range []int64{int64(v.ID), int64(v.Op), int64(v.Block.ID), v.AuxInt, knownSize(accessed)} {
		hash = (hash ^ hash>>29 ^ uint64(word)) * 0x9E3779B97F4A7C15
	}
	return hash ^ hash>>29
}

var snapshots = sync.Pool{New: func() any { return new(snapshot) }}

func take(f *ssa.Func) *snapshot {
	s := snapshots.Get().(*snapshot)
	s.entries, s.ids, s.accesses = s.entries[:0], s.ids[:0], 0
	for _, b := range f.Blocks {
		if b.Kind == ssa.BlockInvalid {
			continue
		}
		from := len(s.ids)
		s.ids = append(s.ids, ssa.ID(b.NumControls()), ssa.ID(len(b.Succs)))
		for _, c := range b.ControlValues() {
			s.ids = append(s.ids, c.ID)
		}
		for _, e := range b.Succs {
			s.ids = append(s.ids, e.Block().ID, ssa.ID(e.Index()))
		}
		s.entries = append(s.entries, entry{b.ID, b.Kind, 0, nil, b.Aux, b.AuxInt, b.Pos, from, len(s.ids)})
		for _, v := range b.Values {
			if v.Op == ssa.OpInvalid {
				continue
			}
			s.accesses += hashAccess(v)
			from := len(s.ids)
			for _, a := range v.Args {
				s.ids = append(s.ids, a.ID)
			}
			s.entries = append(s.entries, entry{v.ID, 0, v.Op, v.Type, v.Aux, v.AuxInt, v.Pos, from, len(s.ids)})
		}
	}
	return s
}

func equal[T comparable](a, b []T) bool {
	for i := 0; i < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] {
			return false
		}
	}
	return len(a) == len(b)
}

func watch(pass string, onlyMemory bool, f *ssa.Func, run func(*ssa.Func)) {
	before := take(f)
	run(f)
	after := take(f)
	defer snapshots.Put(before)
	defer snapshots.Put(after)
	if onlyMemory && before.accesses == after.accesses ||
		equal(before.entries, after.entries) && equal(before.ids, after.ids) {
		return
	}
	w := writer{f: f, names: map[*ir.Name]int{}, files: map[string]int{},
		shapes: map[*types.Type]string{}, listed: map[*obj.LSym]bool{}}
	pos := base.Ctxt.InnermostPos(f.Frontend().Func().Pos())
	line(&w.head, "pair", base.Ctxt.Pkgpath, f.Name, pass, pos.Filename(), pos.Line(), base.Ctxt.Arch.Name,
		f.Config.PtrSize, bit(f.Config.BigEndian), f.Entry.ID)
	w.side("before", before)
	w.side("after", after)
	exported.Lock()
	defer exported.Unlock()
	exported.pairs = append(exported.pairs, w.head.String()+w.body.String()+"end\n")
}

type writer struct {
	f          *ssa.Func
	head, body bytes.Buffer
	names      map[*ir.Name]int
	files      map[string]int
	shapes     map[*types.Type]string
	listed     map[*obj.LSym]bool
}

func line(out *bytes.Buffer, word string, fields ...any) {
	out.WriteString(word)
	for _, field := range fields {
		text, isText := field.(string)
		if !isText {
			text = fmt.Sprint(field)
		}
		if strings.ContainsAny(text, "\t\n\x00") {
			text = strconv.Quote(text)
		}
		out.WriteByte('\t')
		out.WriteString(text)
	}
	out.WriteByte('\n')
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func letter(set bool, text string) string { return text[:bit(set)] }

func (w *writer) side(name string, s *snapshot) {
	line(&w.body, name)
	typeOf := map[ssa.ID]*types.Type{}
	for _, e := range s.entries {
		if e.typ != nil {
			typeOf[e.id] = e.typ
		}
	}
	for _, e := range s.entries {
		var ids []byte
		for _, id := range s.ids[e.from:e.to] {
			ids = append(strconv.AppendInt(ids, int64(id), 10), ' ')
		}
		pos := base.Ctxt.InnermostPos(e.pos)
		file := w.file(pos.Filename())
		if e.typ == nil {
			line(&w.body, "b", e.id, e.kind, e.auxInt, w.aux(e.aux), file, pos.Line(), string(ids))
			continue
		}
		effect := e.op.SymEffect()
		written, _ := e.aux.(*types.Type)
		traits := letter(e.op.IsCall(), "c") + letter(e.op.HasSideEffects(), "s") +
			letter(ssa.StoreproofIsNilCheck(e.op), "n") + letter(effect&ssa.SymRead != 0, "r") +
			letter(effect&ssa.SymWrite != 0, "w") + letter(effect&ssa.SymAddr != 0, "a") +
			letter(written != nil && written.HasPointers(), "b") + letter(isReadOnly(e.aux), "o")
		aux := w.aux(e.aux)
		if e.op == ssa.OpConstString {
			aux = spell([]byte(fmt.Sprint(e.aux)))
		} else if e.op == ssa.OpStructSelect {
			whole := typeOf[s.ids[e.from]]
			if whole != nil && whole.IsStruct() && int(e.auxInt) < whole.NumFields() {
				aux = fmt.Sprint("f", whole.Field(int(e.auxInt)).Offset)
			}
		}
		if _, known := w.shapes[e.typ]; !known {
			w.shapes[e.typ] = shape(e.typ)
		}
		line(&w.body, "v", e.id, e.op, e.auxInt, aux, file, pos.Line(), string(ids), w.shapes[e.typ], traits)
	}
}

func (w *writer) file(name string) int {
	if _, known := w.files[name]; !known {
		index := len(w.files)
		w.files[name] = index
		line(&w.head, "file", name)
	}
	return w.files[name]
}

// isReadOnly reports whether the compiler may know what the symbol holds.
func isReadOnly(aux ssa.Aux) bool {
	sym, _ := aux.(*obj.LSym)
	return sym != nil && (strings.HasPrefix(sym.Type.String(), "SRODATA") ||
		strings.HasPrefix(sym.Name, "type:") || strings.HasPrefix(sym.Name, "go:") ||
		strings.Contains(sym.Name, "..dict."))
}

// spell gives a string's bytes one name, whether or not they have their symbol yet.
func spell(text []byte) string {
	if len(text) > longestSpelt {
		return fmt.Sprintf("s%d #%x", len(text), sha256.Sum256(text))
	}
	return fmt.Sprintf("s%d %x", len(text), text)
}

// dictionary lists the pointers of a generic function's dictionary, and of those that it leads to.
func (w *writer) dictionary(sym *obj.LSym) {
	if !strings.Contains(sym.Name, "..dict.") || w.listed[sym] || len(w.listed) == mostDictionaries {
		return
	}
	w.listed[sym] = true
	for _, r := range sym.R {
		if int64(r.Siz) == w.f.Config.PtrSize && r.Add == 0 && strings.HasSuffix(r.Type.String(), "ADDR") {
			line(&w.head, "word", sym.Name, r.Off, r.Sym.Name)
			w.dictionary(r.Sym)
		}
	}
}

func (w *writer) aux(aux ssa.Aux) string {
	switch a := aux.(type) {
	case nil:
		return ""
	case *ir.Name:
		return fmt.Sprint("n", w.variable(a), " 0")
	case *ssa.AuxNameOffset:
		return fmt.Sprint("n", w.variable(a.Name), " ", a.Offset)
	case *obj.LSym:
		if strings.HasPrefix(a.Name, "go:string.") && int64(len(a.P)) == a.Size && a.Size > 0 {
			return spell(a.P)
		}
		if isReadOnly(a) && strings.Contains(a.Name, "..stmp_") && len(a.R) == 0 && a.Size > 0 &&
			a.Size <= longestSpelt && int64(len(a.P)) <= a.Size {
			return spell(append(a.P[:len(a.P):len(a.P)], make([]byte, a.Size-int64(len(a.P)))...))
		}
		w.dictionary(a)
		return "g" + a.Name
	case *types.Type:
		return fmt.Sprint("t", a.Size())
	case *ssa.AuxCall:
		if a.Fn == nil {
			return ""
		}
		return "g" + a.Fn.Name
	}
	return fmt.Sprint("x", aux)
}

func (w *writer) variable(n *ir.Name) int {
	if index, known := w.names[n]; known {
		return index
	}
	index := len(w.names)
	w.names[n] = index
	onStack := false
	for _, p := range w.f.OwnAux.ABIInfo().InParams() {
		onStack = onStack || any(p.Name) == any(n) && len(p.Registers) == 0
	}
	traits := letter(n.Class == ir.PPARAM, "p") + letter(n.Class == ir.PPARAMOUT, "r") + letter(onStack, "s") +
		letter(n.OpenDeferSlot(), "d") + letter(w.f.ABISelf == w.f.ABI0, "0")
	words := pointerWords(nil, n.Type(), 0)
	line(&w.head, "var", n.Sym().Name, n.Type().Size(), traits+letter(len(words) > mostPointerWords, "m"),
		strings.Trim(fmt.Sprint(words), "[]"))
	return index
}

// pointerWords appends the offsets that the collector scans, until there are too many.
func pointerWords(words []int64, t *types.Type, at int64) []int64 {
	switch {
	case !t.HasPointers() || len(words) > mostPointerWords:
	case t.IsArray():
		for i := int64(0); i < t.NumElem() && len(words) <= mostPointerWords; i++ {
			words = pointerWords(words, t.Elem(), at+i*t.Elem().Size())
		}
	case t.IsStruct():
		for i := 0; i < t.NumFields(); i++ {
			words = pointerWords(words, t.Field(i).Type, at+t.Field(i).Offset)
		}
	case t.IsInterface():
		words = append(words, at+int64(types.PtrSize))
	default:
		words = append(words, at)
	}
	return words
}

var widthField, _ = reflect.TypeOf(types.Type{}).FieldByName("width")

// knownSize is 0 for a type that is not laid out yet, on which Size would stop the compiler.
func knownSize(t *types.Type) int64 {
	if size := reflect.ValueOf(t).Elem().FieldByIndex(widthField.Index).Int(); size > 0 {
		return size
	}
	return 0
}

func shape(t *types.Type) string {
	switch {
	case t.IsTuple():
		return "(" + shape(t.FieldType(0)) + shape(t.FieldType(1))
	case t.IsResults():
		text := "("
		for i := 0; i < t.NumFields(); i++ {
			text += shape(t.FieldType(i))
		}
		return text
	case t.IsMemory():
		return "m0"
	case t.IsVoid():
		return "v0"
	case t.IsFlags():
		return "i8"
	case t.IsPtr():
		return fmt.Sprint("p", knownSize(t.Elem()), pointeeClass(t))
	case t.IsPtrShaped():
		return "p0"
	case t.Kind() == types.TSSA:
		return fmt.Sprint("i", t.Size())
	}
	size := knownSize(t)
	if size == 0 {
		return "i0"
	}
	switch leaves := appendLeaves(nil, t, 0); {
	case len(leaves) > mostLeaves || len(leaves) == 0:
		return fmt.Sprint("i", size, "M")
	case len(leaves) == 1 && leaves[0].size == size:
		return leaves[0].shape + letter(!fitsRegisters(t), "M")
	default:
		text := fmt.Sprint("a", size, letter(!fitsRegisters(t), "M"))
		for _, leaf := range leaves {
			text += fmt.Sprint("@", leaf.offset, leaf.shape)
		}
		return text + ";"
	}
}

// pointeeClass says what Go's types promise of the memory. A shape type stands for any pointer.
func pointeeClass(t *types.Type) string {
	elem := t.Elem()
	switch {
	case elem.NotInHeap():
		return "N"
	case t.IsShape() || knownSize(elem) == 0:
		return ""
	case !elem.HasPointers():
		return "S"
	}
	return letter(knownSize(elem) == int64(types.PtrSize), "P")
}

// fitsRegisters reports whether the compiler takes a value of the type apart. It moves any other as
// a whole, padding included.
func fitsRegisters(t *types.Type) bool {
	switch {
	case knownSize(t) == 0:
		return true
	case knownSize(t) > 4*int64(types.PtrSize):
		return false
	case t.IsArray():
		return t.NumElem() <= 1 && fitsRegisters(t.Elem())
	case t.IsStruct():
		for i := 0; i < t.NumFields(); i++ {
			if i == 4 || !fitsRegisters(t.Field(i).Type) {
				return false
			}
		}
	}
	return true
}

// A leaf is a scalar within a larger value.
type leaf struct {
	offset, size int64
	shape        string
}

// appendLeaves stops once there are too many.
func appendLeaves(leaves []leaf, t *types.Type, at int64) []leaf {
	size, word := knownSize(t), int64(types.PtrSize)
	number := fmt.Sprint("i", word)
	switch {
	case size == 0 || len(leaves) > mostLeaves:
	case t.IsArray():
		for i := int64(0); i < t.NumElem() && len(leaves) <= mostLeaves; i++ {
			leaves = appendLeaves(leaves, t.Elem(), at+i*knownSize(t.Elem()))
		}
	case t.IsStruct():
		for i := 0; i < t.NumFields(); i++ {
			leaves = appendLeaves(leaves, t.Field(i).Type, at+t.Field(i).Offset)
		}
	case t.IsString():
		leaves = append(leaves, leaf{at, word, "p0"}, leaf{at + word, word, number})
	case t.IsSlice():
		leaves = append(leaves, leaf{at, word, "p0"}, leaf{at + word, word, number}, leaf{at + 2*word, word, number})
	case t.IsInterface():
		leaves = append(leaves, leaf{at, word, number}, leaf{at + word, word, "p0"})
	case t.IsComplex():
		half := fmt.Sprint("i", size/2)
		leaves = append(leaves, leaf{at, size / 2, half}, leaf{at + size/2, size / 2, half})
	case t.IsPtrShaped():
		leaves = append(leaves, leaf{at, word, "p0"})
	default:
		leaves = append(leaves, leaf{at, size, fmt.Sprint("i", size)})
	}
	return leaves
}
