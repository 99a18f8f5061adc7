package asr

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// Limits on what ReadARPA accepts. Memory follows the lines read, never the counts declared.
const (
	maxOrder     = 20
	maxGrams     = 200_000_000
	maxWordBytes = 1000
	// impossible is the base-10 logarithm by which the format spells a probability of zero.
	impossible = -99
)

// ReadARPA reads an n-gram model in the ARPA text format, gzipped if its name ends in .gz.
func ReadARPA(path string) (*LanguageModel, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("language model: %w", err)
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return parseARPA(text, path)
}

func parseARPA(text io.Reader, path string) (*LanguageModel, error) {
	hash := xxh3.New()
	model := &LanguageModel{path: path, grams: []gram{{}}, words: map[string]int32{}, longer: map[extension]int32{}}
	p := arpaParser{lines: bufio.NewScanner(io.TeeReader(text, hash)), model: model}
	if err := p.parse(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, p.number, err)
	}
	model.findMarkers()
	model.Checksum = fmt.Sprintf("%x", hash.Sum128().Bytes())
	return model, nil
}

type arpaParser struct {
	lines  *bufio.Scanner
	number int
	// fields are those of the current line, and empty at the end of the file.
	fields [][]byte
	model  *LanguageModel
}

// next moves to the next line that is not blank. Only ASCII space separates: a word may hold others.
func (p *arpaParser) next() bool {
	for p.fields = p.fields[:0]; len(p.fields) == 0 && p.lines.Scan(); p.number++ {
		p.fields = slices.AppendSeq(p.fields, bytes.FieldsFuncSeq(p.lines.Bytes(), func(r rune) bool { return r == ' ' || r == '\t' }))
	}
	return len(p.fields) > 0
}

func (p *arpaParser) line() string {
	return strings.TrimPrefix(string(bytes.Join(p.fields, []byte(" "))), "\ufeff")
}

func (p *arpaParser) expected(what string) error {
	if len(p.fields) == 0 {
		return fmt.Errorf("expected %s, but reading stopped: %w", what, cmp.Or(p.lines.Err(), io.ErrUnexpectedEOF))
	}
	return fmt.Errorf("expected %s, not %.60q", what, p.line())
}

func (p *arpaParser) parse() error {
	counts, err := p.header()
	if err != nil {
		return err
	}
	p.model.order = len(counts)
	for i, count := range counts {
		if err := p.section(i+1, count); err != nil {
			return err
		}
	}
	if p.line() != `\end\` {
		return p.expected(`\end\ after the n-grams that the header declares`)
	}
	for p.next() { // gzip checks its stream only at the end
	}
	return p.lines.Err()
}

func (p *arpaParser) header() (counts []int, err error) {
	for p.line() != `\data\` {
		if !p.next() {
			return nil, errors.New(`there is no \data\ line (give the model as ARPA text, not as a binary)`)
		}
	}
	room := maxGrams
	for p.next() && string(p.fields[0]) == "ngram" {
		digits, ordered := strings.CutPrefix(string(bytes.Join(p.fields[1:], nil)), fmt.Sprintf("%d=", len(counts)+1))
		count, err := strconv.Atoi(digits)
		if !ordered || err != nil || count < 0 {
			return nil, p.expected(fmt.Sprintf("ngram %d=COUNT", len(counts)+1))
		}
		if counts, room = append(counts, count), room-count; room < 0 || len(counts) > maxOrder {
			return nil, fmt.Errorf("the model is past the limits of %d n-grams and order %d (prune it)", maxGrams, maxOrder)
		}
	}
	if len(counts) == 0 {
		return nil, p.expected("ngram 1=COUNT")
	}
	return counts, nil
}

func (p *arpaParser) section(order, count int) error {
	if title := fmt.Sprintf(`\%d-grams:`, order); p.line() != title {
		return p.expected(title + " after the n-grams that the header declares")
	}
	for i := range count {
		p.next()
		entry, ok := p.weights(order)
		if !ok {
			return p.expected(fmt.Sprintf("%d-gram %d of %d (a log probability, the words, perhaps a back-off)", order, i+1, count))
		}
		if err := p.model.add(p.fields[1:order+1], entry); err != nil {
			return err
		}
	}
	p.next()
	return nil
}

func (p *arpaParser) weights(order int) (entry gram, ok bool) {
	if len(p.fields) != order+1 && len(p.fields) != order+2 {
		return entry, false
	}
	entry.probability, ok = naturalLog(p.fields[0])
	if ok && len(p.fields) == order+2 && order < p.model.order {
		entry.backoff, ok = naturalLog(p.fields[order+1])
	}
	return entry, ok
}

func naturalLog(base10 []byte) (float32, bool) {
	value, err := strconv.ParseFloat(string(base10), 32)
	return float32(max(value, impossible) * math.Ln10), err == nil && value <= -impossible
}

// add enters an n-gram, after all shorter ones.
func (m *LanguageModel) add(words [][]byte, entry gram) error {
	place, entries := int32(len(m.grams)), len(m.words)+len(m.longer)
	if len(words) == 1 {
		if len(words[0]) > maxWordBytes {
			return fmt.Errorf("a word is past the limit of %d bytes", maxWordBytes)
		}
		m.words[string(words[0])] = place
	} else {
		key, err := m.locate(words)
		if err != nil {
			return err
		}
		_, entry.suffix = m.score(m.grams[key.context].suffix, key.word)
		m.longer[key] = place
	}
	if len(m.words)+len(m.longer) == entries {
		return fmt.Errorf("%.60q is listed twice", bytes.Join(words, []byte(" ")))
	}
	m.grams = append(m.grams, entry)
	return nil
}

// locate returns an n-gram as its last word and the n-gram before that.
func (m *LanguageModel) locate(words [][]byte) (key extension, err error) {
	for i, word := range words {
		if i == 1 {
			key.context = key.word
		} else if i > 1 {
			if key.context = m.longer[key]; key.context == 0 {
				return key, fmt.Errorf("the context %.60q is not among the %d-grams", bytes.Join(words[:i], []byte(" ")), i)
			}
		}
		if key.word = m.words[string(word)]; key.word == 0 {
			return key, fmt.Errorf("the word %.60q is not among the 1-grams", word)
		}
	}
	return key, nil
}
