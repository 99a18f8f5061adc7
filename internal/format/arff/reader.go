package arff

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxLineBytes = 64 << 20

// Reader reads the rows below a header.
type Reader struct {
	Header

	path   string
	lines  *bufio.Scanner
	line   int
	tokens []token
}

// Row has a value for each attribute, also where the file's row is sparse.
type Row struct {
	Line   int
	Values []Value
}

// Value is a cell as it was written, without its quotes. It is not checked against its attribute's
// type, because openSMILE writes a class's name into a column that it declares numeric.
type Value struct {
	Text    string
	Missing bool
}

// NewReader reads the header. Every error names the path and the line.
func NewReader(path string, file io.Reader) (*Reader, error) {
	r := &Reader{path: path, lines: bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))}
	r.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	if err := r.readHeader(); err != nil {
		return nil, r.locate(err)
	}
	return r, nil
}

func (r *Reader) locate(err error) error { return fmt.Errorf("%s:%d: %w", r.path, r.line, err) }

// next returns the tokens of the next line that has any, or none at the end of the file.
func (r *Reader) next() (tokens []token, err error) {
	for r.lines.Scan() {
		r.line++
		if r.tokens, err = tokenize(r.tokens[:0], r.lines.Text()); err != nil || len(r.tokens) > 0 {
			if !utf8.Valid(r.lines.Bytes()) {
				return nil, errors.New("this is not UTF-8 text (save the file as UTF-8)")
			}
			return r.tokens, err
		}
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		r.line++
		return nil, fmt.Errorf("the line is longer than %d MiB", maxLineBytes>>20)
	}
	return nil, r.lines.Err()
}

func (r *Reader) readHeader() error {
	names := map[string]bool{}
	for {
		tokens, err := r.next()
		switch {
		case err != nil:
			return err
		case len(tokens) == 0:
			return errors.New("the file ends before its @data line (copy it again)")
		case tokens[0].is("@relation") && len(tokens) > 1:
			r.Relation = tokens[1].text
		case tokens[0].is("@attribute"):
			attribute, err := parseAttribute(tokens[1:])
			if err != nil {
				return err
			}
			if names[attribute.Name] {
				return fmt.Errorf("two attributes are called %q (rename one)", attribute.Name)
			}
			names[attribute.Name], r.Attributes = true, append(r.Attributes, attribute)
		case tokens[0].is("@data") && len(tokens) == 1 && len(r.Attributes) > 0:
			return nil
		default:
			return fmt.Errorf("%.40q is out of place (an ARFF header is @relation NAME, @attribute lines, then @data)", r.lines.Text())
		}
	}
}

var kinds = map[string]Kind{"numeric": Numeric, "real": Numeric, "integer": Numeric, "string": String, "date": String, "unknown": String}

func parseAttribute(tokens []token) (Attribute, error) {
	if len(tokens) < 2 || tokens[0].isMark() {
		return Attribute{}, errors.New("@attribute needs a name and a type")
	}
	name, kind := tokens[0].text, tokens[1]
	if kind.is("{") {
		listed, closed := inBraces(tokens[1:])
		if !closed {
			return Attribute{}, fmt.Errorf("the values of %s must stand between one { and one } (quote any that holds a brace or %%)", name)
		}
		attribute := Attribute{Name: name, Kind: Nominal}
		for _, value := range listed {
			attribute.Values = append(attribute.Values, value.text)
		}
		return attribute, nil
	}
	if kind, found := kinds[strings.ToLower(kind.text)]; found {
		return Attribute{Name: name, Kind: kind}, nil
	}
	return Attribute{}, fmt.Errorf("%s has the type %q (use numeric, string, date or {a,b}, and quote a name that holds a space)", name, kind.text)
}

// inBraces returns what stands between a first { and a last }, without the commas.
func inBraces(tokens []token) (words []token, closed bool) {
	last := len(tokens) - 1
	if !tokens[last].is("}") {
		return nil, false
	}
	words = slices.DeleteFunc(tokens[1:last], func(t token) bool { return t.is(",") })
	return words, !slices.ContainsFunc(words, token.isMark)
}

// Rows yields each row, whose Values are only valid until the next. An error ends it.
func (r *Reader) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		values := make([]Value, len(r.Attributes))
		for {
			tokens, err := r.next()
			if err == nil && len(tokens) == 0 {
				return
			}
			if err == nil {
				err = r.parseRow(withoutWeight(tokens), values)
			}
			if err != nil {
				yield(Row{}, r.locate(err))
				return
			}
			if !yield(Row{r.line, values}, nil) {
				return
			}
		}
	}
}

// withoutWeight drops the ",{2.5}" that may follow a row.
func withoutWeight(tokens []token) []token {
	if at := len(tokens) - 4; at > 0 && tokens[at].is(",") && tokens[at+1].is("{") && tokens[at+3].is("}") {
		return tokens[:at]
	}
	return tokens
}

func (t token) value() Value { return Value{t.text, t.is("?")} }

func (r *Reader) parseRow(tokens []token, values []Value) error {
	if tokens[0].is("{") {
		return r.parseSparse(tokens, values)
	}
	count := 0
	for i, token := range tokens {
		switch {
		case !token.isMark():
			if count < len(values) {
				values[count] = token.value()
			}
			count++
		case !token.is(","):
			return errors.New("a brace is out of place (quote the value that holds it)")
		case i == 0 || tokens[i-1].is(","):
			return fmt.Errorf("value %d is empty (write ? for a missing one)", count+1)
		}
	}
	if count != len(values) {
		return fmt.Errorf("the row has %d values, but the header has %d attributes (quote a value that holds a space, a comma or %%)", count, len(values))
	}
	return nil
}

func (r *Reader) parseSparse(tokens []token, values []Value) error {
	pairs, closed := inBraces(tokens)
	if !closed || len(pairs)%2 != 0 {
		return errors.New("a sparse row must look like {0 value, 3 value}")
	}
	for i, attribute := range r.Attributes {
		values[i] = attribute.zero()
	}
	previous := -1
	for pair := range slices.Chunk(pairs, 2) {
		i, err := strconv.Atoi(pair[0].text)
		if err != nil || i <= previous || i >= len(values) {
			return fmt.Errorf("%q is out of place in a sparse row, whose positions rise from 0 to at most %d", pair[0].text, len(values)-1)
		}
		values[i], previous = pair[1].value(), i
	}
	return nil
}

// zero is what a sparse row means by leaving the attribute out.
func (a Attribute) zero() Value {
	switch {
	case a.Kind == Numeric:
		return Value{Text: "0"}
	case len(a.Values) > 0:
		return Value{Text: a.Values[0]}
	}
	return Value{Missing: true}
}
