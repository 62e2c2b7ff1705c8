package served

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A request asks for a box of a variable that has chunks, or else for some of its bytes. It is one line of JSON.
type request struct {
	Number       int
	Start, Count []int
	Offset       int64 // [bytes]
	Length       int   // [bytes]
}

// An answer says where the parent holds the bytes. This side replies whether it has copied them, and if not, they
// follow. A negative length is that of a message, which follows at once and says what went wrong.
type answer struct {
	Length  int64 // [bytes]
	Address uint64
}

// A parent is the process that holds the values. It is safe for concurrent use.
type parent struct {
	folder string

	mu   sync.Mutex
	idle []net.Conn
}

// ask fills dst with the answer to a request.
func (p *parent) ask(r request, dst []byte) error {
	conn, err := p.connect()
	if err == nil {
		r.Length = len(dst)
		err = exchange(conn, r, dst)
	}
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, conn)
	return nil
}

func (p *parent) connect() (net.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		conn := p.idle[last]
		p.idle = p.idle[:last]
		return conn, nil
	}
	folder, err := os.Open(p.folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }() // It was only looked at.
	// The folder's own path may be too long for the address of a socket.
	return net.Dial("unix", fmt.Sprintf("/proc/self/fd/%d/socket", folder.Fd()))
}

// exchange closes the connection if it fails.
func exchange(conn io.ReadWriteCloser, r request, dst []byte) (err error) {
	defer func() {
		if err != nil {
			_ = conn.Close() // The first error says more.
		}
	}()
	if err := json.NewEncoder(conn).Encode(r); err != nil {
		return err
	}
	var a answer
	if err := binary.Read(conn, binary.LittleEndian, &a); err != nil {
		return err
	}
	if a.Length < 0 {
		message, _ := io.ReadAll(io.LimitReader(conn, -a.Length)) // A part of it is better than none.
		return errors.New(string(message))
	}
	if a.Length != int64(len(dst)) {
		return fmt.Errorf("a block of it has %d bytes, where its type and shape call for %d", a.Length, len(dst))
	}
	isCopied := copyFromParent(dst, uintptr(a.Address))
	if err := binary.Write(conn, binary.LittleEndian, isCopied); err != nil || isCopied {
		return err
	}
	_, err = io.ReadFull(conn, dst)
	return err
}

// A values reads the values of one variable from the parent.
type values struct {
	parent *parent
	variable
}

// ReadAt copies straight from the parent's memory, where the system allows that.
func (v *values) ReadAt(dst []byte, offset int64) (int, error) {
	if v.Address != 0 && copyFromParent(dst, v.Address+uintptr(offset)) {
		return len(dst), nil
	}
	if err := v.parent.ask(request{Number: v.Number, Offset: offset}, dst); err != nil {
		return 0, err
	}
	return len(dst), nil
}

// Decode gives only the part of a chunk that is inside the array.
func (v *values) Decode(c store.Chunk, block *store.Block, _ *[]byte) error {
	start, count := c.Box()
	rank := len(v.Dims)
	size := int(store.Product(count[:rank]...)) * v.Type.Size()
	block.Shape, block.Data = count, slices.Grow(block.Data[:0], size)[:size]
	return v.parent.ask(request{Number: v.Number, Start: start[:rank], Count: count[:rank]}, block.Data)
}
