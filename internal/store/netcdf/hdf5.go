package netcdf

/*
#include <hdf5.h>

enum { max_rank = 6, max_filters = 8 };

// dataset_info is the C twin of hdf5Dataset.
typedef struct {
	int ordinary, contiguous, big_endian, rank, filters, fills;
	double fill;
	size_t element_size;
	haddr_t address; // of the data if contiguous, else of the object header
	hsize_t shape[max_rank];
	int filter[max_filters];
} dataset_info;

// open_again opens a file that libnetcdf has open. HDF5 requires both to close it in the same way, so
// this tries each way that libnetcdf may have chosen.
static hid_t open_again(const char *path) {
	hid_t access = H5Pcreate(H5P_FILE_ACCESS), file = -1;
	H5F_close_degree_t degrees[] = {H5F_CLOSE_WEAK, H5F_CLOSE_SEMI};
	for (int i = 0; i < 2 && file < 0; i++) {
		H5Pset_fclose_degree(access, degrees[i]);
		file = H5Fopen(path, H5F_ACC_RDONLY, access);
	}
	H5Pclose(access);
	return file;
}

// plain_addresses reports whether the file's addresses are 8-byte offsets from the file's start.
static int plain_addresses(hid_t file) {
	hid_t creation = H5Fget_create_plist(file);
	size_t address_size = 0, length_size = 0;
	hsize_t user_block = 1;
	H5Pget_sizes(creation, &address_size, &length_size);
	H5Pget_userblock(creation, &user_block);
	H5Pclose(creation);
	return address_size == 8 && length_size == 8 && user_block == 0;
}

// header_address returns the address of a dataset's object header, or HDF5's undefined address for a soft or
// external link.
static haddr_t header_address(hid_t file, const char *name) {
	haddr_t address = HADDR_UNDEF;
#if H5_VERSION_GE(1, 12, 0)
	H5L_info2_t link;
	if (H5Lget_info2(file, name, &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD)
		H5VLnative_token_to_addr(file, link.u.token, &address);
#else
	H5L_info_t link;
	if (H5Lget_info(file, name, &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD)
		address = link.u.address;
#endif
	return address;
}

static int exists(hid_t file, const char *name) { return H5Lexists(file, name, H5P_DEFAULT) > 0; }

// standard reports whether a type is IEEE's, or an integer that uses all its bits.
// libnetcdf calls any float of 4 bytes NC_FLOAT, and has HDF5 convert it.
static int standard(hid_t type) {
	hid_t known[] = {
		H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_IEEE_F64BE,
		H5T_STD_I8LE, H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE,
		H5T_STD_I8BE, H5T_STD_I16BE, H5T_STD_I32BE, H5T_STD_I64BE,
		H5T_STD_U8LE, H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE,
		H5T_STD_U8BE, H5T_STD_U16BE, H5T_STD_U32BE, H5T_STD_U64BE,
	};
	for (size_t i = 0; i < sizeof known / sizeof *known; i++)
		if (H5Tequal(type, known[i]) > 0) return 1;
	return 0;
}

// describe returns 0 if it cannot even find the shape of the dataset.
static int describe(hid_t file, const char *name, dataset_info *d) {
	hid_t set = H5Dopen2(file, name, H5P_DEFAULT);
	if (set < 0) return 0;
	d->address = header_address(file, name);
	hid_t creation = H5Dget_create_plist(set), space = H5Dget_space(set), type = H5Dget_type(set);

	H5D_layout_t layout = H5Pget_layout(creation);
	d->contiguous = layout == H5D_CONTIGUOUS;
	// There is no offset if the data are unwritten or external. Behind a link, it may be into another file.
	if (d->contiguous && d->address != HADDR_UNDEF) d->address = H5Dget_offset(set);
	d->big_endian = H5Tget_order(type) == H5T_ORDER_BE;
	d->element_size = H5Tget_size(type);
	d->rank = H5Sget_simple_extent_ndims(space);
	d->filters = H5Pget_nfilters(creation);
	H5D_fill_time_t when = H5D_FILL_TIME_NEVER;
	H5Pget_fill_time(creation, &when);
	d->fills = when != H5D_FILL_TIME_NEVER && H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &d->fill) >= 0;
	int ok = d->rank >= 0 && d->rank <= max_rank && H5Sget_simple_extent_dims(space, d->shape, NULL) >= 0;
	d->ordinary = (d->contiguous || layout == H5D_CHUNKED) && d->address != HADDR_UNDEF && standard(type) &&
		d->filters >= 0 && d->filters <= max_filters;
	if (!d->ordinary) d->filters = 0;
	for (int i = 0; i < d->filters; i++) {
		size_t parameters = 1;
		unsigned first = 0;
		d->filter[i] = H5Pget_filter2(creation, i, NULL, &parameters, &first, 0, NULL, NULL);
		if (d->filter[i] == H5Z_FILTER_SHUFFLE && first != d->element_size) d->ordinary = 0;
	}
	H5Tclose(type);
	H5Sclose(space);
	H5Pclose(creation);
	H5Dclose(set);
	return ok;
}
*/
import "C"

