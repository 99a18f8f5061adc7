package asr

import (
	"math"
	"strings"
)

// LanguageModel is a back-off n-gram model of words. It is safe for concurrent use.
type LanguageModel struct {
	// Checksum identifies the content of the model's file.
	Checksum string

	path  string
	order int
	// grams[0] is the empty context. The 1-grams follow it, and a word is its 1-gram's place.
	grams []gram
	words map[string]int32
	// longer finds the n-gram that adds a word to a shorter one.
	longer map[extension]int32
	// start is the context of a sentence's first word. end is 0 if the model has no </s>.
	start, end, unknown int32
}

// gram is one n-gram, with its probability and back-off weight as natural logarithms.
type gram struct {
	probability, backoff float32
	// suffix is the longest shorter n-gram that ends alike.
	suffix int32
}

type extension struct{ context, word int32 }

// unknownWord is the log probability of a word outside a model that has no <unk>.
const unknownWord = -7 * math.Ln10

// score returns the log probability of a word after a context, and the context that follows it.
func (m *LanguageModel) score(context, word int32) (probability float64, next int32) {
	for ; context != 0; context = m.grams[context].suffix {
		if found, listed := m.longer[extension{context, word}]; listed {
			return probability + float64(m.grams[found].probability), found
		}
		probability += float64(m.grams[context].backoff)
	}
	return probability + float64(m.grams[word].probability), word
}

// findMarkers looks up <s>, </s> and <unk>, which toolkits write in either case.
func (m *LanguageModel) findMarkers() {
	find := func(name string) int32 { return max(m.words[name], m.words[strings.ToUpper(name)]) }
	m.start, m.end, m.unknown = find("<s>"), find("</s>"), find("<unk>")
	if m.unknown == 0 {
		m.unknown = int32(len(m.grams))
		m.grams = append(m.grams, gram{probability: unknownWord})
	}
}
