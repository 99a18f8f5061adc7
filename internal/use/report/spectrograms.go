package report

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"

	"soundbite/acoustic"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
	"soundbite/matrix"
)

// Spectrogram is one clip of a class.
type Spectrogram struct {
	Class string
	// Decibels is what acoustic.Spectrogram returns.
	Decibels matrix.Dense
}

const decibelsShown = 70

var spectrogramTop = fmt.Sprintf("%d kHz", acoustic.SampleRate/2000)

func spectrogramPanel(spectrograms []Spectrogram) layout.Panel {
	gallery := figure.Gallery{Bottom: "0", Top: spectrogramTop}
	framesASecond := float64(acoustic.Frames(acoustic.MinSamples+acoustic.SampleRate) - 1)
	for _, s := range spectrograms {
		if len(s.Decibels.Data) > 0 {
			extent := fmt.Sprintf("%.1f s", float64(s.Decibels.Rows)/framesASecond)
			picture := figure.Picture{Title: s.Class, Extent: extent, PNG: heatImage(s.Decibels, 400)}
			gallery.Pictures = append(gallery.Pictures, picture)
		}
	}
	if gallery.Pictures == nil {
		return layout.Panel{}
	}
	return layout.Panel{
		Name: "spectrograms", Title: "One clip of each class", Wide: true, Chart: gallery,
		Caption: fmt.Sprintf("Spectrograms, from each clip's loudest point (yellow) down to %d dB below it (black).",
			decibelsShown),
	}
}

// heatImage draws time across and frequency upwards. A pixel shows the loudest value that it
// covers, so that a short crunch survives in a long clip.
func heatImage(decibels matrix.Dense, mostColumns int) []byte {
	width, height := min(decibels.Rows, mostColumns), min(decibels.Cols, 128)
	picture := image.NewPaletted(image.Rect(0, 0, width, height), heatPalette())
	floor := slices.Max(decibels.Data) - decibelsShown
	for frame := range decibels.Rows {
		for bin, level := range decibels.Row(frame) {
			pixel := &picture.Pix[picture.PixOffset(frame*width/decibels.Rows, height-1-bin*height/decibels.Cols)]
			*pixel = max(*pixel, uint8(max(0, level-floor)/decibelsShown*float32(len(picture.Palette)-1)))
		}
	}
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture) // It has pixels, and a Buffer does not fail.
	return file.Bytes()
}

// heatPalette grows steadily lighter, so that it also prints in grey.
func heatPalette() (palette color.Palette) {
	const between = 10
	stops := [][3]int{{4, 4, 16}, {72, 20, 116}, {180, 54, 120}, {250, 136, 90}, {252, 248, 180}}
	for i, to := range stops[1:] {
		for step := range between {
			mix := func(k int) uint8 { return uint8(stops[i][k] + (to[k]-stops[i][k])*step/between) }
			palette = append(palette, color.RGBA{mix(0), mix(1), mix(2), 255})
		}
	}
	return palette
}
