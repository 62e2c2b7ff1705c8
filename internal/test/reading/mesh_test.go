package reading_test

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// asDomainCfg replaces the mesh's mask with top_level and bottom_level, which count from 1.
func asDomainCfg(fx *fixture) {
	top := fx.Mesh.Add("top_level", fx.planeDims(), 0).Retype(store.Int32).Values
	bottom := fx.Mesh.Add("bottom_level", fx.planeDims(), 0).Retype(store.Int32).Values
	for n, wet := range fx.Mesh.Var("tmask").Values {
		if wet == 0 {
			continue
		}
		column, level := n%fx.Columns(), float64(n/fx.Columns()+1)
		bottom[column] = level
		if top[column] == 0 {
			top[column] = level
		}
	}
	fx.replace(meshName, map[string]*file{"domain_cfg.nc": fx.Mesh.Drop("tmask")})
}

// asThreeMeshFiles puts the areas, the thicknesses and the mask each in a file of its own.
func asThreeMeshFiles(fx *fixture) {
	fx.replace(meshName, map[string]*file{
		"mesh_hgr.nc": fx.Mesh.Copy().Drop("tmask", "e3t_0"),
		"mesh_zgr.nc": fx.Mesh.Copy().Drop("tmask", "e1t", "e2t"),
		"mask.nc":     fx.Mesh.Copy().Drop("e1t", "e2t", "e3t_0"),
	})
}

// useProfile makes the thickness at rest depend on the level alone. It returns that of each level [m].
func (fx *fixture) useProfile() (profile []float64) {
	var top float64
	for k := range fx.Nz {
		profile = append(profile, float64(3+k*k))
		fx.Output.Var("z").Values[k] = top + profile[k]/2
		top += profile[k]
	}
	for n := range fx.Cells() {
		fx.Mesh.Var("e3t_0").Values[n] = profile[n/fx.Columns()]
	}
	return profile
}

// onlyProfile leaves a 1-D variable in the mesh as the only thickness.
func onlyProfile(name string) change {
	return func(fx *fixture) {
		profile := fx.useProfile()
		fx.dropThickness()
		fx.Mesh.Drop("e3t_0").Add(name, dims{fx.Z}, profile...)
	}
}

// profileAndPartialCells leaves the thickness of each level and that of each bottom cell as the only thicknesses.
func profileAndPartialCells(fx *fixture) {
	profile := fx.useProfile()
	partial := fx.Mesh.Add("e3t_ps", fx.planeDims(), 0).Values
	mask := fx.Mesh.Var("tmask").Values
	for n := range fx.Cells() - fx.Columns() {
		if isBottom := mask[n] > mask[n+fx.Columns()]; isBottom {
			thickness := 1 + float64(n%7)/8
			partial[n%fx.Columns()] = thickness
			fx.Mesh.Var("e3t_0").Values[n] = thickness
		}
	}
	fx.dropThickness()
	fx.Mesh.Drop("e3t_0").Add("e3t_1d", dims{fx.Z}, profile...)
}

// makeWet makes a cell wet in the mesh, and leaves the output and the right answer as they are.
func makeWet(i, j, k int) change {
	return func(fx *fixture) { *fx.Mesh.Var("tmask").At(k, j, i) = 1 }
}

func TestEveryFormOfMeshGivesTheSameOcean(t *testing.T) {
	atRest := []string{fixedThickness}
	runCases(t, []readingCase{
		{name: "domain_cfg", change: asDomainCfg},
		{name: "domain_cfg at rest", change: inOrder(dropThickness, asDomainCfg), warnings: atRest},
		{
			name:     "domain_cfg with water on a closed edge",
			change:   inOrder(makeWet(0, wetJ, 0), asDomainCfg),
			warnings: []string{"wet columns on closed edges"},
		},
		{name: "three files", change: inOrder(dropThickness, asThreeMeshFiles), warnings: atRest},
		{
			name:    "three files less the mask",
			change:  inOrder(asThreeMeshFiles, dropFile("mask.nc")),
			refusal: "variable tmask is missing; .*--mesh",
		},
		{
			name: "basins beside the mesh",
			change: func(fx *fixture) {
				fx.files["mask.nc"] = testfiles.New()
				fx.files["mask.nc"].Add("tmask", fx.Mesh.Var("tmask").Dims, 0)
			},
		},
		{name: "e3t_1d", change: onlyProfile("e3t_1d"), warnings: atRest},
		{name: "e3t_0 as a profile", change: onlyProfile("e3t_0"), warnings: atRest},
		{
			name:    "a profile for partial cells",
			change:  inOrder(onlyProfile("e3t_1d"), func(fx *fixture) { fx.Mesh.Set("VertCoord", "zps") }),
			refusal: "variable e3t_0 is missing",
		},
		{name: "e3t_ps", change: profileAndPartialCells, warnings: atRest},
		{
			name: "mesh and output both upside down",
			change: inOrder(onlyProfile("e3t_1d"), func(fx *fixture) {
				fx.Mesh.Add("z", dims{fx.Z}, 1, 2, 3, 4, 5, 6)
				fx.files[meshName] = upsideDown(fx.Mesh, "z")
				fx.files[outputName] = upsideDown(fx.Output, "z")
			}),
			warnings: atRest,
		},
	})
}

