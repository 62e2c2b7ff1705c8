package model

import (
	"cmp"
	"regexp"
	"slices"
)

// A Configuration is what is known of the model that made a run.
type Configuration struct {
	Version   string // of NEMO, as far as the mesh tells: 3.6, 4.0, 4.2 or 5.0; or ""
	Linear    bool   // the free surface is
	Melt      bool   // ice shelves do
	Known     bool   // a namelist or the settings say which processes are on
	JobStarts []int  // the last step before each job that has a namelist

	Frequency  string   // of its output, as XIOS writes it; or ""
	Fluxes     []string // the XIOS ids of the fluxes of its budget
	Transports map[Face][]string
	// Unavailable lists the fluxes that the run has but its version cannot write.
	Unavailable []string
	Open        []Gap // what no output can close
}

// since42 are the fields that NEMO writes only from 4.2 on.
var since42 = []string{"hfgeou", "sflx_rnf_cea"}

var frequencyPrefix = regexp.MustCompile(`(?:^|_)(\d+)(ts|s|mi|h|d|mo?|y)(?:_|$)`)

func (o *opener) configuration() Configuration {
	s := &o.setup
	c := Configuration{
		Version: o.version(), Known: s.processesKnown, Open: s.openings(Heat), Transports: map[Face][]string{},
		Linear: s.linear.value || slices.ContainsFunc(o.Series, func(s *Series) bool { return s.Linear }),
		Melt:   s.active[cavityMelt]+s.active[shelfMelt]+s.active[iceShelf] != "",
	}
	for _, l := range s.legs {
		c.JobStarts = append(c.JobStarts, l.first-1)
	}
	written := map[string]bool{}
	for _, series := range o.Series {
		if m := frequencyPrefix.FindStringSubmatch(series.Name); m != nil && m[2] == "m" {
			c.Frequency = cmp.Or(c.Frequency, m[1]+"mo")
		} else if m != nil {
			c.Frequency = cmp.Or(c.Frequency, m[1]+m[2])
		}
		for _, f := range series.Fluxes {
			written[f.Term] = true
		}
	}
	for _, m := range meanings {
		id := m.names[0]
		active := m.process == "" || m.process == dilution && c.Linear || s.active[m.process] != "" || !c.Known && written[string(m.role)]
		switch old := c.Version == "3.6" || c.Version == "4.0"; {
		case m.face != 0:
			c.Transports[m.face] = append(c.Transports[m.face], id)
		case !m.flux || !active || m.role == roleNonSolar || m.role == roleSolar:
		case !old || !slices.Contains(since42, id):
			c.Fluxes = append(c.Fluxes, id)
		case m.role != roleGeothermal || !s.geothermal.known():
			c.Unavailable = append(c.Unavailable, id)
		}
	}
	return c
}

// version goes by the mesh, since the banner of ocean.output is not kept up.
func (o *opener) version() string {
	sets, _ := o.findMesh(nil, nil) // with no one mesh, the version is unknown
	switch {
	case sets == nil:
		return ""
	case sets[0].xy:
		return "4.2"
	case sets[0].attrs["Iperio"].Numbers != nil:
		return "5.0"
	case lookUpNumbers(sets, "jperio") != nil:
		return "4.0"
	}
	return "3.6"
}
