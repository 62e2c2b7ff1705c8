package cuda

import "unsafe"

// A Module is some kernels. A device loads it when it is first used.
type Module struct{ PTX string }

// A Kernel is a function of a module.
type Kernel struct {
	Module *Module
	Name   string
}

// Precise returns the one of a pair of kernels, name32 and name64, that takes T.
func Precise[T float32 | float64](m *Module, name string) Kernel {
	if SizeOf[T]() == 4 {
		return Kernel{m, name + "32"}
	}
	return Kernel{m, name + "64"}
}

// A Shape is the size of a launch, in three dimensions.
type Shape struct{ Grid, Block [3]int }

// BlockThreads is the size of the blocks of [Threads], as device.cuh has it.
const BlockThreads = 256

// Threads returns a shape with at least n threads in a row.
func Threads(n int) Shape {
	return Shape{[3]int{max(1, (n+BlockThreads-1)/BlockThreads), 1, 1}, [3]int{BlockThreads, 1, 1}}
}

// Launch starts a kernel, whose struct has the layout of args.
func Launch[A any](c *Calls, s Stream, k Kernel, shape Shape, args A) {
	const bufferPointer, bufferSize, end = 1, 2, 0
	function, g, b := c.function(k), shape.Grid, shape.Block
	// Passing this to the driver keeps it off the stack, so its addresses hold.
	p := &struct {
		extra [5]uintptr
		size  uintptr
		args  A
	}{size: unsafe.Sizeof(args), args: args}
	p.extra = [...]uintptr{bufferPointer, uintptr(unsafe.Pointer(&p.args)), bufferSize, uintptr(unsafe.Pointer(&p.size)), end}
	c.call(cuLaunchKernel, function, uintptr(g[0]), uintptr(g[1]), uintptr(g[2]), uintptr(b[0]), uintptr(b[1]), uintptr(b[2]),
		0, uintptr(s), 0, uintptr(unsafe.Pointer(p)))
}

func (c *Calls) function(k Kernel) uintptr {
	c.loading.Lock()
	defer c.loading.Unlock()
	function := c.kernels[k]
	if function != 0 {
		return function
	}
	if c.modules[k.Module] == 0 {
		c.modules[k.Module] = c.create(cuModuleLoadData, cuModuleUnload, uintptr(unsafe.Pointer(cString(k.Module.PTX))))
	}
	c.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&function)), c.modules[k.Module], uintptr(unsafe.Pointer(cString(k.Name))))
	c.kernels[k] = function
	return function
}
