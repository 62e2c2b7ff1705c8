package reading_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// asDomainCfg swaps the mask for top_level and bottom_level.
func (s *scene) asDomainCfg() {
	top, bottom := s.Mesh.Add("top_level", s.flat(), 0).Retype(store.Int32), s.Mesh.Add("bottom_level", s.flat(), 0).Retype(store.Int32)
	for n, wet := range s.Mesh.Var("tmask").Values {
		if c, k := n%s.Columns(), float64(n/s.Columns()+1); wet != 0 {
			if bottom.Values[c] = k; top.Values[c] == 0 {
				top.Values[c] = k
			}
		}
	}
	s.replace(meshName, map[string]*file{"domain_cfg.nc": s.Mesh.Drop("tmask")})
}

// useProfile makes the thickness at rest depend on the level alone.
func (s *scene) useProfile() (profile []float64) {
	for k := range s.Nz {
		profile = append(profile, float64(3+k*k))
	}
	for n := range s.Cells() {
		s.Mesh.Var("e3t_0").Values[n] = profile[n/s.Columns()]
	}
	return profile
}

func TestEveryFormOfMeshGivesTheSameOcean(t *testing.T) {
	trio := func(s *scene) {
		s.replace(meshName, map[string]*file{
			"mesh_hgr.nc": s.Mesh.Copy().Drop("tmask", "e3t_0"), "mesh_zgr.nc": s.Mesh.Copy().Drop("tmask", "e1t", "e2t"),
			"mask.nc": s.Mesh.Copy().Drop("e1t", "e2t", "e3t_0"),
		})
	}
	profiled := func(name string) func(*scene) {
		return func(s *scene) {
			profile := s.useProfile()
			s.fixThickness()
			s.Mesh.Drop("e3t_0").Add(name, dims{s.Z}, profile...)
		}
	}
	spring(t, []trap{
		{name: "domain_cfg", set: (*scene).asDomainCfg},
		{name: "domain_cfg at rest", set: func(s *scene) { s.fixThickness(); s.asDomainCfg() }, warns: warns(fixedThickness)},
		{name: "domain_cfg with water on a closed edge", warns: warns("wet columns on closed edges"), set: func(s *scene) {
			*s.Mesh.Var("tmask").At(0, wetJ, 0) = 1
			s.asDomainCfg()
		}},
		{name: "trio", set: func(s *scene) { s.fixThickness(); trio(s) }, warns: warns(fixedThickness)},
		{name: "trio less its mask", set: func(s *scene) { trio(s); delete(s.files, "mask.nc") }, refusal: "variable tmask is missing; .*--mesh"},
		{name: "basins beside the mesh", set: func(s *scene) {
			s.files["mask.nc"] = testfiles.New()
			s.files["mask.nc"].Add("tmask", s.Mesh.Var("tmask").Dims, 0)
		}},
		{name: "e3t_1d", set: profiled("e3t_1d"), warns: warns(fixedThickness)},
		{name: "e3t_0 as a profile", set: profiled("e3t_0"), warns: warns(fixedThickness)},
		{name: "a profile for partial cells", set: func(s *scene) { profiled("e3t_1d")(s); s.Mesh.Set("VertCoord", "zps") }, refusal: "variable e3t_0 is missing"},
		{name: "e3t_ps", warns: warns(fixedThickness), set: func(s *scene) {
			profile, partial, mask := s.useProfile(), s.Mesh.Add("e3t_ps", s.flat(), 0).Values, s.Mesh.Var("tmask").Values
			for n := range s.Cells() - s.Columns() {
				if mask[n] > mask[n+s.Columns()] {
					partial[n%s.Columns()] = 1 + float64(n%7)/8
					s.Mesh.Var("e3t_0").Values[n] = partial[n%s.Columns()]
				}
			}
			s.fixThickness()
			s.Mesh.Drop("e3t_0").Add("e3t_1d", dims{s.Z}, profile...)
		}},
		{name: "mesh and output both upside down", warns: warns(fixedThickness), set: func(s *scene) {
			profiled("e3t_1d")(s)
			s.Mesh.Add("z", dims{s.Z}, 1, 2, 3, 4, 5, 6)
			s.files[meshName], s.files[outputName] = s.Mesh.Take("z", 5, 4, 3, 2, 1, 0), s.Output.Take("z", 5, 4, 3, 2, 1, 0)
		}},
	})
}

