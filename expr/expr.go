// Package expr parses the one small language of features and classifiers: names, and calls such as
// cbp(layer10,layer13,1000) or svm(c=0.125).
//
// A list may have 65,536 bytes and 16 levels of calls. With its ranges written out, a list of features may have
// 4096 sets, 4096 operands in a call and 65,536 names. A fusion may be 2²⁰ wide, and a set's fusions 2²² together.
package expr

import (
	"errors"
	"fmt"
	"strings"

	"soundbite/internal/plumbing/lists"
)

// Limits on what Parse accepts.
const (
	maxLength = 1 << 16
	maxDepth  = 16
)

// Expr is a name or a number, with arguments if it is a call. Key is set on an argument key=value.
type Expr struct {
	Key, Name string
	Args      []Expr
}

// Parse reads a comma-separated list. Names are lower-cased, except the path in file(PATH), which
// runs to the matching parenthesis.
func Parse(text string) ([]Expr, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("an expression of %d bytes is past the limit of %d", len(text), maxLength)
	}
	p := parser{rest: text}
	list, err := p.list(0)
	if err == nil && p.rest != "" {
		err = fmt.Errorf("unexpected %.20q", p.rest)
	}
	if err != nil {
		return nil, fmt.Errorf("in %.200q: %w", text, err)
	}
	return list, nil
}

// String returns the canonical form, which Parse reads back.
func (e Expr) String() string {
	text := e.Name
	if e.Key != "" {
		text = e.Key + "=" + text
	}
	if len(e.Args) == 0 {
		return text
	}
	return text + "(" + strings.Join(lists.Map(e.Args, Expr.String), ",") + ")"
}

type parser struct{ rest string }

var errUnclosed = errors.New("a parenthesis is not closed")

func (p *parser) list(depth int) ([]Expr, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("calls nest past the limit of %d", maxDepth)
	}
	var list []Expr
	for {
		item, err := p.item(depth)
		if err != nil {
			return nil, err
		}
		if list = append(list, item); !p.accept(",") {
			return list, nil
		}
	}
}

func (p *parser) item(depth int) (e Expr, err error) {
	if e.Name = p.name(); e.Name != "" && p.accept("=") {
		e.Key, e.Name = e.Name, p.name()
	}
	switch {
	case e.Name == "":
		return e, fmt.Errorf("a name is missing before %.20q", p.rest)
	case !p.accept("(") || p.accept(")"):
		return e, nil
	case e.Name == "file":
		e.Args = []Expr{{Name: p.path()}}
	default:
		e.Args, err = p.list(depth + 1)
	}
	if err == nil && !p.accept(")") {
		err = errUnclosed
	}
	return e, err
}

func (p *parser) name() string {
	end := strings.IndexAny(p.rest+",", "(),=")
	name := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.ToLower(strings.TrimSpace(name))
}

func (p *parser) path() string {
	open, end := 0, 0
	for ; end < len(p.rest) && (open > 0 || p.rest[end] != ')'); end++ {
		switch p.rest[end] {
		case '(':
			open++
		case ')':
			open--
		}
	}
	path := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.TrimSpace(path)
}

func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}