// raiseSeaLevel replaces the output's thickness with a sea level of a quarter of the depth. The right
// answer is that of cells whose thickness at rest is multiplied by a factor.
func raiseSeaLevel(stretch float64) change {
	return func(fx *fixture) {
		ssh := fx.Output.Add("zos", fx.fluxDims(), 0).Values
		mask := fx.Mesh.Var("tmask").Values
		for record := range fx.T.Len {
			for cell, atRest := range fx.Mesh.Var("e3t_0").Values {
				ssh[record*fx.Columns()+cell%fx.Columns()] += atRest * mask[cell] / 4
				fx.Output.Var("e3t").Values[record*fx.Cells()+cell] = atRest * stretch
			}
		}
		fx.recomputeWant()
		fx.Output.Drop("e3t")
	}
}

func TestThicknessFollowsTheSeaLevelUnlessItIsLinear(t *testing.T) {
	stretched, unstretched := raiseSeaLevel(1.25), raiseSeaLevel(1)
	linearInNamelist := addText("namelist_cfg", "&namdom ln_linssh = .true. /")
	linearInLog := addText("ocean.output", " linear free surface: the vertical mesh does not change in time\n")
	runCases(t, []readingCase{
		{
			name:     "nothing tells",
			change:   stretched,
			warnings: []string{"nothing says whether the free surface is linear"},
		},
		{name: "namelist", change: inOrder(unstretched, linearInNamelist)},
		{
			name:     "settings beat the namelist",
			change:   inOrder(stretched, linearInNamelist),
			settings: "free-surface: nonlinear",
		},
		{name: "log", change: inOrder(unstretched, linearInLog)},
	})
}

// addLatitudes adds a variable to a file, which grows by one degree from each row to the next.
func (fx *fixture) addLatitudes(f *file, name string, southmost float64) {
	latitudes := f.Add(name, fx.planeDims(), 0).Values
	for column := range latitudes {
		latitudes[column] = southmost + float64(column/fx.Nx)
	}
}

func TestAMeshThatDoesNotFitIsNotUsedInSilence(t *testing.T) {
	runCases(t, []readingCase{
		{name: "none", change: dropFile(meshName), refusal: outputName + ".*no mesh.*--mesh"},
		{
			name:    "no e2t",
			change:  func(fx *fixture) { fx.Mesh.Drop("e2t") },
			refusal: meshName + ": variable e2t is missing; .*--mesh",
		},
		{
			name:    "narrower",
			change:  func(fx *fixture) { fx.files[meshName] = fx.Mesh.Slice("x", 1, 13) },
			refusal: outputName + ": variable thetao: .*14x10x6.*12x10x6.*halo",
		},
		{name: "shallower", change: cutFile(meshName, "z", 5), refusal: "variable thetao: .*14x10x6.*14x10x5"},
		{
			name:    "no area",
			change:  func(fx *fixture) { *fx.Mesh.Var("e1t").At(wetJ, wetI) = 0 },
			refusal: meshName + ": the area .*i=9, j=7 is 0",
		},
		{name: "all land", change: func(fx *fixture) { clear(fx.Mesh.Var("tmask").Values) }, refusal: "no wet cell"},
		{name: "more water", change: makeWet(2, 2, 0), refusal: "i=3, j=3, k=1 .*the mesh .* does not fit"},
		{
			name:    "more water than the last record",
			change:  inOrder(setWetCell("thetao", 3, 0), setWetCell("so", 3, 0)),
			refusal: "i=9, j=7, k=2 of record 4 .*the mesh .* does not fit",
		},
		{
			name: "less water",
			change: func(fx *fixture) {
				for k := range fx.Nz {
					*fx.Mesh.Var("tmask").At(k, wetJ, wetI) = 0
				}
				fx.recomputeWant()
			},
			warnings: []string{"variable so has sea water in cells that the mesh .* has as land"},
		},
		{name: "flooded land is no sign", change: func(fx *fixture) { fx.SetLand(35, "thetao", "so") }},
		{
			name: "another sea",
			change: func(fx *fixture) {
				fx.addLatitudes(fx.Mesh, "gphit", 10)
				fx.addLatitudes(fx.Output, "nav_lat", 40)
			},
			refusal: "variable nav_lat: it disagrees with the mesh",
		},
		{
			name: "two",
			change: func(fx *fixture) {
				fx.replace(meshName, map[string]*file{"A_mesh_mask.nc": fx.Mesh, "B_mesh_mask.nc": fx.Mesh})
			},
			refusal: "could each be the mesh; choose with --mesh",
		},
	})
}
