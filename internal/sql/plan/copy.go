package plan

import (
	"errors"
	"io"

	"github.com/isola/isola/internal/sql/ast"
	"github.com/isola/isola/internal/sql/exec"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

func (p *Plan) copier() (Copier, error) {
	if c, ok := p.out.(Copier); ok {
		return c, nil
	}
	return nil, sqlerr.NotSupported.New("COPY on this kind of connection")
}

func (p *planner) copyOut(s *ast.Copy) error {
	if err := p.result(p.query(s.Query, nil)); err != nil {
		return err
	}
	plan := p.plan
	columns, run := plan.Columns, plan.run
	plan.Columns, plan.run = nil, func() error {
		client, err := plan.copier()
		if err != nil {
			return err
		}
		if err = client.CopyOut(s.Format, columns); err == nil {
			err = run()
		}
		plan.Changes.Affected, plan.Changes.Found = plan.Emitted, plan.Emitted
		return err
	}
	return nil
}

func (p *planner) copyIn(s *ast.Copy) error {
	plan := p.plan
	t, in, err := p.inserter(&ast.Insert{Table: s.Table}, &plan.Changes)
	if err != nil {
		return err
	}
	names := s.Columns
	for _, c := range shown(t.source.columns) {
		if len(s.Columns) == 0 && !c.generated() {
			names = append(names, &ast.Column{Name: c.Name})
		}
	}
	given, err := t.insertColumns(names, len(names), in)
	if err != nil {
		return err
	}
	var row []value.Value
	columns, cells := make([]expr.Column, len(given)), make([]exec.Assignment, len(given))
	for i, c := range given {
		columns[i], cells[i] = c.Column, exec.Assignment{Column: c.position, Value: func() (value.Value, error) { return row[i], nil }}
	}
	plan.run = func() error {
		client, err := plan.copier()
		if err != nil {
			return err
		}
		next, err := client.CopyIn(s.Format, columns)
		for in.Start(); err == nil; {
			if row, err = next(); errors.Is(err, io.EOF) {
				return nil
			} else if err == nil {
				err = in.Insert(cells)
			}
		}
		return err
	}
	return nil
}
