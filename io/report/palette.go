package report

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"
)

// withPalette returns a picture in its 256 most common colours, which halves the size of its PNG file.
// The other colours are those of smoothed edges, and each becomes the nearest that is kept. A run of one
// colour counts as the square of its length, so that the shades of a colour bar come before any edge.
func withPalette(picture image.Image) image.Image {
	const mostColours = 256
	full, isRGBA := picture.(*image.RGBA)
	if !isRGBA {
		return picture
	}
	box := full.Bounds()
	counts := map[color.RGBA]int{}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; {
			c, start := full.RGBAAt(x, y), x
			for x < box.Max.X && full.RGBAAt(x, y) == c {
				x++
			}
			counts[c] += (x - start) * (x - start)
		}
	}
	common := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B))
	})
	var palette color.Palette
	for _, c := range common[:min(len(common), mostColours)] {
		palette = append(palette, c)
	}
	nearest := map[color.RGBA]uint8{}
	for _, c := range common {
		nearest[c] = uint8(palette.Index(c))
	}

	reduced := image.NewPaletted(box, palette)
	last, index := common[0], nearest[common[0]]
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if c := full.RGBAAt(x, y); c != last {
				last, index = c, nearest[c]
			}
			reduced.SetColorIndex(x, y, index)
		}
	}
	return reduced
}
