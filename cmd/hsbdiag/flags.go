package main

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/namelist"
)

type pathArgs struct {
	Paths []string `arg:"" name:"path" help:"A run directory, a file or a pattern."`
}

// commonFlags are those of every command. One that is not given is nil, and
// leaves the choice to the settings file.
type commonFlags struct {
	From    *string  `placeholder:"TEXT" help:"Use only the series whose name contains this."`
	Mesh    *string  `placeholder:"FILE" help:"The mesh_mask or domain_cfg, if it is not beside the files."`
	Config  string   `placeholder:"FILE.yaml" help:"Settings. Flags overrule them, and they overrule the namelist."`
	Format  *string  `placeholder:"table|csv|json" help:"What to print (default: table)."`
	Output  *string  `short:"o" placeholder:"FILE" help:"Also save the result, as .json or, from run, .nc or .csv."`
	Ranks   *string  `placeholder:"3x2" help:"Split the grid into subdomains, as NEMO would."`
	Threads *int     `placeholder:"N" help:"Threads to use (default: all cores)."`
	Backend *string  `placeholder:"auto|go|simd" help:"The kernel. All give the same bits."`
	Sum     *string  `placeholder:"exact|ddpdd" help:"The summation (default: exact). ddpdd is NEMO's staged form."`
	Rho0    *float64 `name:"rho0" placeholder:"KG/M3" help:"Reference density (default: from ocean.output, or 1026)."`
	Cp      *float64 `placeholder:"J/KG/K" help:"Specific heat (default: from ocean.output, or 3991.86795711963)."`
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
