package cf

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// water is the cells that the values of one state show to be wet.
type water struct {
	certain *domain.Mask
	// possible also has the cells whose 0 may be a real value, and not land.
	possible *domain.Mask
	// landIsFill says that fill values mark the land.
	landIsFill bool
}

// leastTracer is far below any temperature or salinity, and above fill values such as -99.
const leastTracer = -90

// A landFinder tells land from water by the values of the first two tracers.
type landFinder struct {
	mesh    *assemble.MeshDraft
	tracers []field.Field
	// markers holds, for each tracer, a value that stands for land although the file does not say so, or else NaN.
	markers []float32

	sawFill, sawZero bool // in the last scan
}

// findWater takes a cell as wet unless each tracer is a fill value or 0, or one has an undeclared marker of land.
func findWater(d *assemble.MeshDraft, state *ocean.State) (water, error) {
	tracers := state.Tracers.Present()
	f := &landFinder{mesh: d, tracers: tracers[:min(len(tracers), 2)]}
	hasTwo := len(f.tracers) == 2
	wet, err := f.scan(hasTwo)
	landIsFill := f.sawFill
	if err == nil && !landIsFill {
		wet, err = f.rescanWithMarkers(state, wet, hasTwo)
	}
	found := water{certain: wet, possible: wet, landIsFill: landIsFill}
	if err == nil && !hasTwo && f.sawZero {
		found.certain, err = f.settleZeros(wet)
	}
	if err == nil && found.certain.Count() == 0 {
		err = tracers[0].Var.Errorf("every value of record %d is fill, so there is no ocean in it; "+
			"check how the file was made%s", tracers[0].Record+1, hintOnPacking(tracers[0]))
	}
	return found, err
}

// hintOnPacking returns a remark on a tracer that is stored as plain integers, or "".
func hintOnPacking(tracer field.Field) string {
	tile := &tracer.Var.Tiles[0]
	if tile.Packed() || tile.Array.Type == store.Float32 || tile.Array.Type == store.Float64 {
		return ""
	}
	return " (it holds integers but has no scale_factor, and those outside -90 to 900 count as fill)"
}

// scan returns the cells in which any tracer has a value, and none has its marker.
func (f *landFinder) scan(zeroIsLand bool) (*domain.Mask, error) {
	var sawFill, sawZero atomic.Bool
	markWet := func(r *field.Reader, box domain.Box, k0, k1 int) ([]float32, error) {
		cells := box.Columns() * (k1 - k0)
		marks := field.Buffer[float32](r, field.Scratch, cells)
		values := field.Buffer[float32](r, field.SecondScratch, cells)
		clear(marks)
		for n, tracer := range f.tracers {
			if err := field.Read(r, tracer.Unconverted(), box, k0, k1, values); err != nil {
				return nil, err
			}
			marker := float32(math.NaN())
			if f.markers != nil {
				marker = f.markers[n]
			}
			var hasFill, hasZero bool
			nearZero := float32(tracer.Unconverted().Precision().Step / 2) // Packing moves a 0 by up to that.
			for c, x := range values {
				switch {
				case !(x > leastTracer && x < field.PossibleFill):
					hasFill = true
				case x == marker:
					hasFill = true
					marks[c] = -float32(len(f.tracers)) // The other tracer cannot make it wet.
				case x > nearZero || x < -nearZero:
					marks[c]++
				case !zeroIsLand:
					hasZero = true
					marks[c]++
				}
			}
			sawFill.CompareAndSwap(false, hasFill)
			sawZero.CompareAndSwap(false, hasZero)
		}
		return marks, nil
	}
	in := f.mesh.In
	wet, err := in.Sweeper.BuildMask(in.Context, f.mesh.Grid, f.tracers, markWet)
	if err != nil {
		return nil, err
	}
	f.sawFill, err = team.Any(in.Run.Comm, sawFill.Load())
	if err != nil {
		return nil, err
	}
	f.sawZero, err = team.Any(in.Run.Comm, sawZero.Load())
	return wet, err
}

// impossibleValues says, for each quantity, which stored values of its tracer no sea has.
// Land that was 0 degC is 273.15 in kelvin.
var impossibleValues = []struct {
	quantity string
	include  func(x float32) bool
}{
	{ocean.Heat, func(x float32) bool { return x < -5 || x > 60 && x < 260 || x > 330 || x == zeroCelsius }},
	{ocean.Salt, func(x float32) bool { return x < 0 || x > 90 }},
}