// These are HDF5's numbers for the filters that can be undone without HDF5.
const (
	filterDeflate = C.H5Z_FILTER_DEFLATE
	filterShuffle = C.H5Z_FILTER_SHUFFLE
)

// An hdf5File is a NetCDF-4 file as HDF5 sees it. It is opened when it is first needed. Its methods run on the
// library's thread.
type hdf5File struct {
	id             C.hid_t // negative if the file could not be opened, or is closed
	tried          bool    // whether id has been set
	plainAddresses bool    // whether addresses are 8-byte offsets from the start of the file
}

// An hdf5Dataset says how HDF5 stores a variable.
type hdf5Dataset struct {
	ordinary    bool // whether it holds standard numbers, at plain addresses in this file
	contiguous  bool
	bigEndian   bool
	elementSize int   // [bytes]
	address     int64 // of the data if it is contiguous, and otherwise of the object header
	shape       []int
	filters     []int // in the order in which they were applied
	fills       bool  // whether HDF5 gives a value to what was never written
	fill        float64
}

// describe asks HDF5 how a variable is stored. It reports false if HDF5 cannot tell.
func (h *hdf5File) describe(path, variable string) (hdf5Dataset, bool) {
	if !h.tried {
		h.tried = true
		h.id = C.open_again(cText(path))
		h.plainAddresses = h.id >= 0 && C.plain_addresses(h.id) != 0
	}
	if h.id < 0 {
		return hdf5Dataset{}, false
	}
	// A variable that shares its name with a dimension is stored under another name.
	if other := "_nc4_non_coord_" + variable; C.exists(h.id, cText(other)) != 0 {
		variable = other
	}
	var info C.dataset_info
	if found := C.describe(h.id, cText(variable), &info); found == 0 {
		return hdf5Dataset{}, false
	}
	dataset := hdf5Dataset{
		ordinary:    h.plainAddresses && info.ordinary != 0,
		contiguous:  info.contiguous != 0,
		bigEndian:   info.big_endian != 0,
		elementSize: int(info.element_size),
		address:     int64(info.address),
		fills:       info.fills != 0,
		fill:        float64(info.fill),
	}
	for _, length := range info.shape[:info.rank] {
		dataset.shape = append(dataset.shape, int(length))
	}
	for _, filter := range info.filter[:info.filters] {
		dataset.filters = append(dataset.filters, int(filter))
	}
	return dataset, true
}

// close closes the file, and keeps describe from opening it again.
func (h *hdf5File) close() {
	if h.tried && h.id >= 0 {
		C.H5Fclose(h.id)
	}
	h.tried = true
	h.id = -1
}
