package domain_test

import (
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestBoxesHoldLongitudesOfAnyConvention(t *testing.T) {
	for _, c := range []struct {
		west, east float64
		in, out    []float64
	}{
		{170, -160, []float64{170, 180, -180, 199.9, -160.1}, []float64{169.9, 200, -160, 0}},
		{170, 200, []float64{170, -170, 530}, []float64{-160, 100}},
		{350, 10, []float64{-10, 0, 360, 9}, []float64{10, 180, 349}},
		{-180, 180, []float64{-180, 180, 0, 359, -280}, nil},
	} {
		box := domain.LonLatBox{West: c.west, East: c.east, South: -5, North: 5}
		for n, lon := range append(c.in, c.out...) {
			if box.Contains(lon, -5) != (n < len(c.in)) || box.Contains(lon, 5) {
				t.Errorf("%+v is wrong about longitude %g", box, lon)
			}
		}
	}
}

func TestABoxThatReachesThePoleHoldsIt(t *testing.T) {
	if !(domain.LonLatBox{East: 360, South: 66, North: 90}).Contains(10, 90) {
		t.Error("the pole is left out")
	}
}

func TestBoxesThatMeetShareNoPointAndMissNone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		a, b := 360*random.Float64()-180, 360*random.Float64()
		one := domain.LonLatBox{West: a, East: b, North: 1}
		other := domain.LonLatBox{West: b, East: a, North: 1}
		for _, lon := range []float64{a, b, a + 360, b - 360, 360 * random.Float64()} {
			if b-a < 360 && one.Contains(lon, 0) == other.Contains(lon, 0) {
				t.Fatalf("%g is in both or neither of %+v and %+v", lon, one, other)
			}
		}
	}
}
