package domain

import (
	"slices"
	"testing"
)

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

// counting returns a field that holds 1, 2, 3 and so on, in array order.
func counting(g Grid) Field[float64] {
	f := NewField(g, 0.0)
	for n := range f.Data {
		f.Data[n] = float64(n + 1)
	}
	return f
}

func TestFieldsAreInFortranOrder(t *testing.T) {
	f := NewField[float32](Grid{3, 2, 2}, 7)
	f.Set(1, 0, 0, 1)
	f.Set(0, 1, 0, 2)
	f.Level(1).Set(2, 0, 0, 3)
	if want := []float32{7, 1, 7, 2, 7, 7, 7, 7, 3, 7, 7, 7}; !slices.Equal(f.Data, want) {
		t.Errorf("got %v, want %v", f.Data, want)
	}
	if top := f.Level(0); f.At(2, 0, 1) != 3 || top.Grid != (Grid{3, 2, 1}) || len(top.Data) != 6 {
		t.Errorf("cell (2, 0, 1) is %g, and level 0 is %v with %d values", f.At(2, 0, 1), top.Grid, len(top.Data))
	}
}

func TestSubCopiesAndPadsWithZero(t *testing.T) {
	f := counting(Grid{3, 2, 2})
	for b, want := range map[Box][]float64{
		{1, 3, 0, 2}:   {2, 3, 5, 6, 8, 9, 11, 12},
		{-1, 1, -1, 1}: {0, 0, 0, 1, 0, 0, 0, 7},
		{2, 4, 1, 3}:   {6, 0, 0, 0, 12, 0, 0, 0},
		{5, 6, 0, 1}:   {0, 0},
		f.Box():        slices.Clone(f.Data),
	} {
		sub := f.Sub(b)
		if sub.Grid != (Grid{b.I1 - b.I0, b.J1 - b.J0, 2}) || !slices.Equal(sub.Data, want) {
			t.Errorf("Sub(%v) is %v with %v, want %v", b, sub.Grid, sub.Data, want)
		}
		clear(sub.Data)
		if slices.Contains(f.Data, 0) {
			t.Fatalf("Sub(%v) shares the field's values", b)
		}
	}
}

func TestMidpointMayOverwriteAnInput(t *testing.T) {
	a := counting(Grid{2, 1, 2})
	Midpoint(a, a, NewField(a.Grid, 10.0))
	if want := []float64{5.5, 6, 6.5, 7}; !slices.Equal(a.Data, want) {
		t.Errorf("got %v, want %v", a.Data, want)
	}
	other := counting(Grid{1, 2, 2})
	if !panics(func() { Midpoint(other, a, a) }) || !panics(func() { Midpoint(a, a, other) }) {
		t.Error("fields of different shapes were accepted")
	}
}

func TestRotateMovesArraysWithoutCopying(t *testing.T) {
	levels := NewTimeLevels(Grid{1, 1, 1}, 4.0)
	before, now, after := levels.Before.Data, levels.Now.Data, levels.After.Data
	levels.Rotate()
	before[0] += 10
	now[0] += 20
	after[0] += 30
	got := slices.Concat(levels.Before.Data, levels.Now.Data, levels.After.Data)
	if want := []float64{24, 34, 14}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
