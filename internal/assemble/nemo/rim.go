package nemo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// This file finds the columns that open boundaries, or the edges of a nest, set.

const (
	// rowNumbers is the variable of bdy_mesh.nc that is 1 in the interior, and 10 or more in the rim.
	rowNumbers  = "bdy_nbr_t"
	rimMeshFile = "bdy_mesh.nc"
	// These two are as in NEMO's reference namelist.
	usualRimFile  = "coordinates.bdy.nc"
	usualRimWidth = 10
)

// learnOpenBoundaries goes by the files, for a run whose namelists say nothing.
func learnOpenBoundaries(in *assemble.Input) {
	for _, d := range in.Around() {
		showsRim := d.Vars[rowNumbers] != nil || filepath.Base(d.Path) == in.Nest+usualRimFile
		if showsRim && !in.Setup.ProcessesKnown && in.Setup.Active[openBoundaries] == "" {
			in.Setup.Active[openBoundaries] = filepath.Base(d.Path)
		}
	}
}

// findRim is [assemble.Model.Rim].
func findRim(in *assemble.Input, m *ocean.Mesh) (rim *domain.Mask, how string, err error) {
	if in.Setup.Active[nestEdges] != "" {
		width, how := nestRimWidth(in)
		return assemble.RimAtEdges(m, width), how, nil
	}
	for _, d := range in.Around() {
		if v := d.Vars[rowNumbers]; v != nil && d.Err == nil && v.Records > 0 && v.FitTo(m.Grid) {
			rows, err := field.ReadPlane(in.Run.NewReader(), v.Field(0), m.Grid)
			if err != nil {
				return nil, "", err
			}
			isInRim := func(i, j, _ int) bool { return rows.At(i, j, 0) != 1 }
			return domain.MaskWhere(m.Grid.Surface(), isInRim), filepath.Base(d.Label()), nil
		}
	}
	if path := firstFile(filepath.Dir(in.Settings.Mesh), in.Nest, rimMeshFile); in.Settings.Mesh != "" && path != "" {
		rows, err := in.ReadLists(path, rowNumbers)
		if err != nil {
			return nil, "", err
		}
		if len(rows[0]) == m.Columns() {
			isInRim := func(i, j, _ int) bool { return rows[0][m.Index(i, j, 0)] != 1 }
			return domain.MaskWhere(m.Grid.Surface(), isInRim), rimMeshFile, nil
		}
	}
	f := rimFinder{in: in, mesh: m, rim: domain.NewMask(m.Grid.Surface())}
	return f.find()
}

// A rimFinder lays each set of open boundaries on a mesh.
type rimFinder struct {
	in      *assemble.Input
	mesh    *ocean.Mesh
	rim     *domain.Mask
	sources []string
}

func (f *rimFinder) find() (rim *domain.Mask, how string, err error) {
	n := &namelistReader{in: f.in}
	for _, dir := range f.in.Dirs {
		if own, _ := openNamelists(f.in, dir, f.in.Nest); n.list == nil { // A fault has come up with the setup.
			n = own
		}
	}
	sets, _ := n.integer("nambdy", "nb_bdy")
	segments := n.boundarySegments()
	widest, isExact := 0, true
	for set := 1; set <= max(sets, 1); set++ {
		keyOfSet := func(key string) string { return fmt.Sprintf("%s(%d)", key, set) }
		width, hasWidth := n.integer("nambdy", keyOfSet("nn_rimwidth"))
		if !hasWidth {
			width = usualRimWidth
		}
		widest = max(widest, width)
		isLaid := false
		if usesFile, found := n.logical("nambdy", keyOfSet("ln_coords_file")); usesFile || !found {
			name, _, _ := n.list.Text("nambdy", keyOfSet("cn_coords_file"))
			if name != "" || set == 1 {
				isLaid, err = f.layFile(cmp.Or(strings.TrimSpace(name), usualRimFile), width)
			}
		} else if len(segments) > 0 {
			isLaid, segments = f.laySegment(segments[0], width), segments[1:]
		}
		if err := cmp.Or(err, n.err); err != nil {
			return nil, "", err
		}
		isExact = isExact && isLaid
	}
	if isExact {
		return f.rim, strings.Join(slices.Compact(f.sources), " and "), nil
	}
	how = fmt.Sprintf("%d columns along the whole coast, as there is no bdy_mesh.nc or %s", widest, usualRimFile)
	return assemble.RimAlongCoast(f.mesh, widest), how, nil
}

