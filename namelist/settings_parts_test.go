package namelist_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func TestRegionsAndLayersInEveryForm(t *testing.T) {
	ninoBox := domain.LonLatBox{West: -170, East: -120, South: -5, North: 5}
	nino := namelist.Settings{Region: namelist.Regions{{Name: "nino", LonLat: &ninoBox}}}
	byIndex := namelist.Settings{Region: namelist.Regions{{Name: "a", Index: domain.Box{I0: 1, I1: 5, J0: 2, J1: 3}}}}
	threeLayers := namelist.Settings{Layers: namelist.Layers{Tops: []float64{0, 700, 2000}}}
	ranges := namelist.Settings{Layers: namelist.Layers{Ranges: []namelist.DepthRange{
		{Top: 0, Bottom: 700}, {Top: 0.5, ToFloor: true},
	}}}
	for text, want := range map[string]namelist.Settings{
		"layers: 0-700,0.5-":                                ranges,
		"layers: [0 - 700, 0.5-]":                           ranges,
		"layers: [0-7e2, 0.5-bottom]":                       ranges,
		"region: nino=-170,-120,-5,5":                       nino,
		"region: ['nino = -170, -120, -5, 5']":              nino,
		"region: {nino: [-170, -120, -5, 5]}":               nino,
		"region: {nino: {lat: [-5, 5], lon: [-170, -120]}}": nino,
		"region: {a: {i: [2, 5], j: [3, 3]}}":               byIndex,
		"layers: 0,700,2000":                                threeLayers,
		"layers: [700, 2e3]":                                threeLayers,
		"layers: levels":                                    {Layers: namelist.Layers{Levels: true}},
	} {
		if got, err := namelist.ParseSettings([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestBadRegionsAndLayersAreRefusedWithARemedy(t *testing.T) {
	for text, want := range map[string]string{
		"region: 0,10,0,10":                        "NAME=LON0",
		"region: a=0,10,0":                         "NAME=LON0",
		"region: a=0,nan,0,10":                     "NAME=LON0",
		"region: a=-5,5,-170,-120":                 "south edge first",
		"region: a=10,10,0,5":                      "0,360 for all",
		"region: {a: {i: [0, 5], j: [1, 2]}}":      "counting from 1",
		"region: {a: {lon: [0, 5], j: [1, 2]}}":    "counting from 1",
		"region: {a: {lon: [0], lat: [5, 1, 20]}}": "counting from 1",
		"layers: [700, 300]":                       "increasing depths",
		"layers: [0, 5, 5]":                        "increasing depths",
		"layers: 700-0":                            "top first",
		"layers: 700-700":                          "top first",
		"layers: 0-700,0-700":                      "once",
		"layers: 0,700,0-2000":                     "only ranges",
		"layers: 0-700m":                           "only ranges",
		"layers: 0-700,-2000":                      "only ranges",
		"layers: -10":                              "increasing depths",
	} {
		if _, err := namelist.ParseSettings([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestTooManyLayersAreRefusedWithACountThatIsAllowed(t *testing.T) {
	depths := "1"
	for depth := 2; depth <= 255; depth++ {
		depths += fmt.Sprint(",", depth)
	}
	for _, text := range []string{depths, "0," + depths} {
		if layers, err := namelist.ParseLayers(text); err != nil || layers.Count() != 256 {
			t.Errorf("got %d layers and the error %v, want 256 layers", layers.Count(), err)
		}
		const want = "layers has 256 depths after 0; give up to 255"
		if _, err := namelist.ParseLayers(text + ",256"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
