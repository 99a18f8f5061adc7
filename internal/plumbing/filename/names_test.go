package filename

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSystemsGetDistinctSafeNames(t *testing.T) {
	taken := Names{}
	assert.Equal(t, "a:block3", taken.Add("a:block3"))
	assert.Equal(t, "select_file_t.csv_3", taken.Add("select(file(/some/where/t.csv),3)"))
	seen := map[string]bool{}
	for _, text := range []string{"x", "x", "X", "x", "..", "../..", "苹果", strings.Repeat("long", 99), strings.Repeat("long", 99)} {
		name := taken.Add(text)
		assert.True(t, filepath.IsLocal(name) && len(name) <= maxNameLength && !seen[strings.ToLower(name)], name)
		seen[strings.ToLower(name)] = true
	}
}
