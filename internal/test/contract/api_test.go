package contract

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var update = flag.Bool("update", false, "add what is new to api.txt")

// TestPublicInterfaceIsTheRecordedOne fails on any difference. A line may be added
// with -update, but one that goes breaks somebody's program.
func TestPublicInterfaceIsTheRecordedOne(t *testing.T) {
	now := slices.Concat(goLines(t), commandLines(t), cLines(t))
	slices.Sort(now)
	now = slices.Compact(now)
	recorded := strings.FieldsFunc(read(t, "api.txt"), func(r rune) bool { return r == '\n' })
	for _, line := range recorded {
		if !slices.Contains(now, line) {
			t.Errorf("this has been released, and must be kept: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(root+"api.txt", []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range now {
		if !slices.Contains(recorded, line) {
			t.Errorf("this is new; if it is to be kept for good, run go test ./internal/test/contract -update: %s", line)
		}
	}
}

// A lister writes a line for each exported name, and for each key of a result or setting.
type lister struct {
	lines []string
}

func (l *lister) add(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

// spell writes a type without the names of parameters, which may change.
func spell(t types.Type) string {
	if s, isFunction := t.(*types.Signature); isFunction {
		list := func(tuple *types.Tuple) (names []string) {
			for v := range tuple.Variables() {
				names = append(names, spell(v.Type()))
			}
			return names
		}
		in := list(s.Params())
		if s.Variadic() {
			in[len(in)-1] = "..." + in[len(in)-1][2:]
		}
		return strings.TrimSuffix(fmt.Sprintf("func(%s) (%s)", strings.Join(in, ", "), strings.Join(list(s.Results()), ", ")), " ()")
	}
	return types.TypeString(t, func(p *types.Package) string {
		if strings.Contains(p.Path(), "/internal/") {
			return "internal/" + p.Name()
		}
		return p.Name()
	})
}

func goLines(t *testing.T) []string {
	l := lister{}
	for _, p := range load(t, packages.NeedTypes, "./...") {
		path := strings.TrimPrefix(p.PkgPath, module)
		for _, name := range p.Types.Scope().Names() {
			switch o := p.Types.Scope().Lookup(name); {
			case !o.Exported() || p.Name == "main":
			case strings.HasPrefix(path, "internal/"):
				l.keys(p.Name+"."+name, o.Type())
			default:
				l.object(path+"."+name, o)
			}
		}
	}
	for _, line := range l.lines {
		if strings.Contains(line, "internal/") {
			t.Errorf("a user cannot name a type in: %s", line)
		}
	}
	return l.lines
}

func (l *lister) object(name string, o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		l.add("go %s %s = %s", name, spell(o.Type()), o.Val().ExactString())
	case *types.TypeName:
		l.members(name, o.Type())
	default:
		l.add("go %s %s", name, spell(o.Type()))
	}
}

func (l *lister) members(name string, t types.Type) {
	receiver := types.Type(types.NewPointer(t))
	switch u := t.Underlying().(type) {
	case *types.Struct:
		l.add("go %s struct", name)
		for f := range u.Fields() {
			if f.Exported() {
				l.add("go %s.%s %s", name, f.Name(), spell(f.Type()))
			}
		}
		l.keys(name, t)
	case *types.Interface:
		l.add("go %s interface of %d methods", name, u.NumMethods())
		receiver = t
	default:
		l.add("go %s %s", name, spell(u))
	}
	for m := range types.NewMethodSet(receiver).Methods() {
		if m.Obj().Exported() {
			l.add("go %s.%s %s", name, m.Obj().Name(), spell(m.Type()))
		}
	}
}

// keys lists the JSON and YAML keys of a struct, which are public wherever it is.
func (l *lister) keys(name string, t types.Type) {
	s, isStruct := t.Underlying().(*types.Struct)
	for n := 0; isStruct && n < s.NumFields(); n++ {
		for _, format := range []string{"json", "yaml"} {
			if key, _, _ := strings.Cut(reflect.StructTag(s.Tag(n)).Get(format), ","); key != "" && key != "-" {
				l.add("%s %s %s", format, name[strings.LastIndex(name, ".")+1:], key)
			}
		}
	}
}

// commandLines lists the flags of each command, as its help gives them.
func commandLines(t *testing.T) (lines []string) {
	program := t.TempDir() + "/hsbdiag"
	output := func(name string, args ...string) string {
		text, err := exec.Command(name, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", name, args, err, text)
		}
		return string(text)
	}
	output("go", "build", "-o", program, module+"cmd/hsbdiag")
	_, commands, _ := strings.Cut(output(program, "--help"), "Commands:")
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z]+)  `).FindAllStringSubmatch(commands, -1) {
		for _, flag := range regexp.MustCompile(`(?m)^ {2,6}((-\w, )?--[\w-]+)`).FindAllStringSubmatch(output(program, command[1], "--help"), -1) {
			lines = append(lines, "flag "+command[1]+" "+flag[1])
		}
	}
	return lines
}

// cLines lists the declarations of the C header and the Fortran module.
func cLines(t *testing.T) (lines []string) {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	header := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(read(t, "cmd/libhsb/hsb.h"), "")
	for _, declaration := range regexp.MustCompile(`(?m)HSB_\w+ =? ?\d+|^typedef struct (\{[^}]*\}|\w+) \w+|^\w[^(\n]*\bhsb_\w+\(.*\)`).FindAllString(header, -1) {
		lines = append(lines, "c "+oneLine(declaration))
	}
	fortran := read(t, "cmd/libhsb/fortran/hsb.f90") + read(t, "cmd/libhsb/fortran/hsb_arrays.inc")
	for _, procedure := range regexp.MustCompile(`(?m)^   (subroutine|function) (hsb|set|put|start|step)_\w+\(.*?\)`).FindAllString(fortran, -1) {
		lines = append(lines, "fortran "+oneLine(procedure))
	}
	return lines
}
