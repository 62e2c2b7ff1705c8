package hsb

import (
	"crypto/sha256"
	"errors"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

func checkpointOf[F domain.Float](t *testing.T, b *Budget[F]) []byte {
	t.Helper()
	data, err := b.Checkpoint()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestResumingOnAnotherLayoutGivesTheUnbrokenBits(t *testing.T) {
	for _, linear := range []bool{false, true} {
		o := roughOcean[float64](domain.Grid{Nx: 17, Ny: 12, Nz: 9}, linear)
		o.Interior = domain.Topology{}.Interior(o.Mask.Grid())
		b := o.budget(t)
		o.step(t, b)
		o.step(t, b)
		resumed := o
		resumed.start = o.end
		resumed.Checkpoint = checkpointOf(t, b)
		if got := resumed.ledger(t, 0); got != b.Ledger() {
			t.Errorf("before any step, got %+v, want %+v", got, b.Ledger())
		}
		for _, got := range resumed.ledgers(t, domain.Topology{}, domain.Layout{Ni: 3, Nj: 2, Halo: 2}, nil) {
			if want := o.ledger(t, 3); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestStagedFormResumes(t *testing.T) {
	o := stirredPond(DDPDD, false)
	b := o.budget(t)
	o.step(t, b)
	want := o.ledger(t, 2)
	o.start = o.end
	o.Checkpoint = checkpointOf(t, b)
	if got := o.ledger(t, 1); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnyDamageToACheckpointIsRefused(t *testing.T) {
	o := pond(Exact, false)
	good := checkpointOf(t, o.budget(t))
	refuse := func(data []byte) error {
		o.Checkpoint = data
		_, err := New(o.Config, o.start)
		if !errors.Is(err, ErrCheckpoint) {
			t.Fatalf("%x gives %v", data, err)
		}
		return err
	}
	for n := range good {
		flipped := slices.Clone(good)
		flipped[n] ^= 1 << (n % 8)
		_ = refuse(flipped)
		_ = refuse(good[:n])
	}
	checkError(t, refuse(append(slices.Clone(good), 0)), "damaged")
	later := slices.Clone(good[:len(good)-sha256.Size])
	later[len(checkpointMagic)] = 3
	digest := sha256.Sum256(later)
	checkError(t, refuse(append(later, digest[:]...)), "version 3")
}

func TestCheckpointMustFitTheModel(t *testing.T) {
	for mention, change := range map[string]func(o *ocean[float64]){
		"the budget has rho0 = 1026": func(o *ocean[float64]) { o.Constants.Rho0 = 1026 },
		"linssh = true":              func(o *ocean[float64]) { o.LinearSurface = true },
		"holds 8e+13 J":              func(o *ocean[float64]) { o.start.Temperature.Data[0]++ },
		"0 kg of salt and 2e+06 m3 ": func(o *ocean[float64]) { o.start.SSH.Data[0]++ },
		"ssh = false":                func(o *ocean[float64]) { o.start.SSH = field{} },
		"not from both":              func(o *ocean[float64]) { o.Restart = &Restart{} },
	} {
		o := pond(Exact, false)
		o.Checkpoint = checkpointOf(t, o.budget(t))
		change(&o)
		_, err := New(o.Config, o.start)
		checkError(t, err, mention)
	}
	o := pond(Exact, false)
	o.Checkpoint = checkpointOf(t, o.budget(t))
	o.StateMayDiffer = true
	o.start.Temperature.Data[0]++
	if got := o.ledger(t, 0).Change.Heat; got != (mpp.DoubleDouble{Hi: 2e7}) {
		t.Errorf("the jump shows as %v, want 2e7", got)
	}
}