func TestThicknessFollowsTheSeaLevelUnlessItIsLinear(t *testing.T) {
	// A sea level of a quarter of the depth stretches every cell by that much.
	raised := func(by float64) func(*scene) {
		return func(s *scene) {
			ssh := s.Output.Add("zos", dims{s.T, s.Y, s.X}, 0)
			for n := range s.T.Len * s.Cells() {
				cell := n % s.Cells()
				e3t := s.Mesh.Var("e3t_0").Values[cell]
				ssh.Values[n/s.Cells()*s.Columns()+n%s.Columns()] += e3t * s.Mesh.Var("tmask").Values[cell] / 4
				s.Output.Var("e3t").Values[n] = e3t * by
			}
			s.settle()
			s.Output.Drop("e3t")
		}
	}
	namelist := func(s *scene) { s.texts["namelist_cfg"] = "&namdom ln_linssh = .true. /" }
	spring(t, []trap{
		{name: "nothing tells", set: raised(1.25), warns: warns("nothing says whether the free surface is linear")},
		{name: "namelist", set: func(s *scene) { raised(1)(s); namelist(s) }},
		{name: "settings beat the namelist", set: func(s *scene) { raised(1.25)(s); namelist(s) }, settings: "free-surface: nonlinear"},
		{name: "log", set: func(s *scene) {
			raised(1)(s)
			s.texts["ocean.output"] = " linear free surface: the vertical mesh does not change in time\n"
		}},
	})
}

func TestAMeshThatDoesNotFitIsNotUsedInSilence(t *testing.T) {
	withLatitudes := func(f *file, s *scene, name string, first float64) {
		for n, v := 0, f.Add(name, s.flat(), 0); n < s.Columns(); n++ {
			v.Values[n] = first + float64(n/s.Nx)
		}
	}
	spring(t, []trap{
		{name: "none", set: func(s *scene) { delete(s.files, meshName) }, refusal: outputName + ".*no mesh.*--mesh"},
		{name: "no e2t", set: func(s *scene) { s.Mesh.Drop("e2t") }, refusal: meshName + ": variable e2t is missing; .*--mesh"},
		{name: "narrower", set: func(s *scene) { s.files[meshName] = s.Mesh.Slice("x", 1, 13) }, refusal: outputName + ": variable thetao: .*14x10x6.*12x10x6.*halo"},
		{name: "shallower", set: func(s *scene) { s.files[meshName] = s.Mesh.Slice("z", 0, 5) }, refusal: "variable thetao: .*14x10x6.*14x10x5"},
		{name: "no area", set: func(s *scene) { *s.Mesh.Var("e1t").At(wetJ, wetI) = 0 }, refusal: meshName + ": the area .*i=9, j=7 is 0"},
		{name: "all land", set: func(s *scene) { clear(s.Mesh.Var("tmask").Values) }, refusal: "no wet cell"},
		{name: "more water", set: func(s *scene) { *s.Mesh.Var("tmask").At(0, 2, 2) = 1 }, refusal: "i=3, j=3, k=1 .*the mesh .* does not fit"},
		{name: "more water than the last record", refusal: "i=9, j=7, k=2 of record 4 .*the mesh .* does not fit", set: func(s *scene) {
			*s.Output.Var("thetao").At(3, wetK, wetJ, wetI), *s.Output.Var("so").At(3, wetK, wetJ, wetI) = 0, 0
		}},
		{name: "less water", warns: warns("variable so has sea water in cells that the mesh .* has as land"), set: func(s *scene) {
			for k := range s.Nz {
				*s.Mesh.Var("tmask").At(k, wetJ, wetI) = 0
			}
			s.settle()
		}},
		{name: "flooded land is no sign", set: func(s *scene) { s.SetLand(35, "thetao", "so") }},
		{name: "another sea", refusal: "variable nav_lat: it disagrees with the mesh", set: func(s *scene) {
			withLatitudes(s.Mesh, s, "gphit", 10)
			withLatitudes(s.Output, s, "nav_lat", 40)
		}},
		{name: "two", refusal: "could each be the mesh; choose with --mesh", set: func(s *scene) {
			s.replace(meshName, map[string]*file{"A_mesh_mask.nc": s.Mesh, "B_mesh_mask.nc": s.Mesh})
		}},
	})
}

