package groups

import (
	"encoding/binary"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/storetest"
)

// A sketch is the driver of a file that is described by lines of text.
type sketch struct {
	attrs  []store.Attrs
	values []float64 // All the values of a variable are equal.
}

func (s *sketch) Attrs(v *store.Var) (store.Attrs, error) { return s.attrs[v.Index()], nil }
func (s *sketch) Close() error                            { return nil }

func (s *sketch) Layout(v *store.Var) (layout store.Layout, _ error) {
	for range store.Product(v.Shape()...) {
		layout.Memory = binary.NativeEndian.AppendUint64(layout.Memory, math.Float64bits(s.values[v.Index()]))
	}
	return layout, nil
}

// sketchFile makes a file from lines of two kinds. Every dimension has the length 2.
//
//	/path;name=text              starts a group, with its attributes
//	name dim,dim value;name=text is a variable of that group, with its attributes
//
// A dimension is the root's, unless it has a path.
func sketchFile(t *testing.T, lines ...string) *store.Dataset {
	s := &sketch{}
	var all []*store.Group
	for _, line := range lines {
		parts := strings.Split(line, ";")
		attrs := store.Attrs{}
		for _, attr := range parts[1:] {
			name, text, _ := strings.Cut(attr, "=")
			attrs[name] = store.Text(text)
		}
		if name, isGroup := strings.CutPrefix(parts[0], "/"); isGroup {
			all = append(all, &store.Group{Path: name, Attrs: attrs})
			continue
		}
		v := &store.Var{Type: store.Float64}
		var dims string
		var value float64
		if _, err := fmt.Sscan(parts[0], &v.Name, &dims, &value); err != nil {
			t.Fatal(err)
		}
		for dim := range strings.SplitSeq(dims, ",") {
			group, name := path.Split(dim)
			v.Dims = append(v.Dims, store.Dim{Name: name, Len: 2, Group: strings.Trim(group, "/")})
		}
		last := all[len(all)-1]
		last.Vars = append(last.Vars, v)
		s.attrs, s.values = append(s.attrs, attrs), append(s.values, value)
	}
	d := store.NewDataset("file.nc", nil, all[0].Attrs, all[0].Vars, s)
	for _, g := range all[1:] {
		d.AddGroup(g)
	}
	return d
}

func flatten(t *testing.T, paths, lines []string) (*store.Dataset, error) {
	uses := map[string]Use{
		"T": {true, true, "temperature"}, "theta": {true, true, "temperature"}, "S": {true, true, "salinity"},
		"Q": {true, false, "heat-flux"}, "W": {true, false, "water-flux"}, "A": {true, false, "area"},
	}
	return Flatten(sketchFile(t, lines...), Rules{
		UseOf: func(v *store.Var, _ store.Attrs) Use { return uses[v.Name] },
		Paths: paths, GridIdentity: []string{"grid"}, RunIdentity: []string{"member"},
	})
}

// describe lists the attributes and the variables of a view, in the form of sketchFile and in order of name.
func describe(t *testing.T, d *store.Dataset) string {
	withAttrs := func(line string, attrs store.Attrs) string {
		var parts []string
		for name, attr := range attrs {
			parts = append(parts, ";"+name+"="+attr.Text)
		}
		slices.Sort(parts)
		return line + strings.Join(parts, "")
	}
	lines := []string{withAttrs("/", d.Attrs)}
	for _, v := range d.Vars {
		var dims []string
		for _, dim := range v.Dims {
			dims = append(dims, dim.Name)
		}
		values, err := v.Floats()
		if err != nil || d.Var(v.Name) != v {
			t.Fatalf("%s cannot be read by its name: %v", v.Name, err)
		}
		attrs, _ := v.Attrs() // Floats has read them.
		lines = append(lines, withAttrs(fmt.Sprint(v.Name, " ", strings.Join(dims, ","), " ", values[0]), attrs))
	}
	slices.Sort(lines)
	return strings.Join(lines, " | ")
}

func split(text string) []string { return strings.Split(text, " | ") }

