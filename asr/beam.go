package asr

import (
	"cmp"
	"math"
	"slices"

	"soundbite/matrix"
)

// candidate is a text with all its alignments that end in one token.
type candidate struct {
	text    prefix
	reading reading
	token   int
	// trail holds the tokens of one alignment, though token joins it only if the candidate is kept.
	trail *trail
	// acoustic sums the alignments' scores, and language is the language model's estimate.
	acoustic, language float64
}

func (c *candidate) total() float64 { return c.acoustic + c.language }

// trail is a list from the latest token back. Candidates share their past, and the garbage
// collector drops that of the losers.
type trail struct {
	token  int
	before *trail
}

// prefix identifies a text by hashes, so that extending it takes the same time at any length.
type prefix struct {
	whole uint64
	// words hashes the unfinished word, then the two before it.
	words [3]uint64
	last  rune
}

func (p prefix) with(letter rune) prefix {
	p.whole, p.last = mix(p.whole, uint64(letter)), letter
	if letter == ' ' {
		p.words = [3]uint64{0, p.words[0], p.words[1]}
	} else {
		p.words[0] = mix(p.words[0], uint64(letter))
	}
	return p
}

func mix(hash, value uint64) uint64 {
	hash = (hash ^ value + 1) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// state is shared by candidates that differ only in older words, of which only the best can win.
// Were the others kept, they would fill the beam of a long recording.
func (c *candidate) state() uint64 {
	state := mix(uint64(c.reading.context)<<32, uint64(c.token))
	for _, word := range c.text.words {
		state = mix(state, word)
	}
	return state
}

// search is one run of a prefix beam search.
type search struct {
	*Decoder
	// beam holds the last frame's candidates, the best first, and next gathers this frame's.
	beam, next []candidate
	places     map[uint64]int // by state, in next
	// floor is the total below which nothing can be kept in this frame.
	floor  float64
	ranked []rank
	tokens []int
}

type rank struct {
	total float64
	place int
}

func (d *Decoder) beamSearch(scores matrix.Dense) Hypothesis {
	s := search{Decoder: d, beam: []candidate{{text: prefix{last: ' '}, token: -1}}, places: map[uint64]int{}}
	if d.lexicon != nil {
		s.beam[0].reading = d.lexicon.begin()
	}
	effort := 0
	for t := range scores.Rows {
		s.advance(scores.Row(t))
		effort += len(s.beam)
	}
	best := s.finish()
	var path []int
	for step := best.trail; step != nil; step = step.before {
		path = append(path, step.token)
	}
	slices.Reverse(path)
	return Hypothesis{Text: d.alphabet.spell(path), LogLikelihood: best.acoustic, Effort: effort}
}

// advance moves the beam over one frame. The likeliest tokens go first, and raise the floor for the others.
func (s *search) advance(emissions []float32) {
	s.reset()
	crowded := 2 * s.options.Beam
	for _, token := range s.plausible(emissions) {
		s.extend(token, float64(emissions[token]))
		if len(s.next) >= crowded {
			s.rank()
			crowded = len(s.next) + s.options.Beam
		}
	}
	s.keep()
}

func (s *search) reset() {
	s.next, s.floor = s.next[:0], math.Inf(-1)
	clear(s.places)
}

// plausible returns the tokens worth trying, the likeliest first. In ASG a transition can save any.
func (s *search) plausible(emissions []float32) []int {
	least := float64(slices.Max(emissions)) - s.options.Threshold
	s.tokens = s.tokens[:0]
	for token, emission := range emissions {
		if float64(emission) >= least || s.alphabet.isASG() {
			s.tokens = append(s.tokens, token)
		}
	}
	slices.SortStableFunc(s.tokens, func(a, b int) int { return cmp.Compare(emissions[b], emissions[a]) })
	return s.tokens
}

// extend offers each candidate of the beam followed by a token.
func (s *search) extend(token int, emission float64) {
	for i := range s.beam {
		from, gain := &s.beam[i], emission
		if s.alphabet.isASG() && from.token >= 0 {
			gain += float64(s.alphabet.Transitions.Row(token)[from.token])
		}
		if from.total()+gain < s.floor {
			continue
		}
		c := *from
		c.token, c.acoustic = token, c.acoustic+gain
		if token != from.token {
			s.write(&c, s.alphabet.spelling(token, c.text.last))
		}
		s.offer(&c)
	}
}

func (s *search) write(c *candidate, letters string) {
	for _, letter := range letters {
		if letter == ' ' && c.text.last == ' ' {
			continue
		}
		c.text = c.text.with(letter)
		if s.lexicon != nil {
			c.reading = s.lexicon.read(c.reading, letter)
			c.language = s.lexicon.estimate(c.reading)
		}
	}
}

func (s *search) offer(c *candidate) {
	s.floor = max(s.floor, c.total()-s.options.Threshold)
	state := c.state()
	place, taken := s.places[state]
	switch {
	case !taken:
		s.places[state] = len(s.next)
		s.next = append(s.next, *c)
	case s.next[place].text.whole == c.text.whole:
		s.next[place].acoustic = logAdd(s.next[place].acoustic, c.acoustic)
	case c.total() > s.next[place].total():
		s.next[place] = *c
	}
}

func logAdd(a, b float64) float64 { return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b))) }

// rank lists the candidates that fit in the beam, the best first, and raises the floor if it is full.
func (s *search) rank() {
	s.ranked = s.ranked[:0]
	for place := range s.next {
		if total := s.next[place].total(); total >= s.floor {
			s.ranked = append(s.ranked, rank{total, place})
		}
	}
	slices.SortFunc(s.ranked, func(a, b rank) int { return cmp.Compare(b.total, a.total) })
	if len(s.ranked) >= s.options.Beam {
		s.ranked = s.ranked[:s.options.Beam]
		s.floor = s.ranked[len(s.ranked)-1].total
	}
}

func (s *search) keep() {
	s.rank()
	s.beam = s.beam[:0]
	for _, r := range s.ranked {
		c := s.next[r.place]
		if c.trail == nil || c.trail.token != c.token {
			c.trail = &trail{c.token, c.trail}
		}
		s.beam = append(s.beam, c)
	}
}

// finish ends each text, joins its alignments whatever their last token, and returns the best.
func (s *search) finish() candidate {
	s.reset()
	for _, c := range s.beam {
		s.write(&c, " ")
		if c.token = 0; s.lexicon != nil {
			c.language = s.lexicon.final(c.reading)
		}
		s.offer(&c)
	}
	s.rank()
	return s.next[s.ranked[0].place]
}
