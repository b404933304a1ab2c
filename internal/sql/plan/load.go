package plan

import (
	"errors"
	"io"
	"slices"

	"github.com/isola/isola/internal/delimited"
	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/textfile"
	"github.com/isola/isola/internal/value"
)

// An Uploader is a Receiver that can ask its client for a file.
type Uploader interface {
	Upload(name string) (io.Reader, error)
}

// A loader turns records into rows.
type loader struct {
	*exec.Inserter
	fields []value.Value
	// missing holds what each field is if a record ends before it.
	missing   []value.Value
	variables []expr.Eval
	cells     []exec.Assignment
}

func (p *planner) load(s *ast.Load) error {
	plan := p.plan
	t, in, err := p.inserter(&ast.Insert{Table: s.Table, Ignore: !s.Replace, Replace: s.Replace}, &plan.Changes)
	if err != nil {
		return err
	}
	l, err := t.loader(s, in)
	plan.Strict, plan.run = false, func() error {
		client, ok := plan.out.(Uploader)
		if !ok {
			return sqlerr.NotSupported.New("LOAD DATA on this kind of connection")
		}
		file, err := client.Upload(s.File)
		if err != nil {
			return err
		} else if !s.Binary {
			file = textfile.Lines(file)
		}
		return l.load(delimited.NewReader(file, s.Format), s.SkipLines)
	}
	return err
}

func (t *target) loader(s *ast.Load, in *exec.Inserter) (*loader, error) {
	fields := s.Fields
	for _, c := range shown(t.source.columns) {
		if s.Fields == nil {
			fields = append(fields, &ast.Column{Name: c.Name})
		}
	}
	l := &loader{Inserter: in, fields: make([]value.Value, len(fields)), missing: make([]value.Value, len(fields))}
	var names []*ast.Column
	for i, field := range fields {
		text := expr.Slot(&l.fields[i], t.Language.TypeOf(value.String("")))
		switch field := field.(type) {
		case *ast.Column:
			c, err := t.column(field, "SET")
			if err != nil {
				return nil, err
			}
			names, l.cells, l.missing[i] = append(names, field), append(l.cells, t.assigned(c, text)), value.String(c.Type.Zero().String())
		case *ast.Variable:
			store, err := t.Language.Variable(field, &text)
			if err == nil {
				_, err = store.Eval() // which makes it text for the expressions that are bound below
			}
			if err != nil {
				return nil, err
			}
			l.variables = append(l.variables, store.Eval)
		}
	}
	for _, a := range s.Set {
		c, err := t.column(a.Column, "SET")
		if err != nil {
			return nil, err
		}
		cell, err := t.assign(c, a.Value)
		if err != nil {
			return nil, err
		}
		if l.cells = append(l.cells, cell); !slices.ContainsFunc(names, func(n *ast.Column) bool { return c.isNamed(n.Name) }) {
			names = append(names, a.Column)
		}
	}
	_, err := t.insertColumns(names, len(names), in)
	return l, err
}

func (l *loader) load(file *delimited.Reader, skip int64) (err error) {
	for ; skip > 0 && err == nil; skip-- {
		err = file.SkipLine()
	}
	for l.Start(); err == nil; {
		var record []value.Value
		if record, err = file.Read(); err == nil {
			err = l.insert(record)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (l *loader) insert(record []value.Value) error {
	n := copy(l.fields, record)
	copy(l.fields[n:], l.missing[n:])
	if row := l.Changes.Records + 1; n < len(l.fields) {
		l.State.Record(expr.Caution, sqlerr.FieldsMissing.New(row))
	} else if n < len(record) {
		l.State.Record(expr.Caution, sqlerr.FieldsLeftOver.New(row))
	}
	for _, store := range l.variables {
		if _, err := store(); err != nil {
			return err
		}
	}
	return l.Insert(l.cells)
}
