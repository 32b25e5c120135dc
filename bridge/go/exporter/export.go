//go:build ignore

// An overlay adds this file to cmd/compile. It writes each function that a memory pass changes,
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

const mostPointerWords = 32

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
	for _, pass := range []string{"dead auto elim", "dse", "memcombine", "elim unread autos"} {
		pass := pass
		if !ssa.StoreproofWrap(pass, func(f *ssa.Func, run func(*ssa.Func)) { watch(pass, f, run) }) {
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
	entries []entry
	ids     []ssa.ID
}

var snapshots = sync.Pool{New: func() any { return new(snapshot) }}

func take(f *ssa.Func) *snapshot {
	s := snapshots.Get().(*snapshot)
	s.entries, s.ids = s.entries[:0], s.ids[:0]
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

func watch(pass string, f *ssa.Func, run func(*ssa.Func)) {
	before := take(f)
	run(f)
	after := take(f)
	defer snapshots.Put(before)
	defer snapshots.Put(after)
	if equal(before.entries, after.entries) && equal(before.ids, after.ids) {
		return
	}
	w := writer{f: f, names: map[*ir.Name]int{}, files: map[string]int{}}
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
}

func line(out *bytes.Buffer, word string, fields ...any) {
	out.WriteString(word)
	for _, field := range fields {
		text := fmt.Sprint(field)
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
			letter(written != nil && written.HasPointers(), "b")
		line(&w.body, "v", e.id, e.op, e.auxInt, w.aux(e.aux), file, pos.Line(), string(ids), shape(e.typ), traits)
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

func (w *writer) aux(aux ssa.Aux) string {
	switch a := aux.(type) {
	case nil:
		return ""
	case *ir.Name:
		return fmt.Sprint("n", w.variable(a), " 0")
	case *ssa.AuxNameOffset:
		return fmt.Sprint("n", w.variable(a.Name), " ", a.Offset)
	case *obj.LSym:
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
		return fmt.Sprint("p", knownSize(t.Elem()))
	case t.IsPtrShaped():
		return "p0"
	case t.Kind() == types.TSSA:
		return fmt.Sprint("i", t.Size())
	}
	return fmt.Sprint("i", knownSize(t))
}
