package asr

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// lexicon lets a language model score a text letter by letter, through a tree of its words'
// spellings. Any word can be written: one outside the model is <unk>, spelled at random.
type lexicon struct {
	model             *LanguageModel
	weight, wordScore float64
	// nodes[0] is outside the tree, and nodes[root] is the empty spelling.
	nodes    []spellingNode
	children map[spellingEdge]int32
	// letter is the log probability of one letter of an unknown word.
	letter float64
}

const root = 1

type spellingNode struct {
	// word is the word spelled so, or the model's <unk>.
	word int32
	// outlook is the log probability of the likeliest word that starts so. It stands in for an
	// unfinished word's, so that finishing one is no handicap.
	outlook float32
}

type spellingEdge struct {
	parent int32
	letter rune
}

// reading is the language model's view of a text.
type reading struct {
	// finished is the weighted score of the finished words.
	finished float64
	context  int32
	// node and letters describe the unfinished word.
	node, letters int32
}

func newLexicon(options Options, alphabet *alphabet) (*lexicon, error) {
	model := options.LM
	unknown := spellingNode{word: model.unknown, outlook: model.grams[model.unknown].probability}
	l := &lexicon{
		model: model, weight: options.LMWeight, wordScore: options.WordScore,
		nodes: []spellingNode{unknown, {}}, children: map[spellingEdge]int32{},
		letter: -math.Log(float64(len(alphabet.Tokens))),
	}
	for _, word := range slices.Sorted(maps.Keys(model.words)) {
		spelling := alphabet.normalise(word)
		unspellable := strings.ContainsFunc(spelling, func(r rune) bool { return r == ' ' || !alphabet.has(r) })
		if spelling != "" && !unspellable && !marker.MatchString(word) {
			l.add(spelling, model.words[word])
		}
	}
	if len(l.children) == 0 {
		return nil, fmt.Errorf("%s: the recogniser can spell none of its words (use a model of the same language)", model.path)
	}
	return l, nil
}

// add enters a word. Of words that are spelled alike, such as "us" and "US", the likeliest stays.
func (l *lexicon) add(spelling string, word int32) {
	probability := l.model.grams[word].probability
	node := int32(root)
	for _, letter := range spelling {
		edge := spellingEdge{node, letter}
		if node = l.children[edge]; node == 0 {
			node = int32(len(l.nodes))
			l.children[edge] = node
			l.nodes = append(l.nodes, spellingNode{word: l.model.unknown, outlook: probability})
		}
		l.nodes[node].outlook = max(l.nodes[node].outlook, probability)
	}
	if rival := l.nodes[node].word; rival == l.model.unknown || probability > l.model.grams[rival].probability {
		l.nodes[node].word = word
	}
}

func (l *lexicon) begin() reading { return reading{context: l.model.start, node: root} }

// read adds a letter, or a space that finishes a word.
func (l *lexicon) read(r reading, letter rune) reading {
	if letter != ' ' {
		r.node, r.letters = l.children[spellingEdge{r.node, letter}], r.letters+1
		return r
	}
	word := l.nodes[r.node].word
	probability, context := l.model.score(r.context, word)
	if word == l.model.unknown {
		probability += l.letter * float64(r.letters)
	}
	return reading{finished: r.finished + l.weight*probability + l.wordScore, context: context, node: root}
}

// estimate returns the score of a text so far.
func (l *lexicon) estimate(r reading) float64 {
	outlook := float64(l.nodes[r.node].outlook)
	if r.node == 0 {
		outlook += l.letter * float64(r.letters)
	}
	return r.finished + l.weight*outlook
}

// final returns the score of a text whose words are all finished, as a whole sentence.
func (l *lexicon) final(r reading) float64 {
	if l.model.end == 0 {
		return r.finished
	}
	probability, _ := l.model.score(r.context, l.model.end)
	return r.finished + l.weight*probability
}
