package assemble

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// The keys of the 2-D positions that a file's variables name, if no model knows their names.
const (
	labelledLongitude = "/longitude"
	labelledLatitude  = "/latitude"
)

// PositionsIn returns the 2-D longitude and latitude of the first dataset that has both on a grid, or else nil.
func (in *Input) PositionsIn(g domain.Grid, sets ...*Dataset) (lon, lat *field.Variable) {
	for _, d := range sets {
		if lon, lat := in.positionsOf(g, d); lon != nil && lat != nil {
			return lon, lat
		}
	}
	return nil, nil
}

// positionsOf returns the 2-D longitude and latitude that a dataset has on a grid. Either may be nil.
func (in *Input) positionsOf(g domain.Grid, d *Dataset) (lon, lat *field.Variable) {
	find := func(names []string, labelled string) *field.Variable {
		v := LookUp([]*Dataset{d}, slices.Concat(names, []string{labelled})...)
		if d.Err != nil || v == nil || !v.FitTo(g.Surface()) {
			return nil
		}
		return v
	}
	return find(in.Model.Longitudes, labelledLongitude), find(in.Model.Latitudes, labelledLatitude)
}

// BoundsOf opens a dataset again, and returns the bounds of some of its variables, with their corners as levels.
// Those that it does not have are nil.
func (in *Input) BoundsOf(d *Dataset, vars ...*field.Variable) (bounds []*field.Variable, err error) {
	bounds = make([]*field.Variable, len(vars))
	if d.Rank.Tiled {
		return bounds, nil
	}
	defer func() { err = team.Agree(in.Run.Comm, err, store.ErrCorrupt) }()
	file, scanner, err := in.headers.open(d.Path)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	for n, v := range vars {
		if stored := scanner.BoundsOf(v.Name); stored != nil && err == nil {
			bounds[n], err = scanner.Variable(stored, true)
		}
	}
	return bounds, err
}

// A placement says where the columns of a variable lie: on regular axes, or else at 2-D positions, or else not known.
type placement struct {
	variable *field.Variable
	lon, lat *field.Variable // A file may have kept only one.
}

func (in *Input) placementOf(g domain.Grid, d *Dataset, v *field.Variable) placement {
	p := placement{variable: v}
	if !p.isRegular() {
		p.lon, p.lat = in.positionsOf(g, d)
	}
	return p
}

func (p placement) isRegular() bool { return p.variable.Coordinates.Lon != nil && !p.variable.Tiled }

func (p placement) hasLon() bool { return p.isRegular() || p.lon != nil }

func (p placement) hasLat() bool { return p.isRegular() || p.lat != nil }

func (p placement) known() bool { return p.hasLon() || p.hasLat() }

// A position is a longitude and a latitude [degrees].
type position struct{ lon, lat float64 }

// isBlank recognises what writers put in place of the position of land that no rank holds.
func (p position) isBlank() bool {
	return field.IsFill(p.lon) || field.IsFill(p.lat) || p.lon == p.lat && (p.lon == 0 || p.lon == -1)
}

// apart returns roughly how far two positions are from each other [degrees of latitude].
func (p position) apart(other position) float64 {
	east := math.Remainder(p.lon-other.lon, field.TurnDegrees) * steady.Cos(math.Mod(p.lat, 90)*math.Pi/180)
	return max(math.Abs(east), math.Abs(p.lat-other.lat))
}

// sampledRows are the rows in which positions are compared. None is the mirror image of another.
func sampledRows(g domain.Grid) []int {
	return slices.Compact([]int{g.Ny / 4, g.Ny * 3 / 5, g.Ny * 7 / 8})
}

// sample returns the positions of the sampled rows, one row after the other. If
// the longitude or the latitude is missing, the other stands in for it.
func (p placement) sample(r *field.Reader, g domain.Grid) (positions []position, err error) {
	rowsOf := func(v *field.Variable) (values []float64) {
		for _, j := range sampledRows(g) {
			var row []float64
			if err == nil {
				row, err = field.ReadRow(r, v.Field(0), g, j, 0)
			}
			values = append(values, row...)
		}
		return values
	}
	if c := p.variable.Coordinates; p.isRegular() {
		for _, j := range sampledRows(g) {
			for _, lon := range c.Lon.Centres {
				positions = append(positions, position{lon, c.Lat.Centres[j]})
			}
		}
		return positions, nil
	}
	lons, lats := rowsOf(cmp.Or(p.lon, p.lat)), rowsOf(cmp.Or(p.lat, p.lon))
	if err != nil {
		return nil, err
	}
	for n := range lons {
		positions = append(positions, position{lons[n], lats[n]})
	}
	if isOnePlace := len(slices.Compact(slices.Clone(positions))) == 1; isOnePlace {
		return nil, nil
	}
	return positions, nil
}

// A GridReference is where the columns of a series lie. Other files are compared with it.
type GridReference struct {
	in *Input
	placement
	grid      domain.Grid
	positions []position // nil if they are not known
	spacing   float64    // between neighbouring columns, usually [degrees of latitude]
}