// join floods the edges of the basin, and makes some of them copies by the rules
// of NEMO's lateral boundary conditions. A copy is not part of the right answer.
func (s *scene) join(jperio int, halo bool) {
	source := func(i, j int) (int, int) { // counted from 1
		n, m := s.Nx, s.Ny
		switch {
		case jperio == 4 && halo && j == m:
			i, j = n+2-i, m-2
		case jperio == 4 && halo && j == m-1 && i > n/2+1, jperio == 4 && !halo && j == m && i > n/2+1:
			i = n + 2 - i
		case jperio == 6 && halo && j == m:
			i, j = n+1-i, m-1
		case jperio == 7 && halo:
			j = (j+m-4)%(m-2) + 2
		}
		if halo {
			i = (i+n-4)%(n-2) + 2
		}
		return i, j
	}
	fill := func(from func(i, j int) (int, int)) {
		for _, v := range slices.Concat(s.Mesh.Vars, s.Output.Vars) {
			for n := 0; len(v.Dims) > 1 && n < len(v.Values); n++ {
				c := n % s.Columns()
				i, j := from(c%s.Nx+1, c/s.Nx+1)
				v.Values[n] = v.Values[n-c+(j-1)*s.Nx+i-1]
			}
		}
	}
	// The edges take their water from far inside, so that they repeat nothing near.
	fill(func(i, j int) (int, int) {
		switch {
		case j == s.Ny && jperio != 1:
			return 8 + i%5, 4 + i/5
		case j == 1 && jperio == 7:
			return 8 + i%5, 5 + i/5
		case j > 1 && j < s.Ny && (i == 1 || i == s.Nx):
			return 8 + i%3, j
		}
		return i, j
	})
	mask := s.Mesh.Var("tmask")
	for n := range mask.Values {
		i, j := n%s.Nx+1, n%s.Columns()/s.Nx+1
		fromI, fromJ := source(i, j)
		west, last := 1, s.Ny
		if halo {
			west, last = 2, s.Ny-1
		}
		if pivot := jperio == 4 && j == last && (i == west || i == s.Nx/2+1); pivot || fromI != i || fromJ != j {
			mask.Values[n] = 0
		}
	}
	s.SetLand(0, "thetao", "so")
	s.settle()
	fill(source)
	fill(source) // the corners are copies of copies
	s.Mesh.Attrs = store.Attrs{}
}

func TestEachPointOfAJoinedGridCountsOnce(t *testing.T) {
	for _, jperio := range []int{1, 4, 6, 7} {
		declare := func(s *scene) { s.Mesh.Add("jperio", nil, float64(jperio)) }
		attributes := func(s *scene) {
			fold := map[int]string{4: "T", 6: "F"}[jperio]
			s.Mesh.Set("Iperio", 1).Set("Jperio", jperio/7).Set("NFold", len(fold)).Set("NFtype", fold)
		}
		var repeats []string
		if jperio == 4 {
			repeats = warns("some repeat others exactly")
		}
		traps := []trap{
			{name: "4.0 mesh_mask", set: func(s *scene) { s.join(jperio, true); declare(s) }},
			{name: "4.0 domain_cfg", set: func(s *scene) { s.join(jperio, true); declare(s); s.asDomainCfg() }},
			{name: "4.0 domain_cfg with a slip in its halo", set: func(s *scene) {
				s.join(jperio, true)
				declare(s)
				s.asDomainCfg()
				*s.Mesh.Var("bottom_level").At(wetJ, 0)++
			}},
			{name: "4.0 domain_cfg cut for 4.2", set: func(s *scene) { s.join(jperio, false); declare(s); s.asDomainCfg() }, warns: warns("its edges are no copies")},
			{name: "4.2 domain_cfg", set: func(s *scene) { s.join(jperio, false); attributes(s); s.asDomainCfg() }},
			{name: "3.6 namelist", set: func(s *scene) {
				s.join(jperio, true)
				s.texts["namelist_cfg"] = fmt.Sprintf("&namcfg jperio = %d /", jperio)
			}},
			{name: "halo by repeats", set: func(s *scene) { s.join(jperio, true) }, warns: warns("some repeat others exactly")},
			{name: "halo by repeats with no mesh", set: func(s *scene) { s.join(jperio, true); s.withoutMesh() }, warns: warns(noMask, "some repeat others exactly")},
			{name: "no halo and no word", set: func(s *scene) { s.join(jperio, false) }, warns: repeats},
		}
		t.Run(fmt.Sprint("jperio ", jperio), func(t *testing.T) { spring(t, traps) })
	}
	spring(t, []trap{
		{name: "settings beat the mesh", set: func(s *scene) { s.join(6, true); s.Mesh.Set("Iperio", 0) }, settings: "topology: {cyclic: x, fold: F, halo: true}"},
		{name: "a fold of no kind", set: func(s *scene) { s.Mesh.Set("NFold", 1) }, refusal: "NFtype .*topology:"},
	})
}
