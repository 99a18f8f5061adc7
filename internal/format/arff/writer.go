package arff

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"soundbite/internal/plumbing/lists"
)

// Writer writes dense rows. Call Flush after the last.
type Writer struct {
	out        *bufio.Writer
	attributes []Attribute
	line       []byte
}

// NewWriter writes the header. A failure to do so is returned by a later Write or Flush.
func NewWriter(out io.Writer, header Header) *Writer {
	w := &Writer{out: bufio.NewWriter(out), attributes: header.Attributes}
	fmt.Fprintf(w.out, "@relation %s\n\n", spellName(header.Relation))
	for _, attribute := range header.Attributes {
		fmt.Fprintf(w.out, "@attribute %s %s\n", spellName(attribute.Name), attribute.spellType())
	}
	fmt.Fprint(w.out, "\n@data\n")
	return w
}

func (a Attribute) spellType() string {
	switch a.Kind {
	case Numeric:
		return "numeric"
	case String:
		return "string"
	}
	return "{" + strings.Join(lists.Map(a.Values, spellNominal), ",") + "}"
}

// Write writes a row. A value is a string, an int, a float64, nil for a missing one, or a []float32
// that fills as many attributes as it has numbers.
func (w *Writer) Write(values ...any) error {
	line, count := w.line[:0], 0
	for _, value := range values {
		switch value := value.(type) {
		case []float32:
			for _, number := range value {
				line = append(strconv.AppendFloat(line, float64(number), 'g', -1, 32), ',')
			}
			count += len(value)
			continue
		case string:
			line = append(line, w.spell(value, count)...)
		case int, float64:
			line = fmt.Append(line, value)
		case nil:
			line = append(line, '?')
		default:
			return fmt.Errorf("an ARFF row cannot hold a %T", value)
		}
		line, count = append(line, ','), count+1
	}
	if count != len(w.attributes) || count == 0 {
		return fmt.Errorf("an ARFF row has %d values for %d attributes", count, len(w.attributes))
	}
	line[len(line)-1], w.line = '\n', line
	_, err := w.out.Write(line)
	return err
}

// spell always quotes a String, as the challenges' files do.
func (w *Writer) spell(text string, position int) string {
	if position < len(w.attributes) && w.attributes[position].Kind == String {
		return singleQuote(text)
	}
	return spellNominal(text)
}

// Flush writes what is still buffered.
func (w *Writer) Flush() error { return w.out.Flush() }
