package main

import (
	"fmt"
	"io"
	"os"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/atomicfile"
	"github.com/hsbdiag/hsbdiag/io/model"
	"github.com/hsbdiag/hsbdiag/io/result"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// commonFlags are those of every command. One that is not given is nil, and
// leaves the choice to the settings file.
type commonFlags struct {
	From    *string  `placeholder:"TEXT" help:"Use only the series whose name contains this."`
	Mesh    *string  `placeholder:"FILE" help:"The mesh_mask or domain_cfg, if it is not beside the files."`
	Config  string   `placeholder:"FILE.yaml" help:"Settings. Flags overrule them, and they overrule the namelist."`
	Format  *string  `placeholder:"table|csv|json" help:"What to print (default: table)."`
	Output  *string  `short:"o" placeholder:"FILE" help:"Also save the result, in the format of the name: .nc, .csv or .json."`
	Ranks   *string  `placeholder:"3x2" help:"Split the grid into subdomains, as NEMO would."`
	Threads *int     `placeholder:"N" help:"Threads to use (default: all cores)."`
	Backend *string  `placeholder:"auto|go|simd" help:"The kernel. All give the same bits."`
	Sum     *string  `placeholder:"exact|ddpdd" help:"The summation (default: exact). ddpdd is NEMO's staged form."`
	Rho0    *float64 `name:"rho0" placeholder:"KG/M3" help:"Reference density (default: from ocean.output, or 1026)."`
	Cp      *float64 `placeholder:"J/KG/K" help:"Specific heat (default: from ocean.output, or 3991.86795711963)."`
}

func override[T string | int | float64](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

func (f *commonFlags) settings() (s namelist.Settings, err error) {
	if f.Config != "" {
		if s, err = namelist.LoadSettings(f.Config); err != nil {
			return s, err
		}
	}
	for name, flag := range map[string]*float64{"rho0": f.Rho0, "cp": f.Cp} {
		if flag != nil && *flag == 0 {
			return s, fmt.Errorf("--%s is 0; give a positive number", name)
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
	return s, s.Validate()
}

// open finds a run, and checks that the output, of one of the kinds, can be
// written without harm.
func (s *session) open(paths []string, settings namelist.Settings, config string, kinds ...string) (*audit.Audit, error) {
	var progress model.Progress
	if s.progress != nil {
		progress = s.progress.Update
	}
	a, err := audit.Open(s.ctx, paths, settings, progress)
	if err == nil && settings.Output != "" {
		if err = result.CheckTarget(settings.Output, append([]string{config}, a.Files()...), kinds...); err != nil {
			a.Close()
		}
	}
	return a, err
}

// noCSV refuses the format that only records have.
func noCSV(s namelist.Settings, command string) error {
	if s.Format == "csv" {
		return fmt.Errorf("%s has no CSV form; use --format json or table", command)
	}
	return nil
}

// show prints a result as a table or as JSON, and saves it if a JSON file is wanted.
func show[T any](s namelist.Settings, r *T, table func(io.Writer, *T) error) error {
	if result.Kind(s.Output) == ".json" {
		if err := atomicfile.Write(s.Output, func(w io.Writer) error { return result.WriteObject(w, r) }); err != nil {
			return err
		}
	}
	if s.Format == "json" {
		return result.WriteObject(os.Stdout, r)
	}
	return table(os.Stdout, r)
}
