package ocean

import "github.com/hsbdiag/hsbdiag/namelist"

// A toleranceSetting is the setting that gives a quantity its tolerance.
type toleranceSetting struct {
	key    string
	value  *float64 // nil unless it is given
	factor float64  // turns the value into the units of the quantity's rate
}

// toleranceSettings returns those of a quantity. A total has one for each of its parts.
func toleranceSettings(s namelist.Settings, quantity string) []toleranceSetting {
	heat, iceHeat := toleranceSetting{"heat-tol", s.HeatTol, 1}, toleranceSetting{"ice-heat-tol", s.IceHeatTol, 1}
	salt := toleranceSetting{"salt-tol", s.SaltTol, 1}
	mass := toleranceSetting{"volume-tol", s.VolumeTol, massOfMillimetreAYear}
	return map[string][]toleranceSetting{
		Heat: {heat}, Salt: {salt}, Volume: {{"volume-tol", s.VolumeTol, 1}},
		IceHeat: {iceHeat}, IceSalt: {salt}, IceMass: {mass},
		TotalHeat: {iceHeat, heat}, TotalSalt: {salt}, TotalMass: {mass},
	}[quantity]
}

// GivenTolerance returns the tolerance that the settings give for a quantity, if they give one.
// It takes the quantity's usual tolerance. A total has the largest of those of its parts.
func GivenTolerance(s namelist.Settings, quantity string, usual float64) (tolerance float64, given bool) {
	tolerance = usual
	for n, setting := range toleranceSettings(s, quantity) {
		if setting.value != nil && (n == 0 || *setting.value*setting.factor > tolerance) {
			tolerance, given = *setting.value*setting.factor, true
		}
	}
	return tolerance, given
}

// ToleranceIn returns the tolerance that the settings give, or else the quantity's own.
func (q *Quantity) ToleranceIn(s namelist.Settings) float64 {
	tolerance, _ := GivenTolerance(s, q.Name, q.Tolerance)
	return tolerance
}

// ToleranceFlag returns the flag that sets the quantity's tolerance.
func (q *Quantity) ToleranceFlag() string {
	if settings := toleranceSettings(namelist.Settings{}, q.Name); settings != nil {
		return "--" + settings[0].key
	}
	return "--tracer-tol"
}
