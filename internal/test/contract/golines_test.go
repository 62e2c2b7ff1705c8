package contract

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// printedTypes are the internal types that a command prints as JSON. Users see their keys, and those of the types
// within them. The keys of any other internal type are no part of the public interface.
var printedTypes = []string{"internal/command/demo.Summary", "internal/command/doctor.Report"}

// goLines lists the exported names of the public packages, and the keys of results and settings.
func goLines(t *testing.T) []string {
	l := lister{visited: map[types.Type]bool{}}
	for _, p := range load(t, packages.NeedTypes, "./...") {
		path := strings.TrimPrefix(p.PkgPath, module)
		isPublic := p.Name != "main" && !strings.HasPrefix(path, "internal/")
		for _, name := range p.Types.Scope().Names() {
			object := p.Types.Scope().Lookup(name)
			switch {
			case isPublic && object.Exported():
				l.addObject(path+"."+name, object)
			case slices.Contains(printedTypes, path+"."+name):
				l.addKeysWithin(object.Type())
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

// A lister collects lines for api.txt.
type lister struct {
	lines   []string
	visited map[types.Type]bool // by addKeysWithin
}

func (l *lister) add(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

// addObject lists a constant, a type, a variable or a function.
func (l *lister) addObject(name string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		l.add("go %s %s = %s", name, spell(object.Type()), object.Val().ExactString())
	case *types.TypeName:
		l.addMembers(name, object.Type())
		l.addKeys(object.Name(), object.Type())
	default:
		l.add("go %s %s", name, spell(object.Type()))
	}
}

// addMembers lists a type with its exported fields and methods.
func (l *lister) addMembers(name string, t types.Type) {
	receiver := types.Type(types.NewPointer(t))
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		l.add("go %s struct", name)
		for field := range underlying.Fields() {
			if field.Exported() {
				l.add("go %s.%s %s", name, field.Name(), spell(field.Type()))
			}
		}
	case *types.Interface:
		l.add("go %s interface of %d methods", name, underlying.NumMethods())
		receiver = t
	default:
		l.add("go %s %s", name, spell(underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			l.add("go %s.%s %s", name, method.Obj().Name(), spell(method.Type()))
		}
	}
}

// addKeys lists the JSON and YAML keys of a type, if it is a struct. The name has no package, so the type may move.
func (l *lister) addKeys(name string, t types.Type) {
	s, isStruct := t.Underlying().(*types.Struct)
	if !isStruct {
		return
	}
	for n := range s.NumFields() {
		for _, format := range []string{"json", "yaml"} {
			key, _, _ := strings.Cut(reflect.StructTag(s.Tag(n)).Get(format), ",")
			if key != "" && key != "-" {
				l.add("%s %s %s", format, name, key)
			}
		}
	}
}

// addKeysWithin lists the keys of a type, and of all the types that are printed as parts of it.
func (l *lister) addKeysWithin(t types.Type) {
	if l.visited[t] {
		return
	}
	l.visited[t] = true
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		l.addKeys(t.Obj().Name(), t)
		l.addKeysWithin(t.Underlying())
	case *types.Struct:
		for n := range t.NumFields() {
			field := t.Field(n)
			if (field.Exported() || field.Embedded()) && reflect.StructTag(t.Tag(n)).Get("json") != "-" {
				l.addKeysWithin(field.Type())
			}
		}
	case interface{ Elem() types.Type }: // This is a pointer, a slice, an array or a map.
		l.addKeysWithin(t.Elem())
	}
}

// spell writes a type. It leaves out the names of parameters, because those may change.
func spell(t types.Type) string {
	if signature, isFunction := t.(*types.Signature); isFunction {
		return spellFunction(signature)
	}
	return types.TypeString(t, func(p *types.Package) string {
		if strings.Contains(p.Path(), "/internal/") {
			return "internal/" + p.Name()
		}
		return p.Name()
	})
}

func spellFunction(signature *types.Signature) string {
	spellAll := func(tuple *types.Tuple) (names []string) {
		for v := range tuple.Variables() {
			names = append(names, spell(v.Type()))
		}
		return names
	}
	params := spellAll(signature.Params())
	if signature.Variadic() {
		last := len(params) - 1
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "func(" + strings.Join(params, ", ") + ")"
	if results := spellAll(signature.Results()); results != nil {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}
