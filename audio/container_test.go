package audio

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/internal/testenv"
)

// headers are the smallest files that take each path through checkContainer.
var headers = map[string]error{
	"RIFF\x28\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x04\x00\x00\x00abcd": nil,
	"FORM\x00\x00\x00\x10AIFFSSND\x00\x00\x00\x04abcd":             nil,
	"caff\x00\x01\x00\x00data\x00\x00\x00\x00\x00\x00\x00\x04abcd": nil,
	lastOggPage(): nil,
	"NIST_1A\nsample_count -i 4\n" + string(make([]byte, 1024)): nil,
}

func lastOggPage() string {
	page := []byte("OggS\x00\x04" + string(make([]byte, 20)) + "\x01\x04abcd")
	little.PutUint32(page[22:], oggChecksum(page))
	return string(page)
}

func check(data []byte) error {
	return checkContainer(container{io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))})
}

func TestDamagedHeaders(t *testing.T) {
	for header, want := range headers {
		assert.Equal(t, want, check([]byte(header)), "%q", header)
		testenv.Mutate(t, []byte(header), 1000, func(data []byte) { _ = check(data) })
	}
}

func FuzzContainer(f *testing.F) {
	for header := range headers {
		f.Add([]byte(header))
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _ = check(data) })
}
