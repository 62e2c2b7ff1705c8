package main

import (
	"encoding/json"
	"strings"
	"testing"
)

// collectKeys enters the path of each key under a decoded JSON value, as in leaks.columns.i.
// A list is entered a second time, with "[]" after its path.
func collectKeys(t *testing.T, path string, value any, found map[string]bool) {
	found[path] = true
	switch v := value.(type) {
	case nil:
		t.Errorf("%s is null", path)
	case map[string]any:
		for key, inner := range v {
			collectKeys(t, strings.TrimPrefix(path+"."+key, "."), inner, found)
		}
	case []any:
		found[path+"[]"] = true
		for _, inner := range v {
			collectKeys(t, path, inner, found)
		}
	}
}

// keysByParent lists keys, with spaces between them, under the path of their parent.
// The outermost object has the path "".
type keysByParent map[string]string

var keysOfCommands = map[string]keysByParent{
	"run $RUN --layers 0,700": {
		"":           "records[]",
		"provenance": "files[] ranks backend",
		"records": `source time step region layer area_m2 volume_m3 mean_temperature mean_salinity
			heat_J salt_kg bgtemper bgheatco interval_start
			heat_residual_W_m2 salt_residual_g_m2_s volume_residual_mm_yr
			heat_uncertainty_W_m2 salt_uncertainty_g_m2_s volume_uncertainty_mm_yr`,
	},
	"inspect $RUN": {
		"":       "series[]",
		"series": "choices[] missing[]",
		"mesh":   "nx ny nz wet_cells area_m2 volume_m3",
	},
	"inspect $RUN/mesh_mask.nc": {"": "series[]", "mesh": "volume_m3"},
	"check $RUN": {
		"":                 "verdict causes[] not_checked[]",
		"quantities":       "first_failure span missing[]",
		"series.intervals": "inputs[] change residual uncertainty verdict",
	},
	"check $RUN/../bench_T": {"": "verdict causes[]"},
	"locate $RUN": {
		"":              "verdict leaks[] missing[]",
		"leaks":         "quantity interval_start interval_end columns[]",
		"leaks.columns": "i j lon lat residual",
	},
	"locate $RUN/../bench_T":              {"": "verdict leaks[]", "missing": "term why remedy certain"},
	"compare $RUN $RUN":                   {"": "same not_compared[]"},
	"compare $RUN $RUN/../gyre_qco_delay": {"": "same", "first_difference": "values[] fields[]"},
	"xios $RUN":                           {"": "files[] notes[]"},
	"demo d --size 12x10x4 --leak":        {"": "verdict drift", "quantities": "input residual", "leak": "columns"},
	"doctor":                              {"": "healthy", "backends": "name status"},
}

func TestJSONKeepsTheKeysThatScriptsDependOn(t *testing.T) {
	for line, wanted := range keysOfCommands {
		t.Run(line, func(t *testing.T) {
			text := expectExit(t, shell(t.TempDir(), "hsbdiag "+line+" --format json; test $? != 2"), exitOK, "")
			var object map[string]any
			if err := json.Unmarshal([]byte(text), &object); err != nil || object["schema"] != 1.0 {
				t.Fatalf("the schema is %v, %v", object["schema"], err)
			}
			found := map[string]bool{}
			collectKeys(t, "", object, found)
			if !found["warnings[]"] {
				t.Error("there is no list of warnings")
			}
			for parent, keys := range wanted {
				for key := range strings.FieldsSeq(keys) {
					if path := strings.TrimPrefix(parent+"."+key, "."); !found[path] {
						t.Errorf("there is no %s", path)
					}
				}
			}
		})
	}
}