func TestGroupsAreSeenAsAPlainFile(t *testing.T) {
	const members = "/ | x x 1 | /a | /a/sea | T z,y,x 2 | S z,y,x 3 | /a/top | Q time,y,x 4 | " +
		"/b | /b/sea | T z,y,x 5 | S z,y,x 6 | /b/top | Q time,y,x 7 | W time,y,x 8 | /grid | A y,x 9"
	for name, c := range map[string]struct{ file, paths, want string }{
		"the nearest coordinate and attribute win": {
			file: "/;a=root;b=root | x x 1 | y y 2 | /g;b=g | x x 3 | /g/h | T z,y,x 4",
			want: "/;a=root;b=g | T z,y,x 4 | x x 3 | y y 2",
		},
		"a coordinate is found in a group beside": {
			file: "/ | /grid | x x 1 | /sea | T z,y,x 2",
			want: "/ | T z,y,x 2 | x x 1",
		},
		"the coordinate of another dimension of the same name is not taken": {
			file: "/ | /air | x air/x 1 | /sea | T z,y,sea/x 2",
			want: "/ | T z,y,x 2",
		},
		"paths in attributes are followed": {
			file: "/ | /grid | cell y,x 1 | lat y,x 2;bounds=corners | corners y,x,n 3 | " +
				"/sea | lat y,x 4 | T z,y,x 5;coordinates=/grid/lat absent;cell_measures=area: ../grid/cell",
			want: "/ | T z,y,x 5;cell_measures=area: cell;coordinates=lat_2 absent | cell y,x 1 | corners y,x,n 3 | " +
				"lat y,x 4 | lat_2 y,x 2;bounds=corners",
		},
		"groups with copies of one grid are joined": {
			file: "/ | /t | x t/x 1 | A y,t/x 2 | T z,y,t/x 3 | /s | x s/x 1 | A y,s/x 2 | S z,y,s/x 4",
			want: "/ | A y,x 2 | S z,y,x 4 | T z,y,x 3 | x x 1",
		},
		"a group keeps its own times": {
			file: "/ | /sea | time sea/time 1 | T sea/time,y,x 2 | " +
				"/top | time top/time 3 | Q top/time,y,x 4;cell_methods=time: mean",
			want: "/ | Q time_2,y,x 4;cell_methods=time_2: mean | T time,y,x 2 | time time 1 | time_2 time_2 3",
		},
		"a flux on another grid is left out": {
			file: "/ | /sea | x sea/x 1 | T z,y,sea/x 2 | /air | x air/x 3 | Q y,air/x 4",
			want: "/ | T z,y,x 2 | x x 1",
		},
		"a flux at other positions is left out": {
			file: "/ | /sea | lat y,x 1 | T z,y,x 2;coordinates=lat | /air | lat y,x 3 | Q y,x 4;coordinates=lat",
			want: "/ | T z,y,x 2;coordinates=lat | lat y,x 1",
		},
		"a flux of another member is left out, but not its area": {
			file: "/ | /sea;member=1 | T z,y,x 1 | /top;member=2 | Q time,y,x 2 | /fixed;member=2 | A y,x 3",
			want: "/;member=1 | A y,x 3 | T z,y,x 1",
		},
		"a group that repeats a flux adds nothing": {
			file: "/ | /sea | T z,y,x 1 | Q y,x 2 | /other | Q y,x 3 | W y,x 4",
			want: "/ | Q y,x 2 | T z,y,x 1",
		},
		"a path chooses a member, with its own branch and the shared grid": {
			file: members, paths: "a/sea/T",
			want: "/ | A y,x 9 | Q time,y,x 4 | S z,y,x 3 | T z,y,x 2 | a/sea/T z,y,x 2 | x x 1",
		},
		"a chosen group inherits no field from a rival above it": {
			file: "/ | x x 1 | T z,y,x 2 | S z,y,x 3 | /warm | T z,y,x 4", paths: "/warm/T",
			want: "/ | /warm/T z,y,x 4 | T z,y,x 4 | x x 1",
		},
		"a flux beside several members is taken only by its path": {
			file: "/ | /a | T z,y,x 1 | /b | T z,y,x 2 | /top | Q time,y,x 3 | W time,y,x 4", paths: "b/T top/Q",
			want: "/ | T z,y,x 2 | b/T z,y,x 2 | top/Q time,y,x 3",
		},
		"the only group with fields is the main one": {
			file: "/ | x x 1 | /regions | north y,x 2",
			want: "/ | north y,x 2 | x x 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := flatten(t, strings.Fields(c.paths), split(c.file))
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(t, d); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAlternativesAreRefusedByName(t *testing.T) {
	for name, c := range map[string]struct{ file, paths, want string }{
		"members": {
			file: "/ | /a | T z,y,x 1 | /b | T z,y,x 1 | /c | T z,y,x 2",
			want: "/a, /b and /c each hold the temperature | {temperature: /a/T} | ncks -G : -g /a",
		},
		"two names of one tracer": {file: "/ | /a | T z,y,x 1 | /b | theta z,y,x 2", want: "/a and /b each hold"},
		"the root and a group":    {file: "/ | T z,y,x 1 | /a | T z,y,x 2", want: "/ and /a each hold"},
		"tracers from two members": {
			file: "/ | /a | T z,y,x 1 | S z,y,x 2 | /b | T z,y,x 3 | S z,y,x 4", paths: "a/T b/S", want: "/a and /b",
		},
		"tracers on two grids": {
			file: "/ | /a | x a/x 1 | T z,y,a/x 2 | /b | x b/x 3 | S z,y,b/x 4", want: "differ in their coordinate x",
		},
		"tracers with other labels": {
			file: "/ | /a;grid=gn | T z,y,x 1 | /b;grid=gr | S z,y,x 2", want: "their grid (gn and gr)",
		},
		"a named flux on another grid": {
			file: "/ | /a | x a/x 1 | T z,y,a/x 2 | /b | x b/x 3 | Q y,b/x 4", paths: "b/Q", want: "coordinate x",
		},
		"two fluxes beside the tracer": {
			file: "/ | /sea | T z,y,x 1 | /a | Q y,x 2 | /b | Q y,x 3", want: "/a and /b each hold the heat-flux",
		},
		"a file of fluxes": {file: "/ | /a | Q y,x 1 | /b | Q y,x 2", want: "{heat-flux: /a/Q}"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := flatten(t, strings.Fields(c.paths), split(c.file))
			storetest.ExpectError(t, err, append(split(c.want), "file.nc")...)
		})
	}
}
