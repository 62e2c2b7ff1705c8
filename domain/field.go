package domain

import "fmt"

// Float is the precision of a model's arrays.
type Float interface {
	float32 | float64
}

// A Field holds one value for each cell of a grid. Data may be a model's own
// array. The zero Field stands for one that is absent.
type Field[F Float] struct {
	Grid
	Data []F // cell (i, j, k) is Data[(k*Ny+j)*Nx+i]
}

// NewField returns a field that holds value everywhere.
func NewField[F Float](g Grid, value F) Field[F] {
	f := Field[F]{g, make([]F, g.Cells())}
	if value != 0 {
		for i := range f.Data {
			f.Data[i] = value
		}
	}
	return f
}

// At returns the value of a cell.
func (f Field[F]) At(i, j, k int) F { return f.Data[f.Index(i, j, k)] }

// Set changes the value of a cell.
func (f Field[F]) Set(i, j, k int, v F) { f.Data[f.Index(i, j, k)] = v }

// Level returns level k as a 2-D field that shares f's values.
func (f Field[F]) Level(k int) Field[F] {
	n := f.Columns()
	return Field[F]{f.Surface(), f.Data[k*n : (k+1)*n]}
}

// Sub returns a copy of the columns in b. Those outside the grid are zero.
func (f Field[F]) Sub(b Box) Field[F] {
	return Field[F]{Grid{b.Nx(), b.Ny(), f.Nz}, copyBox(f.Data, f.Grid, b)}
}

// Midpoint sets dst, which may be a or b, to the mean of two time levels:
//
//	dst = (a + b) / 2
//
// It panics if the grids differ.
func Midpoint[F Float](dst, a, b Field[F]) {
	if dst.Grid != a.Grid || a.Grid != b.Grid {
		panic(fmt.Sprintf("domain: midpoint of %v and %v into %v", a.Grid, b.Grid, dst.Grid))
	}
	for i := range dst.Data {
		dst.Data[i] = (a.Data[i] + b.Data[i]) / 2
	}
}

// TimeLevels holds a prognostic field at three steps.
type TimeLevels[F Float] struct {
	Before Field[F] // the previous step (Kbb)
	Now    Field[F] // the current step (Kmm)
	After  Field[F] // the next step (Kaa)
}

// NewTimeLevels returns three levels that hold value everywhere.
func NewTimeLevels[F Float](g Grid, value F) TimeLevels[F] {
	return TimeLevels[F]{NewField(g, value), NewField(g, value), NewField(g, value)}
}

// Rotate moves on by one step without copying: Now becomes Before, After
// becomes Now, and the oldest array is reused as After.
func (t *TimeLevels[F]) Rotate() {
	t.Before, t.Now, t.After = t.Now, t.After, t.Before
}
