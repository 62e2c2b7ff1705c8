package nemo_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/io/nemo"
	"github.com/hsbdiag/hsbdiag/io/result"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This example computes NEMO's budget from a restart, stage by stage, on six ranks.
// The run gains 0.01 W/m2 that is in no flux, during 48 of its 72 steps.
func Example() {
	// Read the mesh, the second restart, and the initial state and the inputs that it holds.
	ctx := context.Background()
	run, err := nemo.Open(ctx, []string{"../../testdata/nemo-5.0/gyre_leak"}, nemo.Options{})
	check(err)
	defer run.Close()
	mesh, err := run.ReadMesh(ctx, "restart")
	check(err)
	now, err := run.ReadState(ctx, "restart", 1)
	check(err)
	start, err := run.ReadBudget(ctx, "restart", 1)
	check(err)

	// Decompose the grid into 3x2 subdomains, and give each to a rank.
	subdomains, err := domain.Decompose(mesh.Grid, mesh.Topology, domain.Layout{Ni: 3, Nj: 2, Halo: 2}, mesh.Wet)
	check(err)
	ledger := hsb.Ledger{Constants: run.Constants(), NoSeaLevel: true, Inputs: start.Inputs, Elapsed: start.Elapsed}
	check(mpp.Run(len(subdomains), func(comm mpp.Comm) error {
		subdomain := subdomains[comm.Rank()]
		box := subdomain.Outer
		area, wet := mesh.Area.Sub(box), now.Wet.Sub(box)
		state := hsb.State[float64]{
			Thickness: now.Thickness.Sub(box), Temperature: now.Temperature.Sub(box), Salinity: now.Salinity.Sub(box),
		}
		initial := hsb.Initial{
			Area: start.Area.Sub(box), Thickness: start.Thickness.Sub(box),
			Heat: start.Heat.Sub(box), Salt: start.Salt.Sub(box),
		}

		// Compute a term for each cell. Changes since an empty ocean are the contents.
		changes, contents := hsb.NewWork(wet.Grid()), hsb.NewWork(wet.Grid())
		hsb.Terms(changes, area, wet, state, initial)
		hsb.Terms(contents, area, wet, state, hsb.Initial{})

		// Filter out the halo, flatten, and sum in double-double: on this rank, and then over all.
		var sums []mpp.DoubleDouble
		for _, terms := range []domain.Field[float64]{
			changes.VolumeChange, changes.HeatChange, changes.SaltChange,
			contents.VolumeChange, contents.HeatChange, contents.SaltChange,
		} {
			hsb.Filter(terms, subdomain.Interior(mesh.Interior))
			sums = append(sums, hsb.Sum(mpp.DoubleDouble{}, hsb.Flatten(nil, terms)))
		}
		hsb.Filter(area, wet.Columns().Within(subdomain.Interior(mesh.Interior)))
		sums = append(sums, hsb.Sum(mpp.DoubleDouble{}, area.Data))
		if err := comm.SumDoubleDoubles(sums); err != nil {
			return err
		}
		if comm.Rank() == 0 {
			ledger.Change = hsb.Contents{Volume: sums[0], Heat: sums[1], Salt: sums[2]}
			ledger.Now = hsb.Contents{Volume: sums[3], Heat: sums[4], Salt: sums[5], Area: sums[6]}
		}
		return nil
	}))

	// Write the budget as NetCDF, and load it again.
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "budget.nc")
	restarts := run.Series()[0]
	entry := nemo.Entry{Step: restarts.Records[1].Step, Ledger: ledger}
	history := nemo.History{Calendar: restarts.Calendar, Summation: hsb.DDPDD, Entries: []nemo.Entry{entry}}
	check(nemo.WriteHistory(path, history))
	saved, err := result.Load(path)
	check(err)

	values := saved.Records[0].Values
	fmt.Printf("%v cells on %d ranks, at %s\n", mesh.Grid, len(subdomains), saved.Records[0].Time)
	fmt.Printf("heat %.8e J, of which %.5f W/m2 came from no flux\n", values["heat_J"], values["heat_residual_W_m2"])
	// Output:
	// 32x22x16 cells on 6 ranks, at 0001-01-13T00:00:00
	// heat 2.42070571e+23 J, of which 0.00667 W/m2 came from no flux
}

func ExampleRun_Series() {
	run, err := nemo.Open(context.Background(), []string{"../../testdata/nemo-5.0/gyre_leak"}, nemo.Options{})
	check(err)
	defer run.Close()
	for _, series := range run.Series() {
		last := series.Records[len(series.Records)-1]
		fmt.Println(series.Name, series.Sampling, len(series.Records), last.Time, last.Step)
	}
	// Output:
	// restart restart 2 0001-01-13T00:00:00 72
	// 3d_budget_T snapshot 4 0001-01-13T00:00:00 72
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
