package nemo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
)

// A versionSet is some of NEMO's versions. The empty set stands for no evidence.
type versionSet int

// The versions, and the sets of them that the tables use.
const (
	v36 versionSet = 1 << iota
	v40
	v42
	v50

	upTo40      = v36 | v40
	upTo42      = upTo40 | v42
	from42      = v42 | v50
	from40      = v40 | from42
	allVersions = upTo40 | from42
)

var versionNames = []string{"3.6", "4.0", "4.2", "5.0"}

func (v versionSet) names() (names []string) {
	for n, name := range versionNames {
		if v&(1<<n) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// within reports whether every version of the set is among some others.
func (v versionSet) within(others versionSet) bool { return v&others == v }

// narrowed returns the versions that further evidence leaves. Evidence that would leave none is not believed.
func (v versionSet) narrowed(evidence versionSet) versionSet {
	return cmp.Or(v&evidence, v, evidence)
}

// possibleVersions is the key of a versionSet among a setup's switches.
const possibleVersions = "versions"

// versionsOf returns the versions that a run may be from.
func versionsOf(s *assemble.Setup) versionSet {
	return cmp.Or(versionSet(s.Switches[possibleVersions].Value), allVersions)
}

// keyVersions lists keys that only some versions have. NEMO stops at a key that it does not know.
var keyVersions = map[namelistKey]versionSet{
	{"namcfg", "cp_cfg"}: v36, {"namcfg", "jp_cfg"}: v36, {"namcfg", "jpidta"}: v36,
	{"namdom", "nn_msh"}: v36, {"namsbc", "ln_blk_core"}: v36, {"namsbc", "nn_ice_embd"}: v36,

	{"namdom", "rn_rdt"}: upTo40, {"namrun", "nn_euler"}: upTo40, {"namsbc", "nn_isf"}: v36,
	{"namrun", "ln_iscpl"}: v40, {"namsbc", "ln_isf"}: v40,
	{"namdom", "ln_linssh"}: v40 | v42,

	{"namcfg", "ln_read_cfg"}: from40, {"namdom", "ln_meshmask"}: from40,
	{"namsbc", "ln_usr"}: from40, {"namsbc", "ln_blk"}: from40, {"nambdy", "ln_bdy"}: from40,

	{"namdom", "rn_dt"}: from42, {"namrun", "ln_1st_euler"}: from42, {"namisf", "ln_isf"}: from42,
	{"nammpp", "ln_mppdelay"}: v50, {"namrun", "ln_top"}: v50, {"namdom", "ln_shuman"}: v50,
}

// versions returns those that have all of a namelist's keys. It returns none if the keys contradict each other.
func (n *namelistReader) versions() versionSet {
	versions := allVersions
	for k, have := range keyVersions {
		if n.has(k) {
			versions &= have
		}
	}
	return versions
}

var (
	banner = regexp.MustCompile(`(?m)^ *(?:NEMO )?version (\d\.\d)`)
	// bannerVersions allows for the banner of 4.2.0, which says 4.0.
	bannerVersions = map[string]versionSet{"3.6": v36, "4.0": v40 | v42, "4.2": v42, "5.0": v50}
)

// versions returns those that a log may be from, or none if it does not say.
func (log logText) versions() (versions versionSet) {
	const bannerBytes = 4096 // The banner comes first.
	if match := banner.FindStringSubmatch(string(log[:min(len(log), bannerBytes)])); match != nil {
		versions = bannerVersions[match[1]]
	}
	switch {
	case log.valueAfter(" rn_Dt ") != "":
		return versions.narrowed(from42)
	case log.valueAfter(" rn_rdt ") != "":
		return versions.narrowed(upTo40)
	}
	return versions
}

// narrowByFiles asks the restarts, then the output, and last the meshes. A domain_cfg is no
// evidence, since another program made it.
func narrowByFiles(in *assemble.Input, versions versionSet) versionSet {
	for _, evidence := range []func(*assemble.Dataset) []versionSet{restartVersions, outputVersions, meshVersions} {
		for _, d := range slices.Concat(in.NamedMesh, in.Around()) {
			for _, shown := range evidence(d) {
				versions = versions.narrowed(shown)
			}
		}
	}
	return versions
}

// A sign is something that only the files of some versions show.
type sign struct {
	isThere  bool
	versions versionSet
}

func shownBy(signs ...sign) (evidence []versionSet) {
	for _, s := range signs {
		if s.isThere {
			evidence = append(evidence, s.versions)
		}
	}
	return evidence
}

func restartVersions(d *assemble.Dataset) []versionSet {
	if !isRestart(d) {
		return nil
	}
	return shownBy(
		sign{d.Lists[delayedSums] != nil, v50},
		sign{d.Vars["fse3t_n"] != nil, v36},
		sign{d.Marks[hasXYCoordinates], v42},
		sign{d.Lists["ntime"] != nil, from40},
		sign{d.Vars["tmask_ini"] != nil, from42},
		sign{d.Vars["e3t_ini"] != nil && d.Vars["tmask_ini"] == nil, upTo40},
		sign{!d.Marks[hasEarlierTimeLevel], v50},
	)
}

func outputVersions(d *assemble.Dataset) []versionSet {
	has := func(name string) bool { return d.Vars[name] != nil && d.Vars[name].Writer != "" }
	return shownBy(
		sign{slices.ContainsFunc([]string{"fwfisf_cav", "fwfisf_par", "sflx_rnf_cea"}, has), from42},
		sign{has(meltOfEitherSign) && strings.Contains(d.Vars[meltOfEitherSign].LongName, "isf to oce"), from42},
		sign{has("fwfisf"), upTo40},
	)
}

func meshVersions(d *assemble.Dataset) []versionSet {
	if kind := meshKindOf(d); kind == notMesh || kind == domainCfg {
		return nil
	}
	return shownBy(
		sign{d.Marks[hasXYCoordinates], v42},
		sign{d.Attrs["Iperio"].Numbers != nil, from42},
		sign{d.Attrs["Iperio"].Numbers != nil && !d.Marks[hasXYCoordinates], v50},
		sign{d.Lists["jperio"] != nil, v40},
		sign{d.Marks[hasOldCoriolis], v36},
	)
}
