package main_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"soundbite"
	"soundbite/internal/testenv"
)

// The planted corpora are synthetic. A clip is a few bands of noise that swell and fade: one band tells its label,
// one its side, which is a second target, one its speaker, and one is its own.
const (
	clipSeconds = 0.6
	clipSamples = int(clipSeconds * soundbite.SampleRate)
	// A speaker has few ordinary clips, so that runs are quick and a leak is learnt by heart. But --adapt needs 10,
	// --group file joins some clips, and a block of time must have more than one.
	fewTakes, manyTakes = 4, 12
)

var (
	trainingSpeakers = []int{0, 1, 2, 3, 4, 5}
	develSpeakers    = []int{4, 5}
	testSpeakers     = []int{6, 7}
)

// The takes that only some kinds of corpus have.
const (
	unlabelledTake = manyTakes + iota
	silentTake
	unwantedTake
	repeatedTake
	damagedTake
)

type plantedClip struct {
	speaker, take int
	// targets holds the 0 or 1 that the corpus gives for "label" and for "side".
	targets map[string]int
	file    string
	start   float64
}

func plantedTargets(take int) map[string]int {
	return map[string]int{"label": take % 2, "side": take / 2 % 2}
}

// addBand adds noise around a frequency in Hz.
func addBand(samples []float32, random *rand.Rand, frequency, level float64) {
	const radius = 0.96
	angle := 2 * math.Pi * frequency / soundbite.SampleRate
	gain := level * math.Sin(angle) * math.Sqrt(1-radius)
	var last, before float64
	for i := range samples {
		last, before = random.NormFloat64()+2*radius*math.Cos(angle)*last-radius*radius*before, last
		samples[i] += float32(gain * last)
	}
}

// plantedSound depends on the speaker and the take alone.
func plantedSound(speaker, take int) []float32 {
	samples := make([]float32, clipSamples)
	switch take {
	case silentTake:
		return samples
	case repeatedTake:
		speaker = 0
	}
	random, targets := rand.New(rand.NewPCG(uint64(speaker), uint64(take))), plantedTargets(take)
	addBand(samples, random, []float64{350, 3000}[targets["label"]], 0.05)
	addBand(samples, random, []float64{900, 6000}[targets["side"]], 0.05)
	addBand(samples, random, 1300+100*float64(speaker), 0.01)
	addBand(samples, random, 200+7000*random.Float64(), 0.01)
	pace, phase := 2*math.Pi*(6+2*random.Float64())/soundbite.SampleRate, 2*math.Pi*random.Float64()
	for i := range samples {
		samples[i] *= float32(1 + 0.8*math.Sin(pace*float64(i)+phase))
	}
	return samples
}

// addOwnRoom adds a faint background, and a gap in which it is heard. That shows the clip to be a recording of its own.
func addOwnRoom(samples []float32, speaker, take int) {
	if take == silentTake || take == repeatedTake {
		return
	}
	clear(samples[clipSamples*2/5 : clipSamples*3/5])
	random := rand.New(rand.NewPCG(uint64(take), uint64(speaker)+100))
	for range 4 {
		addBand(samples, random, 200+7000*random.Float64(), 0.001)
	}
}

// plantedCorpus is a corpus of the kinds that a command's values name.
type plantedCorpus struct {
	kinds values
	takes int
	clips []plantedClip
}

func newPlantedCorpus(kinds values) plantedCorpus {
	speakers := trainingSpeakers
	if kinds.has("[test rows]", "[a test corpus]") {
		speakers = slices.Concat(speakers, testSpeakers)
	}
	corpus := plantedCorpus{kinds: kinds, takes: fewTakes}
	if kinds.has("--adapt", "--group file", "time:") {
		corpus.takes = manyTakes
	}
	for _, speaker := range speakers {
		for take := range corpus.takes {
			corpus.add(speaker, take)
		}
		corpus.addOddTakes(speaker)
	}
	return corpus
}

