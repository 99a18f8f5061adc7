package feature

import (
	"fmt"

	"soundbite/audio"
	"soundbite/expr"
	"soundbite/internal/part/featurefile"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/wording"
	"soundbite/matrix"
)

type importedTable struct {
	*featurefile.Table
	digest string
}

func (c *compiler) file(e expr.Expr) (node, error) {
	if len(e.Args) != 1 || e.Args[0].Name == "" {
		return nil, fmt.Errorf("%s: give a path, as in file(features.csv)", e)
	}
	table, err := c.importTable(e.Args[0].Name)
	if err != nil {
		return nil, err
	}
	c.inputs, c.set.tables = append(c.inputs, table.digest), append(c.set.tables, table.Table)
	return fileNode{c.place("file"), table.Table}, nil
}

// importTable reads a table once, however many sets and seeds use it.
func (p *Planner) importTable(path string) (table importedTable, err error) {
	if known, ok := p.imported[path]; ok {
		return known, nil
	}
	if table.Table, err = featurefile.Open(path, p.Annotations...); err != nil {
		return table, err
	}
	if table.digest, err = digestOf(table.Table); err != nil {
		return table, err
	}
	if p.imported == nil {
		p.imported = map[string]importedTable{}
	}
	p.imported[path] = table
	if len(table.Ignored) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("These columns of %s are not used as features: %s.", path, wording.Listed(table.Ignored)))
	}
	return table, nil
}

// digestOf identifies a table's features. Those depend on the corpus too, whose columns are left out.
func digestOf(table *featurefile.Table) (string, error) {
	parts := []any{table.Columns}
	for _, path := range table.Files {
		digest, err := audio.Digest(path)
		if err != nil {
			return "", err
		}
		parts = append(parts, digest)
	}
	return checksum.Of(parts...), nil
}

type fileNode struct {
	place
	table *featurefile.Table
}

func (n fileNode) values(p *pass) (Values, error) {
	if err := n.table.CheckForLabel(p.Clips); err != nil {
		return Values{}, err
	}
	return p.lazy(n.table.Columns, func(clip int) (matrix.Dense, error) { return n.table.Lookup(p.Clips[clip]) }), nil
}
