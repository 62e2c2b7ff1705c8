package cuda

import "unsafe"

// A Module is some kernels. A device loads it when it is first used.
type Module struct{ PTX string }

// A Kernel is a function of a module.
type Kernel struct {
	Module *Module
	Name   string
}

// Precise returns the kernel name32 if T is float32, and the kernel name64 if T is float64.
func Precise[T float32 | float64](m *Module, name string) Kernel {
	if SizeOf[T]() == 4 {
		return Kernel{m, name + "32"}
	}
	return Kernel{m, name + "64"}
}

// A Shape is the size of a launch: the blocks in its grid, and the threads in each block, in three dimensions.
type Shape struct{ Grid, Block [3]int }

// BlockThreads is the size of the blocks of [Threads]. It repeats block_threads of device.cuh.
const BlockThreads = 256

// Threads returns a shape with at least n threads in a row.
func Threads(n int) Shape {
	blocks := max(1, (n+BlockThreads-1)/BlockThreads)
	return Shape{Grid: [3]int{blocks, 1, 1}, Block: [3]int{BlockThreads, 1, 1}}
}

// Launch starts a kernel. The struct that the kernel takes must have the layout of args.
func Launch[A any](c *Calls, s Stream, k Kernel, shape Shape, args A) {
	const keyEnd, keyBuffer, keyBufferSize = 0, 1, 2 // These are CU_LAUNCH_PARAM_END and the like.
	const sharedBytes, noParameterList = 0, 0
	function := c.function(k)

	// The list of keys and values points into its own struct. Passing the struct to the driver keeps it off the
	// stack, so those addresses stay valid.
	extra := &struct {
		list [5]uintptr
		size uintptr
		args A
	}{size: unsafe.Sizeof(args), args: args}
	extra.list = [...]uintptr{
		keyBuffer, uintptr(unsafe.Pointer(&extra.args)),
		keyBufferSize, uintptr(unsafe.Pointer(&extra.size)),
		keyEnd,
	}
	grid, block := shape.Grid, shape.Block
	c.call(cuLaunchKernel, function,
		uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]),
		uintptr(block[0]), uintptr(block[1]), uintptr(block[2]),
		sharedBytes, uintptr(s), noParameterList, uintptr(unsafe.Pointer(extra)))
}

// function returns the driver's handle of a kernel. It loads the kernel's module if need be.
func (c *Calls) function(k Kernel) uintptr {
	c.loading.Lock()
	defer c.loading.Unlock()
	function := c.kernels[k]
	if function != 0 {
		return function
	}
	module := c.modules[k.Module]
	if module == 0 {
		module = c.create(cuModuleLoadData, cuModuleUnload, uintptr(unsafe.Pointer(cString(k.Module.PTX))))
		c.modules[k.Module] = module
	}
	c.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&function)), module, uintptr(unsafe.Pointer(cString(k.Name))))
	c.kernels[k] = function
	return function
}
