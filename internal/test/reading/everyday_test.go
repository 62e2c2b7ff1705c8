package reading_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// TestEverydayEditsGiveNoFalseVerdictAndNoWrongNumber puts each known run through random edits.
// HSBDIAG_SEEDS sets how many times. One seed is run again with -run 'Everyday/RUN/^SEED$'.
func TestEverydayEditsGiveNoFalseVerdictAndNoWrongNumber(t *testing.T) {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("HSBDIAG_SEEDS"), "30"))
	must(t, err)
	for number, run := range knownRuns(t) {
		t.Run(run.name, func(t *testing.T) {
			t.Parallel()
			want, outcomes, tried := run.integrals(), map[hsb.Verdict]int{}, 0
			for seed := range seeds {
				t.Run(strconv.Itoa(seed), func(t *testing.T) {
					e := newEditedRun(run, rand.New(rand.NewPCG(uint64(seed), uint64(number))))
					for range min(seed, 1+e.random.IntN(6)) {
						choose(e.random, everydayEdits...)(e)
					}
					tried++
					outcomes[e.judge(t, want)]++
					if t.Failed() {
						t.Logf("the edits were:\n%s", strings.Join(e.done, "\n"))
					}
				})
			}
			t.Log(outcomes)
			// Refusing everything, or leaving it undecided, would satisfy all the rest.
			decided := outcomes[hsb.Pass] + outcomes[hsb.Fail]
			if tried >= 30 && (outcomes[refused] > tried/5 || (run.mayPass || run.leaks) && decided < tried/5) {
				t.Errorf("too few of the edited runs were read or decided: %v", outcomes)
			}
		})
	}
}

const refused hsb.Verdict = "refused"

// judge checks what an audit says of the edited run, and returns its verdict, or that it was refused.
func (e *editedRun) judge(t *testing.T, want []testfiles.Integrals) hsb.Verdict {
	check, result, err := checkAndRun(t, e.settings, e.write(t))
	if err != nil {
		if e.causes == nil || !regexp.MustCompile(strings.Join(e.causes, "|")).MatchString(err.Error()) {
			t.Errorf("refused for no cause that the edits give: %v", err)
		}
		return refused
	}
	isRight := check.Verdict != hsb.Fail && (check.Verdict == hsb.Pass || e.lossy || !e.mayPass)
	if e.leaks {
		isRight = check.Verdict != hsb.Pass && (check.Verdict == hsb.Fail || e.lossy)
	}
	if !isRight {
		t.Errorf("the verdict is %v", check.Verdict)
		for _, q := range check.Quantities {
			if j := cmp.Or(q.FirstFailure, q.Span); j != nil {
				t.Logf("%s: %v, %g +/- %g, %v", q.Quantity, q.Verdict, j.Residual, j.Uncertainty, q.Missing)
			}
		}
	}
	e.wantRecords(t, result.Records, want)
	return check.Verdict
}

func (e *editedRun) write(t *testing.T) (dir string) {
	fx := &fixture{files: map[string]*file{meshName: e.mesh}, texts: map[string]string{}}
	fx.storage = choose(e.random, testfiles.Storage{Format: netcdf.CDF5}, testfiles.Storage{Format: netcdf.NetCDF4})
	for name, f := range e.files {
		fx.files[name] = f.Copy().Drop(recordNumbers)
		for _, v := range fx.files[name].Vars {
			delete(v.Attrs, firstName)
		}
	}
	if e.namelist != "" {
		fx.texts["namelist_cfg"] = e.namelist
	}
	return fx.write(t)
}

// wantRecords checks the times and the contents of the records that are left.
func (e *editedRun) wantRecords(t *testing.T, records []audit.Record, want []testfiles.Integrals) {
	numbers := e.records()
	if len(records) != len(numbers) {
		t.Errorf("got %d records, want %d", len(records), len(numbers))
		return
	}
	slices.SortStableFunc(records, func(a, b audit.Record) int { return cmp.Compare(a.Time, b.Time) })
	for n, number := range numbers {
		hour := e.firstTime + number*e.spacing
		date := fmt.Sprintf("%04d-01-%02dT%02d:00:00", e.year, 1+hour/24, hour%24)
		if records[n].Time != date && !e.timesInDoubt {
			t.Errorf("the record of %s is dated %s", date, records[n].Time)
		}
		for _, c := range []struct {
			key, tracer    string
			amount, factor float64
		}{
			{audit.KeyVolume, "", want[number].Volume, 1},
			{audit.KeyHeat, e.temperature, want[number].Heat, audittest.Rho0 * audittest.Cp},
			{audit.KeySalt, e.salinity, want[number].Salt, audittest.Rho0 * 1e-3},
		} {
			got, allowed := records[n].Values[c.key]/c.factor, e.mostError(c.tracer, want[number].Volume)
			if !(math.Abs(got-c.amount) <= allowed) {
				t.Errorf("%s: %s is off by %g, of which rounding explains %g", date, c.key, got-c.amount, allowed)
			}
		}
	}
}

// mostError bounds what the edits can have done to the amount of a tracer, or to the volume if the tracer is "".
func (e *editedRun) mostError(tracer string, volume float64) float64 {
	var cellAreas float64 // the sum over the wet cells [m2]
	e1t, e2t := e.mesh.Var("e1t").Values, e.mesh.Var("e2t").Values
	for cell, wet := range e.mesh.Var("tmask").Values {
		cellAreas += wet * e1t[cell%len(e1t)] * e2t[cell%len(e1t)]
	}
	ofVolume := cellAreas*e.errors[e.thickness] + volume*(e.meshError+1e-14)
	if tracer == "" {
		return ofVolume
	}
	least, most := rangeOf(e.stream.Var(tracer))
	return ofVolume*max(most, -least) + (volume+ofVolume)*e.errors[tracer]
}
