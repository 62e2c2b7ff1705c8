//go:build linux

package served

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// serve stands in for Python. It holds a variable of 2 by 4 bytes, and returns that as the command sees it.
func serve(t *testing.T, chunk []int, give func(request) (values []byte, failure string)) *store.Var {
	folder := t.TempDir()
	listener, err := net.Listen("unix", filepath.Join(folder, "socket"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			answerAll(conn, give)
		}
	}()
	dims := []store.Dim{{Name: "y", Len: 2}, {Name: "x", Len: 4}}
	text, _ := json.Marshal(header{Variables: []variable{{Name: "v", Type: store.Uint8, Dims: dims, Chunk: chunk}}})
	path := filepath.Join(folder, "a.nc")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	dataset, err := Beside(store.Format{}, folder).Open(path, store.NewPool())
	if err != nil {
		t.Fatal(err)
	}
	return dataset.Var("v")
}

func answerAll(conn net.Conn, give func(request) ([]byte, string)) {
	defer func() { _ = conn.Close() }()
	for requests := bufio.NewReader(conn); ; {
		var r request
		if line, err := requests.ReadBytes('\n'); err != nil || json.Unmarshal(line, &r) != nil {
			return
		}
		values, failure := give(r)
		if failure != "" {
			_ = binary.Write(conn, binary.LittleEndian, answer{Length: -int64(len(failure))})
			_, _ = conn.Write([]byte(failure))
			return
		}
		address := uint64(uintptr(unsafe.Pointer(&values[0])))
		_ = binary.Write(conn, binary.LittleEndian, answer{Length: int64(len(values)), Address: address})
		if isCopied, _ := requests.ReadByte(); isCopied == 0 {
			_, _ = conn.Write(values)
		}
		runtime.KeepAlive(values)
	}
}

func TestValuesArriveByCopyAndBySocket(t *testing.T) {
	defer func(usual int) { parentID = usual }(parentID)
	all := []byte{1, 2, 3, 4, 5, 6, 7, 8}
	give := func(r request) ([]byte, string) {
		if r.Start != nil {
			return all[4*r.Start[0]:][:4], ""
		}
		return all[r.Offset:][:r.Length], ""
	}
	const noProcess = -1
	for _, parentID = range []int{os.Getpid(), noProcess} {
		for _, chunk := range [][]int{nil, {1, 4}} {
			got, err := serve(t, chunk, give).Floats()
			if err != nil || !slices.Equal(got, []float64{1, 2, 3, 4, 5, 6, 7, 8}) {
				t.Errorf("parent %d, chunks of %v: got %v and the error %v", parentID, chunk, got, err)
			}
		}
	}
}

func TestABadAnswerIsAnError(t *testing.T) {
	for want, give := range map[string]func(request) ([]byte, string){
		"the store is gone": func(request) ([]byte, string) { return nil, "the store is gone" },
		"has 3 bytes":       func(request) ([]byte, string) { return make([]byte, 3), "" },
	} {
		if _, err := serve(t, []int{1, 4}, give).Floats(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}
