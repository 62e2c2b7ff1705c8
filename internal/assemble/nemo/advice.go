package nemo

import "github.com/hsbdiag/hsbdiag/internal/ocean"

func advice() ocean.Advice {
	const seeRequest = " (hsbdiag xios prints the request)"
	a := ocean.PlainAdvice()
	a.Model = "NEMO"
	a.Parameters = "namelist"
	a.Log = logName
	a.LastStep = "nn_itend"
	a.LinearSurface = "linssh"
	a.RestThickness = "e3t_0"
	a.Positions = "glamt and gphit"
	a.Restart = "restart (variable tn)"
	a.StateFiles = "grid_T files"
	a.MeshFiles = "mesh_mask.nc or domain_cfg.nc"
	a.Areas = "e1t, e2t or areacello"
	a.Thicknesses = "e3t, thkcello or volcello"

	a.DefaultConstant = "NEMO's value"

	a.HaloHint = "NEMO's files have a halo up to 4.0, and none from 4.2"
	a.SignHint = "NEMO writes water fluxes outward, CMIP6 inward"

	a.TrendsCaveat = "sends its trends at only some steps, so their sum is not the change, and closes no budget"

	a.WriteMesh = "have NEMO write it (ln_meshmask = .true.)"
	a.UseNonlinearSurface = "use a nonlinear one (key_qco or, up to NEMO 4.0, ln_linssh = .false.)"
	a.WriteSnapshots = "give the restarts too, or write snapshots of toce, soce, e3t and ssh" + seeRequest
	a.WriteFloat64 = `write them as float64, with prec="8"` + seeRequest
	a.WriteAllFloat64 = `write them all as float64, with prec="8"`
	a.AvoidEarlyStates = "check restarts written with NEMO's budget on or, if the run used RK3, " +
		"say so in the settings (time-scheme: rk3)"
	a.WriteTransports = "write them (hsbdiag xios --transports)"
	a.WriteTrends = "write them (hsbdiag xios --trends prints the request)"
	a.MendTransports += " (those of NEMO 5.0 are exact with triad diffusion, ln_traldf_triad)"

	a.UnknownProcesses = ocean.Gap{
		Term: "namelist", Why: "no namelist says which fluxes the run had",
		Remedy: "put namelist_cfg and namelist_ref beside the files, " +
			"or list the processes in the settings (processes: {runoff: false})",
	}
	a.NoTransports.Why += " (uadv_heattr, udiff_heattr and the like)"
	a.NoTransports.Remedy = "write them (hsbdiag xios --transports prints the request)"
	a.BudgetLapsed = ocean.Gap{Term: "frc_*", Certain: true, Remedy: "keep NEMO's budget on for the whole run"}
	return a
}