// NewGridReference takes the positions of a variable of a dataset. If that has none, it takes
// those of its mesh, which may be nil.
func NewGridReference(in *Input, d *Dataset, v *field.Variable, m *ocean.Mesh) (*GridReference, error) {
	g := v.Grid
	if m != nil {
		g = m.Grid // The tiles of the variable may leave out land.
	}
	ref := &GridReference{in: in, placement: in.placementOf(g, d, v), grid: g}
	if !ref.known() && m != nil && m.Lon.Present() && m.Lat.Present() {
		ref.lon, ref.lat = m.Lon.Var, m.Lat.Var
	}
	if !ref.known() {
		return ref, nil
	}
	var err error
	ref.positions, err = ref.sample(in.Reader, g)
	var steps []float64
	for n := 1; n < len(ref.positions); n++ {
		if a, b := ref.positions[n-1], ref.positions[n]; n%g.Nx != 0 && !a.isBlank() && !b.isBlank() {
			steps = append(steps, a.apart(b))
		}
	}
	if len(steps) > 0 {
		slices.Sort(steps)
		ref.spacing = steps[len(steps)/2]
	}
	return ref, err
}

// Misplaced says how the columns of a variable, which has the right size, are shown to lie elsewhere.
// It returns "" if nothing shows that.
func (ref *GridReference) Misplaced(d *Dataset, v *field.Variable) (how string, err error) {
	return ref.compare(ref.in.Reader, ref.in.placementOf(ref.grid, d, v), false)
}

// compare allows a variable on the faces of the cells to lie a little way from their centres.
func (ref *GridReference) compare(r *field.Reader, p placement, onFaces bool) (how string, err error) {
	// The positions in a file need not be those of a variable that has axes of its own.
	if how := p.variable.AxesDiffer(ref.variable); how != "" && p.variable.Path == ref.variable.Path {
		return how, nil
	}
	byLon, byLat := p.hasLon() && ref.hasLon(), p.hasLat() && ref.hasLat()
	if ref.positions == nil || !byLon && !byLat {
		return p.variable.AxesDiffer(ref.variable), nil
	}
	// float32 holds a longitude to 3e-5 degrees.
	allowed := max(1e-4, min(0.01, ref.spacing/4), ref.spacing/100)
	if onFaces {
		allowed = max(0.01, 4*ref.spacing)
		if !ref.hasLon() {
			return "", nil // Latitudes alone do not show how far apart the columns are.
		}
	}
	if p.isRegular() && ref.isRegular() && !onFaces {
		return regularAxesDiffer(p.variable.Coordinates, ref.variable.Coordinates, allowed), nil
	}
	positions, err := p.sample(r, ref.grid)
	var agreeing, differing int
	for n, theirs := range positions {
		ours := ref.positions[n]
		isBlank := ours.isBlank() || theirs.isBlank()
		if !byLon {
			theirs.lon, ours.lon = 0, 0
		} else if !byLat {
			theirs.lat, ours.lat = 0, 0
		}
		switch {
		case isBlank:
		case ours.apart(theirs) <= allowed:
			agreeing++
		default:
			differing++
			if differing == 1 {
				how = fmt.Sprintf("its longitudes and latitudes differ in most columns "+
					"(%.6g, %.6g against %.6g, %.6g at i=%d, j=%d)", theirs.lon, theirs.lat, ours.lon, ours.lat,
					n%ref.grid.Nx+1, sampledRows(ref.grid)[n/ref.grid.Nx]+1)
			}
		}
	}
	if differing <= agreeing { // Files differ in what they give as the positions of land.
		return "", err
	}
	return how, err
}

func regularAxesDiffer(theirs, ours *field.Coordinates, allowed float64) string {
	for _, pair := range [][2]*field.Scale{{theirs.Lat, ours.Lat}, {theirs.Lon, ours.Lon}} {
		for n, x := range pair[0].Centres {
			if our := pair[1].Centres[n]; math.Abs(math.Remainder(x-our, field.TurnDegrees)) > allowed {
				return fmt.Sprintf("its axis %s differs (%.6g against %.6g at index %d)", pair[0].Name, x, our, n+1)
			}
		}
	}
	return ""
}

// Refusal is the error for a variable that does not lie on the series' grid, in some way.
func (ref *GridReference) Refusal(v *field.Variable, how string) error {
	return v.Errorf("it is not on the grid of %s in %s, as %s; put the files on one grid and in one order "+
		"(as with cdo invertlat or sellonlatbox), or name only those that belong together",
		ref.variable.Name, ref.variable.Path, how)
}

// checkAll compares the datasets of some records. The threads and the ranks share the work.
func (ref *GridReference) checkAll(ctx context.Context, records []Record, onFaces bool) error {
	run := ref.in.Run
	var own []placement
	for n, r := range records {
		if n%run.Comm.Size() == run.Comm.Rank() && r.Var != ref.variable {
			own = append(own, ref.in.placementOf(ref.grid, r.Set, r.Var))
		}
	}
	readers := make([]field.Reader, run.Threads)
	err := parallel.For(ctx, run.Threads, len(own), func(thread, n int) error {
		how, err := ref.compare(&readers[thread], own[n], onFaces)
		if how != "" {
			return ref.Refusal(own[n].variable, how)
		}
		return err
	})
	return team.Agree(run.Comm, err, store.ErrCorrupt)
}
