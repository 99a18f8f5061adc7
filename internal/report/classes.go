package report

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strconv"

	"soundbite/acoustic"
	"soundbite/internal/report/figure"
	"soundbite/matrix"
	"soundbite/results"
)

// scalePanels shows Sammon's maps of the classes, from each source that the run allows.
func scalePanels(run *results.Run) (panels []*panel) {
	const fewestClasses, mostClasses = 3, 60
	if score := run.Headline.Main(); score == nil || len(score.Classes) > mostClasses {
		return nil
	}
	captions := map[string]string{
		"confusions": "Classes that are taken for each other lie close.",
		"centres":    "Classes whose mean features are alike lie close.",
	}
	for _, from := range results.ScaleSources {
		scale, err := results.Scale(run, from)
		if err != nil || len(scale.Classes) < fewestClasses {
			continue // Such a run has no map; soundbite scale says why.
		}
		plane := figure.Plane{Names: scale.Classes, Points: scale.Plane.Points}
		panels = append(panels, &panel{Name: "map-" + from, Title: "Sammon's map, from " + from, Wide: plane.Width() == figure.Full, chart: plane,
			Caption: fmt.Sprintf("%s Stress %.4f, R² %.3f.", captions[from], scale.Plane.Stress, scale.Plane.R2)}, linePanel(scale))
	}
	return panels
}

func linePanel(scale *results.ClassScale) *panel {
	chart := figure.Ranking{Width: figure.Half, Axis: "Position"}
	for class, point := range scale.Line.Points {
		chart.Items = append(chart.Items, figure.Item{Name: scale.Classes[class], Value: point[0], Text: strconv.FormatFloat(point[0], 'f', 3, 64)})
	}
	slices.SortStableFunc(chart.Items, byFallingValue)
	return &panel{Name: "scale-" + scale.From, Title: "A scale, from " + scale.From, Table: scale.Table(), chart: chart,
		Caption: fmt.Sprintf("The same in one dimension. Stress %.4f, R² %.3f.", scale.Line.Stress, scale.Line.R2)}
}

// Spectrogram is one clip of a class.
type Spectrogram struct {
	Class string
	// Decibels is what acoustic.Spectrogram returns.
	Decibels matrix.Dense
}

const decibelsShown = 70

func spectrogramPanel(spectrograms []Spectrogram) *panel {
	gallery := figure.Gallery{Bottom: "0", Top: fmt.Sprintf("%d kHz", acoustic.SampleRate/2000)}
	framesASecond := float64(acoustic.Frames(acoustic.MinSamples+acoustic.SampleRate) - 1)
	for _, s := range spectrograms {
		if len(s.Decibels.Data) > 0 {
			extent := fmt.Sprintf("%.1f s", float64(s.Decibels.Rows)/framesASecond)
			gallery.Pictures = append(gallery.Pictures, figure.Picture{Title: s.Class, Extent: extent, PNG: heatImage(s.Decibels)})
		}
	}
	if gallery.Pictures == nil {
		return nil
	}
	return &panel{Name: "spectrograms", Title: "One clip of each class", Wide: true, chart: gallery,
		Caption: fmt.Sprintf("Spectrograms, from each clip's loudest point (yellow) down to %d dB below it (black).", decibelsShown)}
}

// heatImage draws time across and frequency upwards. A pixel shows the loudest value that it
// covers, so that a short crunch survives in a long clip.
func heatImage(decibels matrix.Dense) []byte {
	width, height := min(decibels.Rows, 400), min(decibels.Cols, 128)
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
