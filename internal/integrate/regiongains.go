package integrate

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/cache"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// RegionGains is the amount that each region of a division gains during some time.
type RegionGains struct {
	Vertical []mpp.DoubleDouble
	// The rest are nil if there are no lateral terms.
	Lateral []mpp.DoubleDouble
	// Rounding and Doubt are of both amounts together. See [Gains].
	Rounding, Doubt []mpp.DoubleDouble
}

// savedGains is the saved form of some gains, with what reading has shown of each record of the lateral terms.
type savedGains struct {
	Gains     RegionGains
	Unwritten []bool
	Evidence  []field.Evidence
}

// RegionGains sums the [Summer.ColumnGains] of some vertical and some lateral terms over each region.
func (s *Summer) RegionGains(
	ctx context.Context, d *Division, vertical, lateral []*Inflow, p field.Period,
) (RegionGains, error) {
	if s.cache == nil {
		return s.readRegionGains(ctx, d, vertical, lateral, p)
	}
	at := s.cache.addressOfGains(d, vertical, lateral, p)
	found, err := lookUp[savedGains](s.cache, []cache.Address{at})
	if err != nil {
		return RegionGains{}, err
	}
	transports := recordsDuring(lateral, p)
	if saved := found[0]; saved != nil {
		for n, record := range transports {
			record.Unwritten, record.Evidence = saved.Unwritten[n], saved.Evidence[n]
		}
		return saved.Gains, nil
	}
	gains, err := s.readRegionGains(ctx, d, vertical, lateral, p)
	if err != nil {
		return RegionGains{}, err
	}
	saved := savedGains{Gains: gains}
	for _, record := range transports {
		saved.Unwritten = append(saved.Unwritten, record.Unwritten)
		saved.Evidence = append(saved.Evidence, record.Evidence)
	}
	keep(s.cache, at, saved)
	return gains, nil
}

func (s *Summer) readRegionGains(
	ctx context.Context, d *Division, vertical, lateral []*Inflow, p field.Period,
) (RegionGains, error) {
	whole := &Basin{mesh: d.mesh, mask: d.mesh.Mask, surface: d.mesh.Surface}
	columns, err := s.ColumnGains(ctx, whole, vertical, p)
	if err != nil {
		return RegionGains{}, err
	}
	gains := RegionGains{Vertical: d.SumByRegion(columns.Amount)}
	if len(lateral) == 0 {
		return gains, nil
	}
	sides, err := s.ColumnGains(ctx, whole, lateral, p)
	if err != nil {
		return RegionGains{}, err
	}
	gains.Lateral = d.SumByRegion(sides.Amount)
	columns.Add(sides)
	gains.Rounding, gains.Doubt = d.SumByRegion(columns.Rounding), d.SumByRegion(columns.Doubt)
	return gains, nil
}

// recordsDuring returns the records of some terms that share time with a period, term by term.
func recordsDuring(inflows []*Inflow, p field.Period) (list []*InflowRecord) {
	for _, in := range inflows {
		records := in.During(p)
		for n := range records {
			list = append(list, &records[n])
		}
	}
	return list
}

// addressOfGains has an unknown key if no record is read from a file.
func (k *keyMaker) addressOfGains(d *Division, vertical, lateral []*Inflow, p field.Period) cache.Address {
	var main field.Field
	sources := cache.NewDigest("records").Add(len(vertical), len(lateral))
	for _, in := range slices.Concat(vertical, lateral) {
		records := in.During(p)
		sources.Add(in.Term.Place, in.Term.Uniform, len(records))
		for _, record := range records {
			k.addFields(sources, record.Field)
			sources.Add(record.ToAmount, in.SecondsIn(&record, p), record.Unwritten, record.Evidence, record.Likely)
			if !main.Present() || !in.Term.Steady && main.Var.Static() {
				main = record.Field
			}
		}
	}
	work := cache.NewDigest("gains").AddKeys(k.ofMesh(d.mesh), d.cacheKey()).Key()
	at := k.address(work, main, sources.Key())
	at.Slot = cache.NewDigest("period").AddKeys(at.Slot).Add(p).Key() // One record may serve many periods.
	return at
}