// rescanWithMarkers looks for values that stand for land. Such a value is the commonest on the last level, and
// no sea has it. If there is none, or it would leave no water, the mask is returned as it is.
func (f *landFinder) rescanWithMarkers(state *ocean.State, wet *domain.Mask, zeroIsLand bool) (*domain.Mask, error) {
	d := f.mesh
	marked := &landFinder{
		mesh: d, tracers: f.tracers, markers: slices.Repeat([]float32{float32(math.NaN())}, len(f.tracers)),
	}
	var found []int
	level := make([]float32, d.Columns())
	for _, impossible := range impossibleValues {
		n := slices.Index(f.tracers, state.Tracers.Of(d.In.Run.Quantities.Named(impossible.quantity)))
		if n < 0 {
			continue
		}
		if err := field.Read(d.In.Reader, f.tracers[n].Unconverted(), d.Box(), d.Nz-1, d.Nz, level); err != nil {
			return nil, err
		}
		switch x, count := commonest(level); {
		case count <= max(1, len(level)/20):
		case impossible.include(x):
			marked.markers[n] = x
			found = append(found, n)
		case n == 0 && wet.Count() == d.Cells() && !f.sawZero && columnMaskOf(d, wet) == nil:
			if err := f.warnOfEvenColumns(x); err != nil {
				return nil, err
			}
		}
	}
	if found == nil {
		return wet, nil
	}
	narrower, err := marked.scan(zeroIsLand)
	if err != nil || narrower.Count() == 0 {
		return wet, err
	}
	for _, n := range found {
		d.In.Warn("%s: variable %s holds %g in many cells, which no sea has, so they are taken as land; "+
			"to confirm that, make it the _FillValue", d.Name, f.tracers[n].Name(), marked.markers[n])
	}
	*f = *marked
	return narrower, nil
}

// warnOfEvenColumns is for a state in which nothing marks land. It warns if a value that is common on the last
// level also fills a part of the first, while the rest of that varies.
func (f *landFinder) warnOfEvenColumns(common float32) error {
	d := f.mesh
	top := make([]float32, d.Columns())
	if err := field.Read(d.In.Reader, f.tracers[0].Unconverted(), d.Box(), 0, 1, top); err != nil {
		return err
	}
	x, count := commonest(top)
	if different := len(slices.Compact(top)); x == common && count > max(1, len(top)/20) && different > 8 {
		d.In.Warn("%s: variable %s marks no land, but is exactly %g at the top of %d columns, which count as water; "+
			"if that value stands for land, make it the _FillValue", d.Name, f.tracers[0].Name(), x, count)
	}
	return nil
}

// commonest sorts some values, and returns the one that comes most often.
func commonest(values []float32) (value float32, count int) {
	slices.Sort(values)
	for start, n := 0, 0; n < len(values); n++ {
		if values[n] != values[start] {
			start = n
		}
		if n-start+1 > count {
			value, count = values[n], n-start+1
		}
	}
	return value, count
}

// settleZeros takes the cells in which a lone tracer has a value, and returns those that are certainly wet.
// Its 0 stands for land if no fill value does. Beside fill values it is a real value, unless it fills a
// column down to the last level where nothing else marks the floor.
func (f *landFinder) settleZeros(valued *domain.Mask) (*domain.Mask, error) {
	d, hasFill := f.mesh, f.sawFill
	if hasFill && (d.Nz < 2 || d.In.Names.Waived(assemble.Mask)) {
		return valued, nil
	}
	nonzero, err := f.scan(true)
	if err != nil || !hasFill {
		return nonzero, err
	}
	var fillMarksFloor bool
	var zeroFloors, zeroColumns int
	for c := range d.Columns() {
		_, bottom := valued.Span(c%d.Nx, c/d.Nx)
		_, nonzeroBottom := nonzero.Span(c%d.Nx, c/d.Nx)
		fillMarksFloor = fillMarksFloor || bottom > 0 && bottom < d.Nz
		if bottom == d.Nz && nonzeroBottom == 0 {
			zeroColumns++
		} else if bottom == d.Nz && nonzeroBottom < d.Nz-1 {
			zeroFloors++
		}
	}
	floorIsZero := !fillMarksFloor && zeroFloors > 0
	if zeroColumns == 0 && !floorIsZero {
		return valued, nil
	}
	d.In.Warn("%s: variable %s has fill values, but is also exactly 0 down to the last level of some columns, "+
		"and those cells are taken as land; if they are water, say so in the settings (variables: {mask: none})",
		d.Name, f.tracers[0].Name())
	if floorIsZero {
		return nonzero, nil
	}
	return domain.MaskWhere(d.Grid, func(i, j, k int) bool {
		_, bottom := valued.Span(i, j)
		_, nonzeroBottom := nonzero.Span(i, j)
		isLand := bottom == d.Nz && nonzeroBottom == 0
		return valued.Wet(i, j, k) && !isLand
	}), nil
}
