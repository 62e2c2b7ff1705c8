package domain

import "testing"

func TestBoxesAreHalfOpen(t *testing.T) {
	b := Box{1, 4, 2, 4}
	inside := map[[2]int]bool{{1, 2}: true, {3, 3}: true, {0, 2}: false, {4, 2}: false, {1, 1}: false, {1, 4}: false}
	for point, want := range inside {
		if b.Contains(point[0], point[1]) != want {
			t.Errorf("Contains%v is %t", point, !want)
		}
	}
	for other, want := range map[Box]Box{{0, 3, 3, 9}: {1, 3, 3, 4}, {4, 6, 2, 4}: {}, {1, 4, 0, 2}: {}} {
		if got := b.Intersect(other); got != want {
			t.Errorf("Intersect(%v) = %v, want %v", other, got, want)
		}
	}
	if b.Columns() != 6 || b.Grow(2) != (Box{-1, 6, 0, 6}) || b.Empty() || !b.Grow(-1).Empty() {
		t.Errorf("%v has %d columns, grows to %v and shrinks to %v", b, b.Columns(), b.Grow(2), b.Grow(-1))
	}
}