func (c *plantedCorpus) addOddTakes(speaker int) {
	if c.kinds.has("[unlabelled rows]") {
		c.add(speaker, unlabelledTake)
	}
	if c.kinds.has("[clips without signal]") && speaker%4 == 0 {
		c.add(speaker, silentTake)
	}
	if c.kinds.has("[rows to leave out]") {
		c.add(speaker, unwantedTake)
	}
	if c.kinds.has("[a repeated clip]") && speaker < 2 {
		c.add(speaker, repeatedTake)
	}
	if c.kinds.has("[a damaged file]") && speaker%8 == 0 {
		c.add(speaker, damagedTake)
	}
}

func site(speaker int) string { return []string{"north", "south", "west"}[speaker/2%3] }

func (c *plantedCorpus) add(speaker, take int) {
	clip := plantedClip{speaker: speaker, take: take, targets: plantedTargets(take)}
	clip.file = fmt.Sprintf("%s_%02d_%02d.wav", site(speaker), speaker, len(c.clips))
	if c.kinds.has("[segments]") {
		clip.file = fmt.Sprintf("%s_%02d.wav", site(speaker), speaker)
		for _, earlier := range c.clips {
			if earlier.file == clip.file {
				clip.start += clipSeconds
			}
		}
	}
	c.clips = append(c.clips, clip)
}

// shuffle deals each speaker's targets to their ordinary clips at random, so that the audio says nothing of them.
func (c plantedCorpus) shuffle(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for first, clip := range c.clips {
		if clip.take == 0 {
			own := c.clips[first : first+c.takes]
			random.Shuffle(c.takes, func(i, j int) { own[i].targets, own[j].targets = own[j].targets, own[i].targets })
		}
	}
}

// find returns the clip in which a row of predictions starts.
func (c plantedCorpus) find(prediction row) (plantedClip, bool) {
	start, _ := strconv.ParseFloat(prediction["start"], 64) // a whole file may have none
	for _, clip := range slices.Backward(c.clips) {
		if filepath.Base(prediction["file"]) == clip.file && clip.start < start+0.001 {
			return clip, true
		}
	}
	return plantedClip{}, false
}

func secondsText(seconds float64) string { return strconv.FormatFloat(seconds, 'f', 1, 64) }

func (c plantedCorpus) row(clip plantedClip) row {
	label, side := clip.targets["label"], clip.targets["side"]
	cells := row{
		"file": "audio/" + clip.file, "site": site(clip.speaker), "age": strconv.Itoa(20 + 7*clip.speaker%30),
		"wanted": "yes", "session": fmt.Sprint("session", clip.speaker),
	}
	for _, target := range targetsOf(c.kinds) { // as the clips of a unit must share their label
		cells["session"] += fmt.Sprint("-", clip.targets[target])
	}
	names := []string{"0", "1"}
	if c.kinds.has("[labels in words]") {
		names = []string{"off", "on"}
	}
	cells["label"], cells["side"] = names[label], names[side]
	switch clip.take {
	case unlabelledTake:
		cells["label"], cells["side"] = "?", "?"
	case unwantedTake:
		cells["wanted"] = "no"
	}
	switch speaker := fmt.Sprint("voice", clip.speaker); {
	case c.kinds.has("[speakers under another name]"):
		cells["talker"] = speaker
	case !c.kinds.has("[unnamed speakers]", "[a speaker a file]"):
		cells["speaker"] = speaker
	}
	if c.kinds.has("[segments]") {
		cells["start"], cells["end"] = secondsText(clip.start), secondsText(clip.start+clipSeconds)
	}
	if c.kinds.has("[devel rows]", "[test rows]") {
		cells["partition"] = c.partition(clip.speaker)
	}
	return cells
}

func (c plantedCorpus) partition(speaker int) string {
	switch {
	case slices.Contains(testSpeakers, speaker):
		return "test"
	case slices.Contains(develSpeakers, speaker) && c.kinds.has("[devel rows]"):
		return "devel"
	}
	return "train"
}

