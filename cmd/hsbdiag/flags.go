package main

import (
	"cmp"
	"fmt"

	"github.com/hsbdiag/hsbdiag/namelist"
)

// pathArgs are the arguments of a command that reads one run.
type pathArgs struct {
	Paths []string `arg:"" name:"path" help:"A run's directory, or its files. A pattern may have wildcards."`
}

func (*pathArgs) isParallel() {}

// commonFlags are the flags of every command that reads a run. In all the groups of
// flags, one that is not given is nil, and leaves the choice to the settings file.
type commonFlags struct {
	From   *string  `group:"Input" placeholder:"TEXT" help:"Use only the series whose names contain this text."`
	Mesh   *string  `group:"Input" placeholder:"FILE" help:"${mesh}"`
	Config string   `group:"Input" placeholder:"FILE.yaml" help:"${config}"`
	Rho0   *float64 `group:"Input" name:"rho0" placeholder:"KG/M3" help:"${rho0}"`
	Cp     *float64 `group:"Input" placeholder:"J/KG/K" help:"${cp}"`

	Format *string `placeholder:"table|csv|json" help:"How to print (default: table). Only run prints csv."`
	Output *string `short:"o" placeholder:"FILE" help:"${output}"`

	Cache   *string `group:"Computing" placeholder:"DIR" help:"${cache}"`
	Threads *int    `group:"Computing" placeholder:"N" help:"${threads}"`
	Backend *string `group:"Computing" placeholder:"auto|go|simd|cuda" help:"${backend}"`
	Sum     *string `group:"Computing" placeholder:"exact|ddpdd" help:"Default: exact. ddpdd sums as NEMO does."`
	Ranks   *string `group:"Computing" placeholder:"3x2" help:"Split the grid into subdomains, as NEMO does."`
}

func (f *commonFlags) applyCommon(s *namelist.Settings) error {
	if err := refuseZero("rho0", f.Rho0); err != nil {
		return err
	}
	if err := refuseZero("cp", f.Cp); err != nil {
		return err
	}
	override(&s.From, f.From)
	override(&s.Mesh, f.Mesh)
	override(&s.Format, f.Format)
	override(&s.Output, f.Output)
	override(&s.Cache, f.Cache)
	override(&s.Ranks, f.Ranks)
	override(&s.Threads, f.Threads)
	override(&s.Backend, f.Backend)
	override(&s.Sum, f.Sum)
	override(&s.Rho0, f.Rho0)
	override(&s.Cp, f.Cp)
	return nil
}

// toleranceFlags say how large a residual may be.
type toleranceFlags struct {
	HeatTol   *float64 `placeholder:"W/M2" help:"Largest heat residual that passes (default: 1e-6)."`
	SaltTol   *float64 `placeholder:"G/M2/S" help:"Largest salt residual that passes (default: 1e-9)."`
	VolumeTol *float64 `placeholder:"MM/YR" help:"Largest volume residual that passes (default: 1e-3)."`
}

func (f *toleranceFlags) applyTolerances(s *namelist.Settings) {
	s.HeatTol = cmp.Or(f.HeatTol, s.HeatTol)
	s.SaltTol = cmp.Or(f.SaltTol, s.SaltTol)
	s.VolumeTol = cmp.Or(f.VolumeTol, s.VolumeTol)
}

// regionFlags name regions.
type regionFlags struct {
	Region  []string `sep:"none" placeholder:"NAME=LON0,LON1,LAT0,LAT1" help:"${region}"`
	Regions *string  `placeholder:"FILE.nc" help:"A file of 2-D masks, or of basin codes with flag_meanings."`
}

func (f *regionFlags) applyRegions(s *namelist.Settings) error {
	override(&s.Regions, f.Regions)
	if f.Region != nil {
		s.Region = nil // The flags replace the boxes of the settings file.
	}
	for _, text := range f.Region {
		region, err := namelist.ParseRegion(text)
		if err != nil {
			return err
		}
		s.Region = append(s.Region, region)
	}
	return nil
}

// applyRegionsToJudge is for a command that gives a verdict. Its flags ask for a verdict on their regions alone.
func (f *regionFlags) applyRegionsToJudge(s *namelist.Settings) error {
	s.OnlyRegions = s.OnlyRegions || f.Region != nil || f.Regions != nil
	return f.applyRegions(s)
}

// partFlags divide the ocean into regions and layers.
type partFlags struct {
	regionFlags
	Layers *string `placeholder:"0,700,2000" help:"${layers}"`

	ReferenceSalinity *float64 `placeholder:"PSU" help:"Reference for the fresh-water content (default: 34.8)."`
}

func (f *partFlags) applyParts(s *namelist.Settings) error {
	if err := refuseZero("reference-salinity", f.ReferenceSalinity); err != nil {
		return err
	}
	override(&s.ReferenceSalinity, f.ReferenceSalinity)
	if err := f.applyRegions(s); err != nil {
		return err
	}
	if f.Layers != nil {
		layers, err := namelist.ParseLayers(*f.Layers)
		if err != nil {
			return err
		}
		s.Layers = layers
	}
	return nil
}

// override gives a setting the value of its flag, if that was given.
func override[T string | int | float64 | bool](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

// refuseZero refuses a flag of 0, which the settings would take for one that was not given.
func refuseZero(name string, flag *float64) error {
	if flag != nil && *flag == 0 {
		return fmt.Errorf("--%s is 0; give a positive number", name)
	}
	return nil
}
