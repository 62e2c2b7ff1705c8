package main

import (
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/command/demo"
)

type demoCommand struct {
	Dir     string `arg:"" help:"A new or empty directory."`
	Size    string `default:"48x36x12" help:"Columns, rows and levels."`
	Leak    bool   `help:"Add a heat leak, for check and locate to find."`
	Records int    `default:"6" help:"Number of snapshots to write."`
	Steps   int    `default:"5" help:"Days from one snapshot to the next."`

	Format  *string `placeholder:"table|json" help:"How to print (default: table)."`
	Threads *int    `placeholder:"N" help:"Number of threads (default: all cores)."`
	Backend *string `placeholder:"auto|go|simd|cuda" help:"${demo_backend}"`

	Files   demo.Files  `group:"Storage" default:"all" placeholder:"all|budget|contents" help:"${files}"`
	Float32 bool        `group:"Storage" name:"float32" help:"Round the output to float32."`
	Deflate int         `group:"Storage" placeholder:"LEVEL" help:"Compress the files, at a level from 1 to 9."`
	Chunks  demo.Chunks `group:"Storage" default:"level" placeholder:"level|record|library|classic" help:"${chunks}"`
	Tiles   string      `group:"Storage" default:"1x1" help:"Split the output into one file for each of these ranks."`
}

func (c *demoCommand) Run(s *session) error {
	size, err := demo.ParseSize(c.Size)
	if err != nil {
		return err
	}
	tiles, err := demo.ParseTiles(c.Tiles)
	if err != nil {
		return err
	}
	if err := s.configure(&commonFlags{Format: c.Format, Threads: c.Threads, Backend: c.Backend}); err != nil {
		return err
	}
	options := demo.Options{
		Size:    size,
		Records: c.Records,
		Steps:   c.Steps,
		Leak:    c.Leak,
		Threads: s.Threads,
		Backend: hsb.Backend(s.Backend),
		Files:   c.Files,
		Storage: demo.Storage{Float32: c.Float32, Deflate: c.Deflate, Chunks: c.Chunks, Tiles: tiles},
	}
	if s.progress != nil {
		options.Progress = s.progress.Update
	}
	summary, err := demo.Run(s.ctx, c.Dir, options)
	s.clearProgress()
	if err != nil {
		return err
	}
	show(s, summary, demo.WriteSummary)
	return nil
}