// write puts the corpus into a folder, and returns the argument that names it there.
func (c plantedCorpus) write(t *testing.T, dir string) string {
	t.Helper()
	tables, recordings := map[string][]row{}, map[string][]float32{}
	for _, clip := range c.clips {
		cells, table := c.row(clip), "corpus.csv"
		switch {
		case c.kinds.has("[a test corpus]") && slices.Contains(testSpeakers, clip.speaker):
			cells["file"], table = "test/"+clip.file, "test.csv"
		case c.kinds.has("[a folder]"):
			delete(cells, "site") // which the pattern gives
			table = "table.csv"
		}
		tables[table] = append(tables[table], cells)
		path := filepath.Join(dir, cells["file"])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
		if clip.take != damagedTake {
			sound := plantedSound(clip.speaker, clip.take)
			if c.kinds.has("[a speaker a file]", "[own rooms]") {
				addOwnRoom(sound, clip.speaker, clip.take)
			}
			recordings[path] = append(recordings[path], sound...)
		} else if !c.kinds.has("[segments]") { // a segment just lies past the end of its file
			require.NoError(t, os.WriteFile(path, []byte("RIFF, and then nothing"), 0o600))
		}
	}
	for path, samples := range recordings {
		testenv.WriteWAV(t, path, samples)
	}
	for name, rows := range tables {
		writeRows(t, filepath.Join(dir, name), rows)
	}
	writeRows(t, filepath.Join(dir, "features.csv"), c.features())
	if c.kinds.has("[a folder]") {
		return "audio"
	}
	return "corpus.csv"
}

// features returns a table with a row for each 50 ms, whose first two features follow what was planted.
func (c plantedCorpus) features() (rows []row) {
	const step = 0.05
	for _, clip := range c.clips {
		random, planted := rand.New(rand.NewPCG(uint64(clip.speaker), uint64(clip.take))), plantedTargets(clip.take)
		means := []float64{3 * float64(planted["label"]), 3 * float64(planted["side"]), random.NormFloat64()}
		for start := clip.start; start < clip.start+clipSeconds-step/2; start += step {
			cells := row{"file": clip.file, "start": fmt.Sprintf("%.2f", start), "end": fmt.Sprintf("%.2f", start+step)}
			for i, mean := range means {
				cells[fmt.Sprint("feature", i)] = fmt.Sprintf("%.3f", mean+0.3*random.NormFloat64())
			}
			rows = append(rows, cells)
		}
	}
	return rows
}

func writeRows(t *testing.T, path string, rows []row) {
	t.Helper()
	records := [][]string{slices.Sorted(maps.Keys(rows[0]))}
	for _, cells := range rows {
		var record []string
		for _, column := range records[0] {
			record = append(record, cells[column])
		}
		records = append(records, record)
	}
	var text strings.Builder
	require.NoError(t, csv.NewWriter(&text).WriteAll(records))
	require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o600))
}

// newSpeakers returns the clips of speakers whom no corpus above has. In its first half the label is 0 and the side
// is 1, and in its second half they are the other way round.
func newSpeakers(kinds values) plantedCorpus {
	const speaker, afterOddTakes = 8, 20
	corpus := plantedCorpus{kinds: kinds, takes: manyTakes}
	for i := range manyTakes / 2 {
		corpus.add(speaker, afterOddTakes+4*i+2)
	}
	corpus.addOddTakes(speaker)
	for i := range manyTakes / 2 {
		corpus.add(speaker, afterOddTakes+4*i+1)
	}
	return corpus
}

// newSpeakersFor returns new speakers' clips as a model that was trained with some values needs them.
func newSpeakersFor(trained values) plantedCorpus {
	corpus := newSpeakers(nil)
	if trained.has("[a speaker a file]") {
		corpus.kinds = values{"[own rooms]"}
	}
	if trained.has("--adapt cluster") { // which would take clips of just two sorts for two voices
		corpus.clips = nil
		for take := range manyTakes {
			corpus.add(8, take)
		}
	}
	return corpus
}
