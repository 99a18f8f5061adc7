package filename

import (
	"regexp"
	"strings"

	"soundbite/internal/plumbing/checksum"
)

// Names makes file names from expressions.
type Names map[string]bool

const maxNameLength = 100

var (
	folders     = regexp.MustCompile(`file\([^()]*/`)
	notFileSafe = regexp.MustCompile(`[^\w.:=+-]+`)
)

// Add returns a file-safe name that is not yet taken. A tap's is the tap itself.
func (taken Names) Add(text string) string {
	name := strings.Trim(notFileSafe.ReplaceAllString(folders.ReplaceAllString(text, "file("), "_"), "_.")
	for name == "" || len(name) > maxNameLength || taken[strings.ToLower(name)] {
		sum := checksum.Of(text, name)[:8]
		name = strings.TrimPrefix(name[:min(len(name), maxNameLength-9)]+"-"+sum, "-")
	}
	taken[strings.ToLower(name)] = true
	return name
}
