package namelist

import "testing"

func TestUnsuitableValueIsAnErrorThatSaysWhere(t *testing.T) {
	for _, c := range []struct{ key, values, remedy string }{
		{"rn_dt", "1800,5", "with a point"},
		{"rn_dt", ",5", "with a point"},
		{"rn_dt", "1 800", "several values"},
		{"nn_x", "2*1", "several values"},
		{"ln_x", "T F", "several values"},
		{"rn_dt", "'1800'", "a number"},
		{"rn_dt", "1800s", "a number"},
		{"rn_dt", "1_800", "a number"},
		{"rn_dt", "0x1p4", "a number"},
		{"rn_dt", "1e999", "a number"},
		{"rn_dt", ".true.", "a number"},
		{"nn_x", "10.", "whole number"},
		{"nn_x", "'1'", "whole number"},
		{"nn_x", "99999999999999999999", "whole number"},
		{"ln_x", "1", ".true. or .false."},
		{"ln_x", "fifty", ".true. or .false."},
		{"ln_x", "'T'", ".true. or .false."},
		{"cn_x", "word", "in quotes"},
	} {
		t.Run(c.key+"="+c.values, func(t *testing.T) {
			n := mustParse(t, "&g\n nn_a = 1\n "+c.key+" = "+c.values+"\n/")
			_, err := lookUpAsText(n, "g", c.key)
			expectMention(t, err, "cfg:3: "+c.key, c.remedy)
			expectValue(t, n, "g", "nn_a", "1")
		})
	}
}

func TestSubstringIsNotTakenForTheWholeString(t *testing.T) {
	_, _, err := mustParse(t, "&g cn_a = 'abcdef' cn_a(2:3) = 'xy' /").Text("g", "cn_a")
	expectMention(t, err, "cfg:1: cn_a(2:3)", "whole of cn_a")
}

func TestSliceCannotBeAskedFor(t *testing.T) {
	_, _, err := mustParse(t, "&g nn_a = 1, 2 /").Int("g", "nn_a(1:2)")
	expectMention(t, err, "one element")
}

func TestNilNamelistIsEmpty(t *testing.T) {
	var n *Namelist
	if n.HasGroup("g") {
		t.Error("it has a group")
	}
	for _, key := range []string{"ln_a", "nn_a", "rn_a", "cn_a"} {
		expectValue(t, n, "g", key, absent)
	}
}
