package main

import (
	"encoding/json"
	"strings"
	"testing"
)

// jsonPaths enters each key under a value, as in leaks.columns.i, with "[]" for a list.
func jsonPaths(t *testing.T, path string, value any, found map[string]bool) {
	found[path] = true
	switch v := value.(type) {
	case nil:
		t.Errorf("%s is null", path)
	case map[string]any:
		for key, inner := range v {
			jsonPaths(t, strings.TrimPrefix(path+"."+key, "."), inner, found)
		}
	case []any:
		found[path+"[]"] = true
		for _, inner := range v {
			jsonPaths(t, path, inner, found)
		}
	}
}

func TestJSONKeepsTheKeysThatScriptsDependOn(t *testing.T) {
	under := func(parent, keys string) string {
		return " " + parent + "." + strings.ReplaceAll(keys, " ", " "+parent+".")
	}
	for line, keys := range map[string]string{
		"run $RUN --layers 0,700": "records[] provenance.files[] provenance.ranks provenance.backend" + under("records",
			"source time step region layer area_m2 volume_m3 mean_temperature mean_salinity heat_J salt_kg bgtemper bgheatco interval_start "+
				"heat_residual_W_m2 salt_residual_g_m2_s volume_residual_mm_yr heat_uncertainty_W_m2 salt_uncertainty_g_m2_s volume_uncertainty_mm_yr"),
		"inspect $RUN":                        "series[] series.choices[] series.missing[]" + under("mesh", "nx ny nz wet_cells area_m2 volume_m3"),
		"inspect $RUN/mesh_mask.nc":           "series[] mesh.volume_m3",
		"check $RUN":                          "verdict causes[]" + under("quantities", "first_failure span missing[]") + under("series.intervals", "inputs[] change residual uncertainty verdict"),
		"check $RUN/../bench_T":               "verdict causes[]",
		"locate $RUN":                         "verdict leaks[] missing[]" + under("leaks", "quantity interval_start interval_end columns[]") + under("leaks.columns", "i j lon lat residual"),
		"locate $RUN/../bench_T":              "verdict leaks[]" + under("missing", "term why remedy certain"),
		"compare $RUN $RUN":                   "same not_compared[]",
		"compare $RUN $RUN/../gyre_qco_delay": "same" + under("first_difference", "values[] fields[]"),
		"xios $RUN":                           "files[] notes[]",
		"demo d --size 12x10x4 --leak":        "verdict quantities.input quantities.residual drift leak.columns",
		"doctor":                              "healthy backends.name backends.status",
	} {
		t.Run(line, func(t *testing.T) {
			var object map[string]any
			text := expectExit(t, shell(t.TempDir(), "hsbdiag "+line+" --format json; test $? != 2"), exitOK, "")
			if err := json.Unmarshal([]byte(text), &object); err != nil || object["schema"] != 1.0 {
				t.Fatalf("the schema is %v, %v", object["schema"], err)
			}
			found := map[string]bool{}
			jsonPaths(t, "", object, found)
			for key := range strings.FieldsSeq("warnings[] " + keys) {
				if !found[key] {
					t.Errorf("there is no %s", key)
				}
			}
		})
	}
}
