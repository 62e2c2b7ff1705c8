package hdf5

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"
)

// readRoot returns an open file, and its root group with the objects in that.
func readRoot(t *testing.T, name string) (f *File, objects []*Object) {
	data, err := os.ReadFile("../netcdf/testdata/" + name + ".nc")
	if err != nil {
		t.Fatal(err)
	}
	f, err = Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	read := func(address int64) {
		o, err := f.Object(address)
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, o)
	}
	read(f.Root)
	for _, link := range objects[0].Links {
		if link.Address != NoAddress {
			read(link.Address)
		}
	}
	return f, objects
}

func describe(objects []*Object) (lines []string) {
	for _, o := range objects {
		lines = append(lines, fmt.Sprint(o.Attrs, o.Links, o.Dataset))
	}
	return lines
}

func TestObjectsStayUnchangedWhenTheNextFileIsRead(t *testing.T) {
	for _, name := range []string{"earliest", "headers", "links", "filters_h5py", "shared_messages"} {
		f, objects := readRoot(t, name)
		want := describe(objects)
		// The next file need not get this scratch, nor fill it, so all of it is overwritten here too.
		clear(f.reader.scratch.memory[:])
		f.Close()
		next, _ := readRoot(t, "hdf5_2")
		if got := describe(objects); !slices.Equal(got, want) {
			t.Errorf("the objects of %s have changed from\n%q\nto\n%q", name, want, got)
		}
		next.Close()
	}
}
