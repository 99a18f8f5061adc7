package browsertest

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

// markup is the name of a class. A page that took it for HTML would show another text.
const markup = `<b>Crisp</b> & "co"`

func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), testenv.Repo("bin", "soundbite"), args...)
	c.Dir, c.Env = dir, append(os.Environ(), "SOUNDBITE_CACHE="+filepath.Join(work, "cache"))
	return c
}

// run returns what the program prints.
func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	c := command(t, dir, args...)
	c.Stderr = &stderr
	out, err := c.Output()
	require.NoError(t, err, "%s", &stderr)
	return string(out)
}

// writeCorpus returns a manifest of the example's synthetic clips, with some further columns.
func writeCorpus(t *testing.T, columns ...string) string {
	example, err := os.ReadFile(testenv.Repo("examples", "eating", "manifest.csv"))
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 1))
	foods := []string{"No_Food", "Banana", "Haribo", "Nectarine", "Biscuit", "Apple", "Crisp"}
	records := [][]string{append([]string{"file", "speaker"}, columns...)}
	for _, row := range rowsOf(t, string(example)) {
		crunch := slices.Index(foods, row["label"])
		cells := map[string]string{
			"file": testenv.Repo("examples", "eating", row["file"]), "speaker": row["speaker"],
			"label": strings.Replace(row["label"], "Crisp", markup, 1), "speech_type": row["speech_type"],
			"eating": []string{"other", "eating"}[min(crunch, 1)], "crunch": strconv.Itoa(crunch),
			"session": row["speaker"] + " " + row["label"],
			// The site goes with the food, and these two with nothing.
			"site": []string{"home", "clinic", "canteen", "street"}[crunch/2],
			"coin": []string{"heads", "tails"}[random.IntN(2)], "age": strconv.Itoa(20 + random.IntN(50)),
		}
		records = append(records, lists.Map(records[0], func(column string) string { return cells[column] }))
	}
	var text strings.Builder
	require.NoError(t, csv.NewWriter(&text).WriteAll(records))
	return save(t, "corpus.csv", []byte(text.String()))
}

func save(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// rowsOf reads CSV by its header.
func rowsOf(t *testing.T, text string) (rows []map[string]string) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// toy is a small encoder with random weights.
var toy = []string{
	"--encoder", testenv.Repo("encoder", "whisper", "testdata", "small"), "--precision", "float32", "--augment", "0",
}

// model is trained by the first test that needs it.
type model struct {
	targets, flags []string
	once           sync.Once
}

var (
	foodModel    = &model{targets: []string{"label"}}
	targetsModel = &model{targets: []string{"label", "speech_type"}}
	numberModel  = &model{targets: []string{"crunch"}, flags: []string{"--regress"}}
	detector     = &model{targets: []string{"eating"}, flags: []string{"--positive", "eating", "--window", "3s"}}
)

func (m *model) path(t *testing.T) string {
	targets := strings.Join(m.targets, ",")
	path := filepath.Join(work, targets+".model")
	m.once.Do(func() {
		train := []string{"train", writeCorpus(t, m.targets...), "--target", targets, "--out", path}
		run(t, work, slices.Concat(train, toy, m.flags)...)
	})
	return path
}

// predict returns what the command prints for a file, which it knows by name alone, as the page does.
func (m *model) predict(t *testing.T, file string, flags ...string) string {
	t.Helper()
	return run(t, filepath.Dir(file), append([]string{"predict", m.path(t), filepath.Base(file)}, flags...)...)
}

// serve runs the service on loopback until the test ends, and returns its address.
func (m *model) serve(t *testing.T, flags ...string) string {
	c := command(t, work, append([]string{"serve", m.path(t), "--listen", "127.0.0.1:0"}, flags...)...)
	c.Stderr = os.Stderr
	stdout, err := c.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() }) // which only says that the test has ended
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "Listening on "))
}

// recording joins a clip of each food, and writes them as ffmpeg does for a name and some options.
func recording(t *testing.T, name string, foods []string, options ...string) string {
	var list strings.Builder
	for i, food := range foods {
		clip := fmt.Sprintf("voice1_%s_%d.flac", food, 1+i%3)
		fmt.Fprintf(&list, "file '%s'\n", testenv.Repo("examples", "eating", "audio", clip))
	}
	path := filepath.Join(t.TempDir(), name)
	reading := []string{"-v", "error", "-f", "concat", "-safe", "0", "-i", save(t, "list", []byte(list.String()))}
	ffmpeg := testenv.Repo("lib", "soundbite", "ffmpeg")
	out, err := exec.CommandContext(t.Context(), ffmpeg, slices.Concat(reading, options, []string{path})...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return path
}
