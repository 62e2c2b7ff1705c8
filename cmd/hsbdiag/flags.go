package main

import (
	"errors"
	"fmt"

	"github.com/hsbdiag/hsbdiag/namelist"
)

type pathArgs struct {
	Paths []string `arg:"" name:"path" help:"A run directory, a file or a pattern."`
}

func (*pathArgs) shared() {}

// commonFlags are those of every command. One that is not given is nil, and
// leaves the choice to the settings file.
type commonFlags struct {
	From    *string  `placeholder:"TEXT" help:"Use only the series whose name contains this."`
	Mesh    *string  `placeholder:"FILE" help:"The mesh_mask or domain_cfg, if it is not beside the files."`
	Config  string   `placeholder:"FILE.yaml" help:"Settings. Flags overrule them, and they overrule the namelist."`
	Format  *string  `placeholder:"table|csv|json" help:"What to print (default: table)."`
	Output  *string  `short:"o" placeholder:"FILE" help:"Also save the result, as .json or, from run, .nc or .csv. For report, it is the .html page."`
	Ranks   *string  `placeholder:"3x2" help:"Split the grid into subdomains, as NEMO would."`
	Threads *int     `placeholder:"N" help:"Threads to use (default: all cores, shared among the MPI ranks on them)."`
	Backend *string  `placeholder:"auto|go|simd|cuda" help:"The kernel. All give the same bits."`
	Sum     *string  `placeholder:"exact|ddpdd" help:"The summation (default: exact). ddpdd is NEMO's staged form."`
	Rho0    *float64 `name:"rho0" placeholder:"KG/M3" help:"Reference density (default: from ocean.output, or 1026)."`
	Cp      *float64 `placeholder:"J/KG/K" help:"Specific heat (default: from ocean.output, or 3991.86795711963)."`
}

// partFlags divide the ocean.
type partFlags struct {
	Region            []string `sep:"none" placeholder:"NAME=LON0,LON1,LAT0,LAT1" help:"A box, with its west and south edges. May be repeated."`
	Regions           *string  `placeholder:"FILE.nc" help:"Regions as 2-D masks, or as basin codes with flag_meanings."`
	Layers            *string  `placeholder:"0,700,2000" help:"The tops of depth layers in metres, or the word levels."`
	ReferenceSalinity *float64 `placeholder:"PSU" help:"For the fresh-water content (default: 34.8)."`
}

func (f *partFlags) applyParts(s *namelist.Settings) (err error) {
	override(&s.Regions, f.Regions)
	if override(&s.ReferenceSalinity, f.ReferenceSalinity); f.ReferenceSalinity != nil && s.ReferenceSalinity == 0 {
		return errors.New("--reference-salinity is 0; give a positive number")
	}
	if f.Region != nil {
		s.Region = make(namelist.Regions, len(f.Region))
	}
	for n, text := range f.Region {
		if s.Region[n], err = namelist.ParseRegion(text); err != nil {
			return err
		}
	}
	if f.Layers != nil {
		s.Layers, err = namelist.ParseLayers(*f.Layers)
	}
	return err
}

func override[T string | int | float64 | bool](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

func (f *commonFlags) applyCommon(s *namelist.Settings) error {
	for name, flag := range map[string]*float64{"rho0": f.Rho0, "cp": f.Cp} {
		if flag != nil && *flag == 0 {
			return fmt.Errorf("--%s is 0; give a positive number", name)
		}
	}
	override(&s.From, f.From)
	override(&s.Mesh, f.Mesh)
	override(&s.Format, f.Format)
	override(&s.Output, f.Output)
	override(&s.Ranks, f.Ranks)
	override(&s.Threads, f.Threads)
	override(&s.Backend, f.Backend)
	override(&s.Sum, f.Sum)
	override(&s.Rho0, f.Rho0)
	override(&s.Cp, f.Cp)
	return nil
}