// layFile adds the points of a file of coordinates, up to some row. It reports false if there is no such file.
func (f *rimFinder) layFile(name string, width int) (bool, error) {
	var path string
	for _, dir := range f.in.Dirs {
		path = cmp.Or(path, firstFile(dir, f.in.Nest, name, name+".nc", filepath.Base(name)))
	}
	if path == "" {
		return false, nil
	}
	lists, err := f.in.ReadLists(path, "nbit", "nbjt", "nbrt")
	if err != nil {
		return false, err
	}
	is, js, rows := lists[0], lists[1], lists[2]
	if len(js) != len(is) || len(rows) != len(is) {
		return false, fmt.Errorf("%s: variables nbit, nbjt and nbrt differ in length; restore the file", path)
	}
	for n, row := range rows {
		i, j := int(is[n])-1, int(js[n])-1
		if !f.mesh.Box().Contains(i, j) {
			return false, fmt.Errorf("%s: variables nbit and nbjt give the point i=%g, j=%g, which is not on the "+
				"mesh %s; give this run's file, or give the width of the rim in the settings (rim: N)",
				path, is[n], js[n], f.mesh.Name)
		}
		if row <= float64(width) {
			f.rim.Set(i, j, 0, true)
		}
	}
	f.sources = append(f.sources, filepath.Base(path))
	return true, nil
}

var segmentStart = regexp.MustCompile(`(?im)^[ \t]*&nambdy_index`)

// boundarySegments returns each group nambdy_index by itself. NEMO reads one for each set that has no file.
func (n *namelistReader) boundarySegments() (segments []*namelist.Namelist) {
	if len(n.paths) == 0 {
		return nil
	}
	path := n.paths[len(n.paths)-1]
	text := namelistText(path)
	for _, at := range segmentStart.FindAllStringIndex(text, -1) {
		segment, _ := namelist.Parse(path, []byte(text[at[0]:])) // A faulty group gives no side.
		segments = append(segments, segment)
	}
	return segments
}

// laySegment adds a straight boundary, all along the grid. It reports false if the group does not say where that is.
func (f *rimFinder) laySegment(segment *namelist.Namelist, width int) bool {
	side, _, _ := segment.Text("nambdy_index", "ctypebdy")
	index, hasIndex, _ := segment.Int("nambdy_index", "nbdyind")
	length := map[string]int{"W": f.mesh.Nx, "E": f.mesh.Nx, "S": f.mesh.Ny, "N": f.mesh.Ny}[side]
	if length == 0 || !hasIndex {
		return false
	}
	// The index counts from 1, and is that of a face in the east and the north. -1 stands for the edge of the grid.
	isLow := side == "W" || side == "S"
	switch {
	case index == -1 && isLow:
		index = 2
	case index == -1:
		index = length - 2
	}
	first := index + 1 - width
	if isLow {
		first = index - 1
	}
	for c := range f.mesh.Columns() {
		i, j := c%f.mesh.Nx, c/f.mesh.Nx
		across := j
		if side == "W" || side == "E" {
			across = i
		}
		if across >= first && across < first+width {
			f.rim.Set(i, j, 0, true)
		}
	}
	f.sources = append(f.sources, "nambdy_index")
	return true
}

// nestRimWidth returns the width of a nest's ghost cells and its sponge, with a column to spare.
func nestRimWidth(in *assemble.Input) (width int, how string) {
	const ghostCells, spongeInParentCells, largestUsualRatio = 4, 2, 5
	ratio := 0
	for _, dir := range in.Dirs {
		ratio = max(ratio, readNestList(dir).largestRatio)
	}
	width = ghostCells + spongeInParentCells*cmp.Or(ratio, largestUsualRatio) + 1
	return width, fmt.Sprintf("the %d columns of the ghost cells and the sponge", width)
}
